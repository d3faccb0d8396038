from collections import Counter
from datetime import timedelta

import pytest

from bot.digest import queries
from bot.digest.figures import Actions, Figures, Tally
from bot.digest.period import Period
from tests.support.history import MONDAY, History

WEEK = Period(MONDAY + timedelta(7))


def read(history):
    with history.store.engine.connect() as db:
        return queries.figures(db, history.store.vault, history.group.id, WEEK)


def test_counts_only_this_groups_upheld_hate_of_this_week(history, store):
    sunday = WEEK.last
    history.messages(MONDAY, 300, 30, 200)
    history.messages(sunday, 200, 20, 100)
    history.cases(MONDAY, 3, category="political", sender_id=2**40, name="Twice")
    history.cases(sunday, 2, action="delete", status="handled", removal="done", sender_id=7, name="Other")
    history.cases(sunday, action="escalate", removal="failed", mute="done", appealed_at=1.0)
    history.cases(
        sunday, category="religious", source="report", status="confirmed", removal="done", ban="done"
    )
    history.cases(sunday, 4, action="delete", status="overturned", removal="done", sender_id=8)
    for source in ("watch", "report", "quote"):
        history.cases(MONDAY, source=source, sender_id=9)
    history.cases(MONDAY - timedelta(1), 5)
    history.cases(WEEK.end, 5, status="confirmed")
    History(store, -2).weeks(1)

    figures = read(history)
    assert figures.now == Tally(500, 50, 300, Counter(political=3, racist=3, religious=1))
    assert (figures.now.rate(), figures.days[sunday].rate("racist"), figures.before.cases()) == (14, 15, 5)
    assert figures.actions == Actions(
        14, flagged=7, deleted=7, muted=1, banned=1, failed=1, undone=4, appealed=1
    )
    assert figures.open_cases == 12
    assert figures.offenders == [("Twice", 3), ("Other", 2)]


@pytest.mark.parametrize(
    ("now", "before", "trend"),
    [
        ((50, 1000), (0, 0), "first"),
        ((4, 1000), (0, 4000), "few"),
        ((9, 20), (1, 4000), "few"),
        ((0, 1000), (20, 4000), "few"),
        ((15, 1000), (40, 4000), "steady"),
        ((2200, 100_000), (8000, 400_000), "steady"),
        ((100, 10_000), (40, 4000), "steady"),
        ((100, 100_000), (400, 4000), "steady"),
        ((30, 1000), (40, 4000), "up"),
        ((12, 0), (0, 4000), "up"),
        ((3, 1000), (120, 4000), "down"),
    ],
)
def test_a_trend_needs_cases_size_and_significance(now, before, trend):
    days = {day: Tally() for day in WEEK.weeks_before(4).dates}
    for day, (cases, messages) in ((MONDAY, now), (MONDAY - timedelta(1), before)):
        days[day] = Tally(messages, hate=Counter(racist=cases))
    assert Figures(WEEK, days, Actions(*[1] * 8), 0, []).trend() == trend
