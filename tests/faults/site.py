"""A real `amhate-bot run` on both loopback platforms at once, judged by a scripted classifier service."""

import asyncio
import inspect
import json
import os
import sqlite3
import time
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, field
from urllib.parse import quote

import aiohttp

from tests.scenarios.running import as_process
from tests.support.service import free_port

FULL = bool(os.environ.get("FULL_FAULTS"))
"""Whether to run at the sizes in docs/faults.md, and not at those that suit every change."""
WORD, NAME = "ምስጢራዊ", "Gebrekidan"
CLEAN, DOUBTFUL, HATE, EXTREME = "", "[religious 0.65]", "[religious 0.9]", "[racist 0.99]"


async def soon(condition, seconds=60):
    """Like `until`, for conditions that cost a query or a request."""
    deadline = time.monotonic() + seconds
    while not (value := await found if inspect.isawaitable(found := condition()) else found):
        assert time.monotonic() < deadline, f"never came true: {inspect.getsource(condition).strip()}"
        await asyncio.sleep(0.05)
    return value


@dataclass(eq=False)
class Room:
    """A `balanced` group whose admin gets its cards, and a record of what was said in it."""

    site: "Site"
    driver: object
    id: int
    admin: object
    said: dict = field(default_factory=dict)
    """Each message's sender and score."""

    async def newcomer(self):
        await self.driver.join(self.id, person := self.driver.person(NAME))
        return person

    def text(self, score):
        return f"{WORD} n{len(self.said)} {score}"

    async def say(self, score, by=None):
        by = by or await self.newcomer()
        message = await self.driver.say(self.id, by, self.text(score))
        self.said[message] = (by, score)
        return message

    def scored(self, *scores):
        return {message for message, (_, score) in self.said.items() if score in scores}

    @property
    def deleted(self):
        return {message for message in self.said if self.driver.is_deleted(self.id, message)}

    def rows(self, table, columns, where="true"):
        ours = "group_id = (SELECT id FROM groups WHERE chat_id = ?)"
        return self.site.query(f"SELECT {columns} FROM {table} WHERE {ours} AND {where}", self.id)

    @property
    def counted(self):
        return self.rows("counts", "total(messages)")[0][0]

    def shown(self, words):
        return [shown for shown in self.driver.seen_by(self.admin) if words in shown.text]

    async def settled(self):
        """Waits until all that was said is judged and acted on, and holds the result to what was said."""
        await soon(lambda: self.counted >= len(self.said), 240)
        await soon(lambda: not self.rows("outbox", "id", "kind IN ('delete', 'mute')"), 240)
        assert self.deleted == self.scored(HATE, EXTREME)
        assert self.counted == len(self.said)
        cases = self.rows("cases", "message_id, strike_until IS NOT NULL, removal")
        assert sorted(cases) == sorted(
            [(message, True, "done") for message in self.scored(HATE, EXTREME)]
            + [(message, False, None) for message in self.scored(DOUBTFUL)]
        )


class Site:
    def __init__(self, telegram, discord, folder, classifier):
        self.telegram, self.discord, self.folder = telegram, discord, folder
        self.servers = telegram.environment | discord.environment
        self.settings = {
            "classifier__url": classifier,
            "policy__default_preset": "balanced",
            "monitoring__port": free_port(),
            "log__level": "debug",
        }
        self.database = folder / "data/amhate.db"

    def started(self, **settings):
        return as_process(self.servers, self.folder, **self.settings | settings)

    @asynccontextmanager
    async def running(self):
        async with self.started() as process:
            await soon(self.is_well)
            yield process

    async def rooms(self):
        """A new group on each platform."""
        return [await self.room(driver) for driver in (self.telegram, self.discord)]

    async def room(self, driver):
        admin = driver.person(f"Admin {NAME}")
        group = await driver.add_group(f"Title {NAME} {admin.id}", admin)
        await driver.subscribe(group, admin)
        return Room(self, driver, group, admin)

    def query(self, statement, *values):
        with closing(sqlite3.connect(self.database, timeout=30)) as db, db:
            return db.execute(statement, values).fetchall()

    async def failing(self):
        """The parts that /health names."""
        url = f"http://127.0.0.1:{self.settings['monitoring__port']}/health"
        async with aiohttp.request("GET", url) as response:
            return [part for part, well in (await response.json())["checks"].items() if not well]

    async def is_well(self):
        try:
            return not await self.failing()
        except aiohttp.ClientConnectionError:
            return False

    @property
    def log(self):
        return (self.folder / "bot.log").read_text()

    def leaks(self):
        """The texts, names and tokens that lie in any file that the bot wrote, however they are escaped."""
        tokens = [value[-20:] for name, value in self.servers.items() if name.endswith("TOKEN")]
        secrets = [WORD, NAME, *tokens, *self.discord.server.interactions.by_token]
        forms = {form for each in secrets for form in (each, json.dumps(each)[1:-1], quote(each))}
        files = {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}
        return [
            (path.name, form) for path, content in files.items() for form in forms if form.encode() in content
        ]
