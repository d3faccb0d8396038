"""Sends each group's digest when it is due.

What was sent is recorded with the message itself, under the period's last date. So the timer needs no memory:
it only asks, each minute, which periods have ended and not been sent.
"""

import asyncio
import logging
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.cron import CronTrigger

from bot.core.settings import Settings
from bot.digest import live, queries
from bot.digest.period import Period
from bot.digest.studio import Studio
from bot.store.groups import Group

if TYPE_CHECKING:
    from bot.core.app import Core

log = logging.getLogger(__name__)

MAX_MISSED = 7
# Messages that waited while the bot was down should be counted before a late digest is made.
_SETTLING = timedelta(seconds=5)


async def run(core: "Core") -> None:
    """Runs until cancelled."""
    schedule, woken = Schedule(core), asyncio.Event()

    async def wake() -> None:
        woken.set()

    logging.getLogger("apscheduler").setLevel(logging.WARNING)
    timer = AsyncIOScheduler(timezone=UTC)
    first = datetime.now(UTC) + _SETTLING
    timer.add_job(wake, CronTrigger(second=0, timezone=UTC), next_run_time=first, misfire_grace_time=None)
    timer.start()
    try:
        while await woken.wait():
            woken.clear()
            await schedule.send_due()
    finally:
        timer.shutdown(wait=False)


def last_due(settings: Settings, moment: float) -> Period:
    """The latest period whose digest is due. It goes by the wall clock, whatever that skips or repeats."""
    today = (datetime.fromtimestamp(moment, settings.zone) - timedelta(hours=settings.digest_hour)).date()
    return (
        Period(today, 1) if settings.digest == "daily" else Period.holding(today, settings.digest_day).back()
    )


class Schedule:
    def __init__(self, core: "Core") -> None:
        self._core = core
        self._settled: dict[int, tuple[float, Period | None]] = {}
        """When each group was last found to be up to date, and with which period."""

    async def send_due(self) -> None:
        async with Studio() as studio:
            for group in self._core.groups.served():
                try:
                    await self._catch_up(group, studio)
                except Exception as error:
                    log.error(
                        "The digest of group %d failed and will be tried again: %s",
                        group.id,
                        type(error).__name__,
                    )

    async def _catch_up(self, group: Group, studio: Studio) -> None:
        core, settings, now = self._core, group.settings, self._core.clock()
        due = None if settings.digest == "off" else last_due(settings, now)
        checked, settled = self._settled.get(group.id, (None, None))
        if due and due != settled:
            joined = group.day(group.joined_at)
            sent = await core.store.read(queries.last_sent, group.id, group.day(now))
            after = max(joined, sent or joined)
            # A period that ended before the last check wasn't missed: the settings have changed since.
            missed_after = max(after, last_due(settings, checked).end) if checked else after
            if missed_after < due.start:
                # Of a long downtime, only the periods in which the bot saw something are worth telling.
                days = await core.store.read(queries.active_days, group.id)
                ages = sorted({(due.last - day).days // due.days for day in days if day < due.start})
                for period in map(due.back, reversed(ages[:MAX_MISSED])):
                    if period.end > missed_after:
                        await self._send(group, period, studio)
            if due.end > after:
                await self._send(group, due, studio)
        self._settled[group.id] = now, due

    async def _send(self, group: Group, period: Period, studio: Studio) -> None:
        message = await live.message(self._core, group, period, studio)
        await self._core.post(group, message, once=f"{queries.SAID}{period.end}", period=period.written)
