"""One Discord server with an owner and a member, and the bot under `strict`."""

from contextlib import asynccontextmanager

from sqlalchemy import func, select

from bot.store import tables
from tests.scenarios.running import in_process

HATE = "[religious 0.9]"


class Stage:
    def __init__(self, driver, folder, judge):
        self.driver, self.server, self._folder, self._judge = driver, driver.server, folder, judge
        self.owner = driver.person("Owner")
        self.guild = self.server.guild("Sefer", self.owner.id)
        self.general = self.guild.general
        self.member = self.join("Member")

    @asynccontextmanager
    async def running(self, **settings):
        settings = {"policy__default_preset": "strict"} | settings
        identified = self.server.gateway.identifies
        async with in_process(self.driver.environment, self._folder, self._judge, **settings) as self.core:
            await self.server.until(
                lambda: self.server.gateway.identifies > identified and self.server.commands
            )
            await self.settled()
            yield self.core

    def join(self, name, *roles):
        person = self.driver.person(name)
        self.guild.members[person.id] = list(roles)
        return person

    def post(self, title):
        forum = self.server.channel(self.guild, "forum", forum=True)
        return self.server.thread(forum, self.member.id, title, "selam")

    def say(self, text, channel=None, **fields):
        return self.server.say(channel or self.general, self.member.id, text, **fields)

    async def slash(self, name, by=None, **values):
        asked = self.server.interactions.slash(self.general, (by or self.owner).id, name, **values)
        return (await self.server.until(lambda: asked.answers))[0]

    async def settled(self):
        await self.driver.delivered()
        await self.core.idle()

    async def deleted(self, *messages, guild=None):
        await self.server.until(lambda: all(self.is_deleted(each, guild) for each in messages))

    def is_deleted(self, message, guild=None):
        return self.driver.is_deleted((guild or self.guild).id, message)

    def cases(self):
        with self.core.store.engine.connect() as db:
            return db.execute(select(tables.cases).order_by(tables.cases.c.id)).all()

    def counted(self):
        with self.core.store.engine.connect() as db:
            return db.scalar(select(func.sum(tables.counts.c.messages))) or 0
