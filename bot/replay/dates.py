"""Times as exports and spreadsheets write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo

from dateutil import parser

_UNIX_SECONDS = re.compile(r"\d{9,10}(\.\d+)?")
_EXCEL_DAYS = re.compile(r"\d{5}(\.\d+)?")
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_YEARS = range(1971, 3000)


def seconds(date: str, zone: tzinfo) -> float:
    """Seconds since 1970. The message of its ValueError is worded to follow the date."""
    readings: set[datetime] = set()
    with suppress(ValueError, OverflowError):
        readings = _readings(date, zone)
    if len(readings) > 1:
        raise ValueError("could have the day or the month first")
    if not readings or (moment := readings.pop()).year not in _YEARS:
        raise ValueError("can't be read")
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()


def _readings(date: str, zone: tzinfo) -> set[datetime]:
    if _UNIX_SECONDS.fullmatch(date):
        return {datetime.fromtimestamp(float(date), UTC)}
    if _EXCEL_DAYS.fullmatch(date):
        return {datetime(1899, 12, 30, tzinfo=zone) + timedelta(seconds=round(float(date) * 86_400))}
    with suppress(ValueError):
        return {datetime.fromisoformat(date)}
    # Without a year, the parser would make a date of almost any number.
    if not (year := _YEAR.search(date)):
        return set()
    return {parser.parse(date, dayfirst=day_first) for day_first in {False, year.start() > 0}}
