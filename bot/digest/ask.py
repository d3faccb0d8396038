"""`/digest`, and which week it names."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from amhate.errors import AmhateError
from bot.core.i18n import translator
from bot.core.outgoing import Outgoing
from bot.core.settings import Settings
from bot.digest import dates, live, queries
from bot.digest.period import WEEK, Period
from bot.digest.studio import Studio
from bot.store.groups import Group

if TYPE_CHECKING:
    from bot.core.app import Core

_WEEKS_AGO = re.compile(r"-?(\d{1,3})(?: ?w| weeks?(?: ago)?)?")
_DATE = re.compile(r"(\d{1,4})[-/. ](\d{1,2})[-/. ](\d{1,4})")
_WORDS = {
    "last": "1",
    "last week": "1",
    "ያለፈው": "1",
    "ያለፈው ሳምንት": "1",
    "this": "",
    "this week": "",
    "week": "",
}

# However many admins ask at once, one drawing process serves them in turn.
_turns: WeakKeyDictionary["Core", asyncio.Lock] = WeakKeyDictionary()


async def answer(core: "Core", group: Group, args: str) -> Outgoing:
    first = await core.store.read(queries.first_day, group)
    return await in_turn(core, group, named_week(args, group.settings, first, group.day(core.clock())))


async def in_turn(core: "Core", group: Group, period: Period) -> Outgoing:
    async with _turns.setdefault(core, asyncio.Lock()), Studio() as studio:
        return await live.message(core, group, period, studio)


def named_week(typed: str, settings: Settings, first: date, today: date) -> Period:
    """The last seven days, or the group's week named by its age or by a date of either calendar."""
    t = translator(settings.language)
    typed = " ".join(typed.lower().split())
    typed = _WORDS.get(typed, typed)
    if not typed:
        return Period.through(today)
    if weeks := _WEEKS_AGO.fullmatch(typed):
        days = [today - timedelta(WEEK * int(weeks[1]))]
    elif not (days := list(_readings(typed))):
        raise AmhateError(
            t("Name a week by how many weeks ago it was, as in 1, or by a date: {date}", date=today)
        )
    # The calendars are over seven years apart, so at most one reading falls in the group's time.
    for day in days:
        if first - timedelta(WEEK) < day <= today:
            period = Period.holding(day, settings.digest_day)
            if period.last >= first:
                return period
    known = dates.span(Period(today + timedelta(1), max(0, (today - first).days) + 1), settings.language)
    raise AmhateError(t("I have no figures for that week, only for {dates}", dates=known))


def _readings(typed: str) -> Iterator[date]:
    if not (parts := _DATE.fullmatch(typed)) or 4 not in (len(parts[1]), len(parts[3])):
        return
    numbers = [int(part) for part in parts.groups()]
    year, month, day = numbers if len(parts[1]) == 4 else reversed(numbers)
    for calendar in (date, dates.from_ethiopian):
        with suppress(ValueError):
            yield calendar(year, month, day)
