"""Times /check, /queue, /stats and /export, from the loopback Telegram server taking one to its last answer."""

import time
from collections.abc import AsyncIterator, Iterator
from importlib import import_module
from itertools import islice
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

from sqlalchemy import insert

from amhate import Classifier
from amhate.verdict import CATEGORIES
from benchmarks.traffic import Traffic
from bot.core.app import Core
from bot.store import tables
from bot.store.groups import Group

LONGEST = 4096
_ROWS_AT_ONCE = 20_000
_SPREAD_SECONDS = 28 * 86_400
_ANSWERS = {
    "/check": "Hate score",
    "/queue": "Open cases",
    "/stats": "Messages checked",
    "/export": "The cases of",
}

Timing = tuple[str, str, float]


def _fill(core: Core, group: Group, texts: Iterator[str], count: int) -> None:
    """Cases from the last four weeks, so that all of them count in /stats."""
    dice, start = Random(0), core.clock() - _SPREAD_SECONDS
    alike = {"chat_id": group.chat_id, "sender_kind": "member", "source": "model", "action": "flag"}
    statement = insert(tables.cases).values(group_id=group.id, revision=0, **alike)
    rows = (
        {
            "message_id": -number,
            "sender_id": dice.randrange(count),
            "created_at": (at := start + _SPREAD_SECONDS * number / count),
            "day": group.day(at),
            "category": dice.choice(CATEGORIES),
            "score": dice.uniform(0.6, 1),
            "status": dice.choice(("open", "confirmed")),
            "sealed": core.store.vault.seal({"text": text, "name": f"Member {number}", "link": None}),
        }
        for number, text in enumerate(islice(texts, count), 1)
    )
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        with core.store.engine.begin() as db:
            db.execute(statement, batch)


async def _time(driver: Any, core: Core, person: Any, line: str) -> float:
    """Gives the command in private, where answers aren't paced."""
    chat = driver.server.private(driver.server.users[person.id])
    before, start = len(driver.server.sent(chat)), time.perf_counter()
    await driver.command(chat.id, person, line)
    await driver.delivered()
    await core.idle()
    seconds = time.perf_counter() - start
    answers = driver.server.sent(chat)[before:]
    assert answers and any(each in answers[-1].text for each in (_ANSWERS[line.split()[0]], "can't judge"))
    return seconds


async def measure(
    traffic: Traffic, folder: Path, cases: int, long_rows: int, repeats: int
) -> AsyncIterator[Timing]:
    """The command, its input, and the median time. The bot and the server share this process."""
    # The tests' helpers are untyped.
    in_process = import_module("tests.scenarios.running").in_process
    short, long = traffic.group(), longest(traffic)
    async with (
        import_module("tests.scenarios.telegram_driver").TelegramDriver(checked=False) as driver,
        in_process(driver.environment, folder, Classifier.load(cache=False)) as core,
    ):
        await driver.connected()
        for size, texts in (("a chat message", short), (f"{LONGEST:,} characters", long)):
            # A new asker each time, since each may ask only so often.
            lines = [f"/check {text}"[:LONGEST] for text in islice(texts, repeats)]
            yield (
                "/check",
                size,
                median([await _time(driver, core, driver.person("Asker"), line) for line in lines]),
            )
        for count, texts, note in (
            (10, short, ""),
            (long_rows, long, f" of {LONGEST:,} characters"),
            (cases, short, ""),
        ):
            admin = driver.person("Admin")
            chat = await driver.add_group("Group", admin)
            await driver.subscribe(chat, admin)
            _fill(core, core.groups.by_chat("telegram", chat), texts, count)
            for command, times in (("/queue", repeats), ("/stats", repeats), ("/export", 1)):
                seconds = median([await _time(driver, core, admin, command) for _ in range(times)])
                yield command, f"{count:,} cases{note}", seconds


def longest(traffic: Traffic) -> Iterator[str]:
    """Endless messages of the greatest length, each of group traffic run together."""
    message = ""
    for text in traffic.group():
        message += f"{text} "
        if len(message) >= LONGEST:
            yield message[:LONGEST]
            message = ""
