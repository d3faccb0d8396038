import asyncio
import logging
from contextlib import AsyncExitStack
from datetime import UTC, date, datetime, timedelta
from types import SimpleNamespace

import pytest
from sqlalchemy import select

from amhate.batching import Batcher
from bot.core import parcels
from bot.core.app import Core
from bot.digest import live, schedule
from bot.digest.schedule import Schedule
from bot.store.tables import outbox
from tests.support.history import MONDAY, History
from tests.support.waiting import until

PORT = SimpleNamespace(name="telegram", owns=lambda _: True)


def day(number):
    return MONDAY + timedelta(number)


@pytest.fixture
async def start(store, judge):
    """Starts a bot on the store. `await bot.at(moment)` lets its schedule look, and gives all that was sent."""
    async with AsyncExitStack() as stack:

        async def start():
            bot = SimpleNamespace(now=0)
            bot.core = Core(store, Batcher(judge), clock=lambda: bot.now)
            stack.push_async_callback(bot.core.close)
            await bot.core.attach(PORT)
            timetable = Schedule(bot.core)

            async def at(moment):
                bot.now = moment
                await timetable.send_due()
                return sent(store)

            bot.at = at
            return bot

        yield start


def sent(store):
    with store.engine.connect() as db:
        queued = db.scalars(select(outbox.c.sealed).order_by(outbox.c.id))
        return [parcels.unpack(store.vault, each).plain.split(" · ")[1] for each in queued]


async def change(bot, **settings):
    def edit(group):
        group.settings = group.settings.model_copy(update=settings)

    await bot.core.groups.change(bot.core.groups.served()[0], edit, None, "test")


async def test_each_week_goes_once_at_the_groups_own_hour(store, start):
    history = History(store, timezone="Asia/Kolkata", digest_day=2, digest_hour=18)
    bot = await start()
    assert await bot.at(history.at(day(2), 17, 59)) == []
    assert await bot.at(history.at(day(2), 18)) == ["28 Oct – 3 Nov 2026"]
    assert await (await start()).at(history.at(day(9), 17, 59)) == ["28 Oct – 3 Nov 2026"]
    assert await bot.at(history.at(day(9), 18)) == ["28 Oct – 3 Nov 2026", "4 Nov – 10 Nov 2026"]


async def test_nothing_is_sent_about_the_time_before_joining(history, start):
    assert await (await start()).at(history.at(day(6), 23)) == []


async def test_downtime_is_caught_up_without_its_empty_weeks(history, start):
    history.messages(day(1), 10)
    history.messages(day(8), 10)
    await (await start()).at(history.at(day(7)))
    weeks = await (await start()).at(history.at(day(37)))
    assert weeks == ["2 Nov – 8 Nov 2026", "9 Nov – 15 Nov 2026", "30 Nov – 6 Dec 2026"]


async def test_processes_that_share_a_database_send_one(history, start):
    bots = [await start() for _ in range(3)]
    await asyncio.gather(*(bot.at(history.at(day(7))) for bot in bots))
    assert sent(history.store) == ["2 Nov – 8 Nov 2026"]


@pytest.mark.parametrize("saturday", [date(2026, 10, 24), date(2027, 3, 27)])
async def test_an_hour_that_repeats_or_is_skipped(store, start, saturday):
    history = History(store, first=saturday, timezone="Europe/Berlin", digest="daily", digest_hour=2)
    bot = await start()
    for half_hours in range(48):
        days = await bot.at(history.at(saturday) + 1800 * half_hours)
    assert days == [f"{saturday:%-d %b %Y}"]


async def test_a_clock_set_back_repeats_nothing_and_one_set_ahead_blocks_nothing(history, start):
    bot = await start()
    await bot.at(history.at(day(7)))
    await bot.at(history.at(day(6)))
    assert len(await bot.at(history.at(day(7)))) == 1
    await bot.at(history.at(day(700)))
    assert (await bot.at(history.at(day(14))))[2:] == ["9 Nov – 15 Nov 2026"]


async def test_changing_the_settings_brings_no_flood(store, start):
    history = History(store, digest="off")
    history.weeks(4, hate=0)
    bot = await start()
    assert await bot.at(history.at(day(24))) == []
    await change(bot, digest="weekly")
    assert await bot.at(history.at(day(24), 13)) == ["16 Nov – 22 Nov 2026"]
    await change(bot, digest="daily")
    assert (await bot.at(history.at(day(24), 14)))[1:] == ["25 Nov 2026"]
    await change(bot, digest="weekly", timezone="Pacific/Honolulu")
    assert len(await bot.at(history.at(day(24), 15))) == 2


async def test_one_groups_failure_stops_no_other_and_is_tried_again(history, start, monkeypatch, caplog):
    History(history.store, -2)
    make = live.message

    async def fail_first(core, group, *rest):
        if group.id == history.group.id:
            raise ValueError("a member's words")
        return await make(core, group, *rest)

    bot = await start()
    with monkeypatch.context() as patch, caplog.at_level(logging.ERROR):
        patch.setattr(live, "message", fail_first)
        assert len(await bot.at(history.at(day(7)))) == 1
    assert "ValueError" in caplog.text
    assert "words" not in caplog.text
    assert len(await bot.at(history.at(day(7), 12, 1))) == 2


async def test_the_timer_sends_what_is_due(history, start, monkeypatch):
    monkeypatch.setattr(schedule, "_SETTLING", timedelta(0))
    bot = await start()
    bot.now = datetime(2026, 11, 9, 6, tzinfo=UTC).timestamp()
    running = asyncio.create_task(schedule.run(bot.core))
    assert await until(lambda: sent(history.store)) == ["2 Nov – 8 Nov 2026"]
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
