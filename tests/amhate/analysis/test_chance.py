from math import comb, exp

import numpy as np
import pytest

from amhate.analysis.chance import Sizes


def mass(sizes, first, second):
    return comb(sizes.first, first) * comb(sizes.second, second) / comb(sum(sizes), first + second)


@pytest.mark.parametrize(
    ("sizes", "first", "second"),
    [((10, 30), 5, 1), ((10, 30), 0, 4), ((3, 2), 3, 2), ((100_000, 400_000), 40, 100)],
)
def test_is_fishers_exact_test(sizes, first, second):
    sizes = Sizes(*sizes)
    exact = sum(mass(sizes, first + more, second - more) for more in range(second + 1))
    assert exp(sizes.log_p(first, second)) == pytest.approx(exact, rel=1e-6)


def test_the_cutoff_spends_the_allowance_and_no_more():
    sizes, supports = Sizes(20, 60), np.array([4] * 50 + [9] * 20 + [30] * 5)
    cutoff = sizes.cutoff(supports, 3, 0.05)

    def expected(limit):
        outcomes = ((first, support - first) for support in supports.tolist() for first in range(support + 1))
        return sum(
            mass(sizes, *each) for each in outcomes if sizes.grew(*each, 3) and sizes.log_p(*each) < limit
        )

    assert expected(cutoff) <= 0.05 < expected(cutoff + 1e-9)
