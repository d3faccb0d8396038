from datetime import date, timedelta

import pytest

from bot.digest.dates import from_ethiopian, span, to_ethiopian
from bot.digest.period import Period


@pytest.mark.parametrize(
    ("gregorian", "ethiopian"),
    [
        (date(2026, 9, 11), (2019, 1, 1)),
        (date(2023, 9, 11), (2015, 13, 6)),
        (date(2023, 9, 12), (2016, 1, 1)),
        (date(2027, 1, 7), (2019, 4, 29)),
        (date(1896, 3, 1), (1888, 6, 23)),
    ],
)
def test_known_days(gregorian, ethiopian):
    assert to_ethiopian(gregorian) == ethiopian


def test_every_day_of_a_leap_cycle_converts_back():
    for day in (date(2024, 1, 1) + timedelta(days) for days in range(1500)):
        assert from_ethiopian(*to_ethiopian(day)) == day


def test_a_day_that_the_calendar_lacks():
    with pytest.raises(ValueError, match="no such day"):
        from_ethiopian(2018, 13, 6)


def test_spans():
    week = Period(date(2026, 9, 14))
    assert span(week, "en") == "7 Sep – 13 Sep 2026"
    assert span(week, "am") == "ጳጉሜን 2 – መስከረም 3፣ 2019 ዓ.ም."
    assert span(Period(week.end, 1), "en") == "13 Sep 2026"
