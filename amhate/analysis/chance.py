"""How likely a difference between two sets is when they differ by chance alone (Fisher's exact test)."""

from math import inf, lgamma
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from amhate.analysis.corpus import Ints

Floats = NDArray[np.float64]


class Sizes(NamedTuple):
    """How many items each of two sets has. Probabilities are natural logarithms, as they can be tiny."""

    first: int
    second: int

    def log_p(self, in_first: int, in_second: int) -> float:
        """The chance that so many, or more, of the marked items fall in the first set."""
        return float(self.tails(in_first + in_second)[in_first])

    def grew(self, in_first: Ints | int, in_second: Ints | int, growth: float) -> NDArray[np.bool_]:
        """Whether the share in the first set is at least `growth` times that in the second."""
        return np.asarray(in_first * self.second >= growth * in_second * self.first)

    def tails(self, marked: int) -> Floats:
        """`log_p` for each count in the first set, from 0 to `marked`."""
        return np.logaddexp.accumulate(self._masses(marked)[::-1])[::-1]

    def cutoff(self, supports: Ints, growth: float, allowance: float) -> float:
        """The `log_p` to stay under, so that chance is expected to pass at most `allowance` of these tests.

        This is Bonferroni's bound, made exact for counts: each test is charged only for the outcomes that it
        can have and that would pass. So the many patterns too rare or too common ever to pass cost nothing.
        """
        log_ps, expected = [np.empty(0)], [np.empty(0)]
        for marked, tests in zip(*np.unique(supports, return_counts=True), strict=True):
            counts = np.arange(marked + 1)
            passing = self.grew(counts, marked - counts, growth)
            log_ps.append(self.tails(marked)[passing])
            expected.append(tests * np.exp(self._masses(marked)[passing]))
        outcomes = np.concatenate(log_ps)
        order = np.argsort(outcomes)
        too_many = np.cumsum(np.concatenate(expected)[order]) > allowance
        return float(outcomes[order][too_many][0]) if too_many.any() else 0.0

    def _masses(self, marked: int) -> Floats:
        first, second = self
        low, high = max(0, marked - second), min(marked, first)
        lowest = _log_choose(first, low) + _log_choose(second, marked - low)
        counts = np.arange(low, high, dtype=np.float64)
        ratios = (first - counts) * (marked - counts) / ((counts + 1) * (second - marked + counts + 1))
        masses = np.full(marked + 1, -inf)
        masses[low : high + 1] = np.cumsum(np.append(lowest, np.log(ratios)))
        masses -= _log_choose(first + second, marked)
        return masses


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
