from datetime import date

import pytest

from amhate.errors import AmhateError
from bot.core.settings import Settings
from bot.digest.ask import named_week

FIRST, TODAY = date(2026, 11, 4), date(2026, 12, 2)


@pytest.mark.parametrize(
    ("typed", "start"),
    [
        ("", "2026-11-26"),
        ("0", "2026-11-30"),
        (" 1 ", "2026-11-23"),
        ("Last  week", "2026-11-23"),
        ("-2", "2026-11-16"),
        ("4 weeks ago", "2026-11-02"),
        ("2026-11-15", "2026-11-09"),
        ("15/11/2026", "2026-11-09"),
        ("2026-11-02", "2026-11-02"),
        ("6/3/2019", "2026-11-09"),
    ],
)
def test_names_a_week(typed, start):
    assert str(named_week(typed, Settings(), FIRST, TODAY).start) == start


def test_weeks_start_on_the_groups_digest_day():
    assert named_week("1", Settings(digest_day=4), FIRST, TODAY).start == date(2026, 11, 20)


@pytest.mark.parametrize("typed", ["5", "999", "2026-11-01", "2026-12-03", "0001-01-01", "9999-12-31"])
def test_says_which_days_it_knows(typed):
    with pytest.raises(AmhateError, match="only for 4 Nov – 2 Dec 2026"):
        named_week(typed, Settings(), FIRST, TODAY)


@pytest.mark.parametrize("typed", ["soon", "2026-14-01", "11/11/26", "9" * 5000, "{date}", "0000-00-00"])
def test_explains_itself(typed):
    with pytest.raises(AmhateError, match="by a date: 2026-12-02"):
        named_week(typed, Settings(), FIRST, TODAY)
