"""One platform's corner of the bot: its port, and what the core remembers about it."""

import asyncio
import logging
from collections import Counter
from collections.abc import Collection, Coroutine
from typing import TYPE_CHECKING, Any, TypeVar

from bot.core import metrics
from bot.core.events import Message, Place
from bot.core.limits import Pacer, Recent, Window
from bot.core.outgoing import Outgoing
from bot.core.port import PermanentError, PlatformError, Port, Posted, Right, TransientError
from bot.store import groups
from bot.store.groups import Group

if TYPE_CHECKING:
    from bot.core.app import Core

log = logging.getLogger(__name__)
T = TypeVar("T")

RAID_CASES = 15
RAID_SECONDS = 60
REPORTS_IN_TEN_MINUTES = 5
_ADMINS_SECONDS = 60


class Desk:
    def __init__(self, core: "Core", port: Port, paced: bool) -> None:
        self.core, self.port = core, port
        self.store, self.vault, self.clock = core.store, core.store.vault, core.clock
        self.pacer = Pacer() if paced else None
        self.fresh_cases = Window(RAID_CASES, RAID_SECONDS, core.clock)
        self.crowd_notices = Window(1, RAID_SECONDS, core.clock)
        self.reports = Window(REPORTS_IN_TEN_MINUTES, 600, core.clock)
        self.reportable: Recent[str, Message] = Recent(1000)
        """The messages behind Report buttons. In memory only, since they are not cases."""
        self.muted_until: Recent[tuple[int, int], float] = Recent()
        """By group and member, the end of the last mute that the platform took."""
        self.tasks: set[asyncio.Task[Any]] = set()
        self._last_admins: Recent[int, frozenset[int]] = Recent()
        self.waiting_answers: Counter[int] = Counter()
        """For each chat, the answers that are waiting to be tried again."""
        self._admins: Recent[int, tuple[float, asyncio.Task[frozenset[int]]]] = Recent()

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Runs work that nothing waits for, except a shutdown."""
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self._reap)
        return task

    def _reap(self, task: asyncio.Task[Any]) -> None:
        self.tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            metrics.FAILURES.labels("task").inc()
            if isinstance(error, PlatformError):
                log.warning("A call to %s failed: %s", self.port.name, error)
            else:
                log.error("A task failed.", exc_info=error)

    def raided(self, group: Group) -> bool:
        return self.fresh_cases.wait(group.id) > 0

    async def turn(self, chat: int, private: bool) -> None:
        if self.pacer:
            await self.pacer.turn(chat, private)

    async def send(self, place: Place, message: Outgoing, private: bool = False) -> Posted:
        await self.turn(place.chat, private)
        return await self.port.send(place, message)

    async def whisper(self, user: int, message: Outgoing) -> Posted:
        return await self.send(await self.port.private_chat(user), message, private=True)

    async def admins(self, group: Group) -> Collection[int]:
        """The group's admins as of the last minute. Those who ask at the same time share one call."""
        expiry, asking = self._admins.get(group.id, (0, None))
        if not asking or expiry <= self.clock():
            asking = self.spawn(self._list_admins(group))
            self._admins[group.id] = (self.clock() + _ADMINS_SECONDS, asking)
        return await asyncio.shield(asking)

    async def _list_admins(self, group: Group) -> frozenset[int]:
        try:
            listed = frozenset(await self.port.admins(group.chat_id))
        except BaseException:
            self.forget_admins(group)
            raise
        if listed != self._last_admins.get(group.id):
            self._last_admins[group.id] = listed
            self.spawn(self.store.write(groups.note_admins, group.id, listed))
        return listed

    def is_known_admin(self, group: Group, user: int) -> bool:
        """Without asking the platform."""
        expiry, _ = self._admins.get(group.id, (0, None))
        return expiry > self.clock() and user in self._last_admins.get(group.id, ())

    async def admins_among(self, group: Group, users: set[int]) -> set[int]:
        """By the group's list, or by asking about each if that can't be had."""
        try:
            return users.intersection(await self.admins(group))
        except (PermanentError, TransientError):
            return {user for user in users if Right.ADMIN in await self.port.rights(group.chat_id, user)}

    async def is_admin(self, group: Group, user: int) -> bool:
        return bool(await self.admins_among(group, {user}))

    def forget_admins(self, group: Group) -> None:
        self._admins.pop(group.id, None)
        self._last_admins.pop(group.id, None)
