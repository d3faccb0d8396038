"""The bot without its platforms: one store, one classifier, and an inbox for each platform attached."""

import asyncio
import logging
import time
from collections.abc import Callable, Collection
from typing import Protocol, cast

from sqlalchemy import Connection, insert

from amhate.batching import Batcher
from amhate.operating import OperatingPoints
from bot.core import buttons, metrics, parcels
from bot.core.desk import Desk
from bot.core.directory import Directory
from bot.core.inbox import Inbox
from bot.core.outgoing import Button, Outgoing
from bot.core.port import Port
from bot.core.reading import Reader
from bot.core.settings import Settings
from bot.store import erasing, groups, tables
from bot.store.database import Store
from bot.store.groups import Group
from bot.store.jobs import Kind

log = logging.getLogger(__name__)

HOUSEKEEPING_SECONDS = 300


class Digests(Protocol):
    """What the core asks of `bot.digest`."""

    async def on_demand(self, core: "Core", group: Group, args: str) -> Outgoing: ...

    async def again(self, core: "Core", group: Group, period: str) -> Outgoing: ...


class Core:
    def __init__(
        self,
        store: Store,
        batcher: Batcher,
        defaults: Settings | None = None,
        clock: Callable[[], float] = time.time,
        digests: Digests | None = None,
    ) -> None:
        self.store, self.batcher, self.clock, self.digests = store, batcher, clock, digests
        self.defaults = defaults or Settings()
        self.reader = Reader(batcher)
        self.groups = Directory(store, clock)
        self.inboxes: dict[str, Inbox] = {}
        store.on_jobs = self._wake
        metrics.CLASSIFIER_DEPTH.set_function(lambda: batcher.waiting)

    @property
    def points(self) -> OperatingPoints:
        """Asked each time, since a classifier service can change its model."""
        return self.batcher.classifier.operating_points

    async def attach(self, port: Port, allowed: Collection[int] = (), paced: bool = True) -> Inbox:
        """Starts taking a platform's events. Its outbox starts with `inbox.outbox.run()` or `drain()`."""
        await self.groups.load(port)
        inbox = self.inboxes[port.name] = Inbox(Desk(self, port, paced), allowed)
        return inbox

    async def detach(self, name: str) -> None:
        """Stops all work for a platform. What is left in its outbox stays for the next start."""
        inbox = self.inboxes.pop(name)
        for task in (tasks := list(inbox.desk.tasks)):
            task.cancel()
        await asyncio.gather(inbox.outbox.stop(), *tasks, return_exceptions=True)

    async def close(self) -> None:
        for name in list(self.inboxes):
            await self.detach(name)
        self.batcher.close()

    async def idle(self) -> None:
        """Returns when no event is in hand, no answer is on its way and no job is due."""
        for inbox in list(self.inboxes.values()):
            await inbox.drain()

    def _wake(self, ready: set[tuple[int, str]]) -> None:
        for group_id, kind in ready:
            if (group := self.groups.by_id(group_id)) and (inbox := self.inboxes.get(group.platform)):
                inbox.outbox.wake(group, cast(Kind, kind))

    async def post(self, group: Group, message: Outgoing, once: str, period: str | None = None) -> bool:
        """Queues a message for where the group's cards go, unless one was ever queued under `once`.

        A digest gives its `period`, from which it is made again if /forget erases it while it waits.
        """
        details = {"period": period} if period else {}

        def write(db: Connection) -> bool:
            if first := groups.claim(db, group.id, once, self.clock()):
                parcels.queue(db, self.store.vault, group, message, self.clock(), **details)
            return first

        return await self.store.write(write)

    async def offer_watch(self, group: Group, phrase: str, label: str) -> Button:
        """A button that puts a phrase on the watch list. It lasts as long as the cases that it came from."""
        until = self.clock() + erasing.DAY * group.settings.retention_days
        row = {"group_id": group.id, "sealed": self.store.vault.seal(phrase), "until": until}
        statement = insert(tables.offers).returning(tables.offers.c.id)
        return buttons.make(
            label, "offer", group.id, await self.store.write(lambda db: db.scalar(statement, row))
        )

    async def keep_house(self) -> None:
        """Erases whatever has had its time, even on a platform that is switched off."""
        for group in await self.store.read(groups.load_all, self.store.vault):
            await erasing.expire(self.store, group, self.clock())
        self.groups.drop(await erasing.purge(self.store, self.clock()))
        await self.store.read(erasing.scrub)

    async def keep_house_forever(self) -> None:
        while True:
            try:
                await self.keep_house()
            except Exception:
                metrics.FAILURES.labels("housekeeping").inc()
                log.exception("Housekeeping failed, and will be tried again.")
            await asyncio.sleep(HOUSEKEEPING_SECONDS)
