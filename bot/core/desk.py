"""One platform's corner of the bot: its port, and what the core remembers about it."""

import asyncio
import logging
from collections.abc import Collection, Coroutine
from typing import TYPE_CHECKING, Any

from bot.core import metrics
from bot.core.events import Message, Place
from bot.core.limits import Pacer, Recent, Window
from bot.core.outgoing import Outgoing
from bot.core.port import PlatformError, Port, Posted
from bot.store import groups
from bot.store.groups import Group

if TYPE_CHECKING:
    from bot.core.app import Core

log = logging.getLogger(__name__)

RAID_CASES = 15
RAID_SECONDS = 60
REPORTS_IN_TEN_MINUTES = 5
_ADMINS_SECONDS = 60
_ADMINS_PATIENCE = 3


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
        self.tasks: set[asyncio.Task[Any]] = set()
        self._admins: Recent[int, tuple[float, Collection[int]]] = Recent()

    def spawn(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[Any]:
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
        """The group's admins as of the last minute, or all who ever were if the platform won't say."""
        expiry, admins = self._admins.get(group.id, (0, ()))
        if expiry > self.clock():
            return admins
        lasts = _ADMINS_SECONDS
        try:
            # The call itself is left to end: a library may not survive its being cancelled.
            asking = self.spawn(self.port.admins(group.chat_id))
            listed = frozenset(await asyncio.wait_for(asyncio.shield(asking), _ADMINS_PATIENCE))
            if listed != admins:
                self.spawn(self.store.write(groups.note_admins, group.id, listed))
        except (PlatformError, TimeoutError) as error:
            log.warning("Can't list the admins of group %d: %s", group.id, error)
            listed, lasts = frozenset(await self.store.read(groups.admins_of, group.id)), _ADMINS_PATIENCE
            if not listed:
                raise
        self._admins[group.id] = (self.clock() + lasts, listed)
        return listed

    def forget_admins(self, group: Group) -> None:
        self._admins.pop(group.id, None)
