"""Dates as a group reads them: Gregorian in English, and in the Ethiopian calendar in Amharic."""

from datetime import date

from babel.dates import format_date

from bot.core.i18n import Language
from bot.digest.period import Period

_MONTHS = "መስከረም ጥቅምት ኅዳር ታኅሣሥ ጥር የካቲት መጋቢት ሚያዝያ ግንቦት ሰኔ ሐምሌ ነሐሴ ጳጉሜን"
_WEEKDAYS = "ሰኞ ማክሰኞ ረቡዕ ሐሙስ ዓርብ ቅዳሜ እሑድ"
# The ordinal of 1 Meskerem of the year 1. Twelve months have 30 days; the last has 5 or 6.
_EPOCH = 2796


def to_ethiopian(day: date) -> tuple[int, int, int]:
    """The year, month and day."""
    year = (4 * (day.toordinal() - _EPOCH) + 1463) // 1461
    month, of_month = divmod(day.toordinal() - _new_year(year), 30)
    return year, month + 1, of_month + 1


def from_ethiopian(year: int, month: int, of_month: int) -> date:
    """Raises `ValueError` for a day that the calendar lacks."""
    day = date.fromordinal(_new_year(year) + 30 * (month - 1) + of_month - 1)
    if to_ethiopian(day) != (year, month, of_month):
        raise ValueError("no such day")
    return day


def _new_year(year: int) -> int:
    return _EPOCH + 365 * (year - 1) + year // 4


def short(day: date, language: Language) -> str:
    if language == "en":
        return format_date(day, "d MMM", "en")
    _, month, of_month = to_ethiopian(day)
    return f"{_MONTHS.split()[month - 1]} {of_month}"


def weekday(day: date, language: Language) -> str:
    return format_date(day, "EEE", "en") if language == "en" else _WEEKDAYS.split()[day.weekday()]


def span(period: Period, language: Language) -> str:
    """The first and last day, with the year of the last."""
    days = " – ".join(short(day, language) for day in dict.fromkeys((period.start, period.last)))
    return (
        f"{days} {period.last.year}" if language == "en" else f"{days}፣ {to_ethiopian(period.last)[0]} ዓ.ም."
    )
