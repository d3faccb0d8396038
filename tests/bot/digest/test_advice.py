import pytest

from bot.core.settings import Settings
from bot.digest import queries
from bot.digest.advice import Advice, Outcome, advise
from bot.digest.period import Period
from tests.support.history import MONDAY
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


def test_removals_that_nobody_undid_still_count_once_retention_has_erased_them(history):
    history.cases(MONDAY, 1, action="delete", removal="done", status="overturned")
    history.cases(MONDAY, 3, action="delete", removal="done", status="expired")
    history.cases(MONDAY, 5, action="flag", status="expired")
    with history.store.engine.connect() as db:
        outcomes = queries.outcomes(db, history.group.id, Period.through(MONDAY))
    assert sorted(outcomes) == sorted(ended(0.9, 1, 3, removed=True, category="racist"))
