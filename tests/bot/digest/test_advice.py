import pytest

from bot.core.settings import Settings
from bot.digest.advice import Advice, Outcome, advise
from tests.support.judge import POINTS


def ended(score, overturned, upheld, removed=False, category="political"):
    return [Outcome(category, score, removed, wrong) for wrong in [True] * overturned + [False] * upheld]


@pytest.mark.parametrize(
    ("outcomes", "settings", "advice"),
    [
        (ended(0.68, 9, 3) + ended(0.72, 1, 5), {}, [Advice("political", "flag", 0.7, 9, 12, True)]),
        (ended(0.68, 9, 0), {}, []),
        (ended(0.68, 14, 6), {}, []),
        (ended(0.68, 6, 0) + ended(0.68, 6, 0, category="racist"), {}, []),
        (ended(0.68, 9, 3), {"thresholds": {"political": {"flag": 0.7}}}, []),
        (ended(0.78, 20, 0), {"preset": "strict"}, []),
        (ended(0.72, 5, 5, True), {"preset": "strict"}, [Advice("political", "delete", 0.75, 5, 10, True)]),
        (ended(0.72, 5, 50, True), {"preset": "strict"}, []),
        (ended(0.7, 0, 50) + ended(0.95, 1, 19), {}, [Advice("political", "delete", 0.85, 19, 20, False)]),
        (ended(0.95, 2, 20), {}, []),
    ],
)
def test_advises_only_on_enough_evidence(outcomes, settings, advice):
    assert advise(outcomes, Settings(**settings), POINTS) == advice
