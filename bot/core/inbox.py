"""Takes a platform's events in order, and says when they are safe to confirm."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import TypeVar

from sqlalchemy import select

from bot.core import metrics, moderator
from bot.core.call import Call
from bot.core.desk import Desk
from bot.core.events import Chat, Command, Cursor, Event, Message, Migrated, Press
from bot.core.membership import Membership
from bot.core.outbox import Outbox
from bot.core.policy import Decision
from bot.core.port import PlatformError
from bot.core.routing import Router
from bot.store import tables
from bot.store.groups import Group

log = logging.getLogger(__name__)
T = TypeVar("T")
R = TypeVar("R")

MAX_CALLS = 256
"""Commands and presses in hand at once. Past it, intake waits."""
_COMMIT_PATIENCE = 3
_RETRY_SECONDS = 1.0


class Inbox:
    def __init__(self, desk: Desk, allowed: Collection[int]) -> None:
        self.desk = desk
        self.outbox = Outbox(desk)
        self._in_hand: set[asyncio.Future[None]] = set()
        self._membership = Membership(desk, allowed)
        self._router = Router(desk.clock)
        self._slots = asyncio.Semaphore(MAX_CALLS)

    async def cursors(self) -> dict[str, int]:
        table = tables.cursors
        query = select(table.c.key, table.c.position).filter_by(platform=self.desk.port.name)
        return await self.desk.store.read(lambda db: {row.key: row.position for row in db.execute(query)})

    async def groups(self) -> list[Chat]:
        return [
            Chat(group.chat_id, group.title) for group in self.desk.core.groups.served(self.desk.port.name)
        ]

    async def handle(self, events: Sequence[Event]) -> None:
        self._in_hand.add(done := asyncio.get_running_loop().create_future())
        try:
            # First, so that the new id isn't greeted as a new group.
            await self._change([event for event in events if isinstance(event, Migrated)])
            for kind, run in groupby(events, _kind):
                await self._handle_run(kind, list(run))
        finally:
            self._in_hand.discard(done)
            done.set_result(None)

    async def drain(self) -> None:
        """Returns when no event is in hand, no answer is on its way and no job is due."""
        while True:
            while busy := self._in_hand | self.desk.tasks:
                await asyncio.wait(busy)
            await self.outbox.drain()
            if not self._in_hand and not self.desk.tasks:
                return

    async def _handle_run(self, kind: type, run: list[Event]) -> None:
        if kind is Message:
            await self.moderate([event for event in run if isinstance(event, Message)])
            return
        if kind is Command:
            await self._interact([event for event in run if isinstance(event, Command | Press)])
        else:
            await self._change(run)
        await self._save(_cursors(run))

    async def moderate(self, messages: Sequence[Message]) -> list[Decision]:
        """One decision for each message, in order, once they are committed."""
        try:
            return await _patiently(self._decide, messages)
        except Exception:
            if len(messages) > 1:
                half = len(messages) // 2
                return await self.moderate(messages[:half]) + await self.moderate(messages[half:])
            _skip("message")
            await self._save(_cursors(messages))
            return [moderator.UNREAD] * len(messages)

    async def _decide(self, messages: Sequence[Message]) -> list[Decision]:
        placed = [(message, await self._membership.group_of(message.group)) for message in messages]
        ours = [(message, group) for message, group in placed if group]
        decisions = iter(await moderator.moderate(self.desk, ours, _cursors(messages)))
        return [next(decisions) if group else moderator.UNREAD for _, group in placed]

    async def _change(self, changes: Sequence[Event]) -> None:
        for change in changes:
            try:
                await _patiently(self._membership.apply, change)
            except Exception:
                _skip("change")

    async def _save(self, cursors: list[Cursor]) -> None:
        if cursors:
            await self.desk.store.write(moderator.save_cursors, self.desk.port.name, cursors)

    async def _interact(self, events: list[Command | Press]) -> None:
        """Different people are answered side by side, and each one's requests in order."""
        by_sender: dict[int, list[Command | Press]] = {}
        for event in events:
            by_sender.setdefault(event.sender.id, []).append(event)
        await asyncio.gather(*map(self._answer_in_order, by_sender.values()))

    async def _answer_in_order(self, events: list[Command | Press]) -> None:
        for event in events:
            try:
                await self._answer(event)
            except Exception:
                _skip("command")

    async def _answer(self, event: Command | Press) -> None:
        known = self.desk.core.groups.by_chat(self.desk.port.name, event.group.id) if event.group else None
        if isinstance(event, Press) and known and known.left_at is not None:
            # The bot's buttons outlive its membership, and a press must not stop the group's data from expiring.
            return
        group = await self._membership.group_of(event.group) if event.group else None
        if event.group and not group:
            return
        if isinstance(event, Command) and event.message and group and await self._is_speech(event, group):
            await self.moderate([replace(event.message, cursor=None)])
        await self._slots.acquire()
        call = Call(self.desk, self.outbox, event)
        self.desk.spawn(self._router.answer(call)).add_done_callback(lambda _: self._slots.release())
        with suppress(TimeoutError):
            async with asyncio.timeout(_COMMIT_PATIENCE):
                await call.committed.wait()

    async def _is_speech(self, command: Command, group: Group) -> bool:
        """Whether to judge what follows a command, which the whole group can read like any message."""
        typed = command.message
        if not (command.args.strip() or (typed and (typed.quoted or typed.texts[1:]))):
            return False
        if command.name in {"watch", "allow"}:
            # An admin has to type a slur in order to list it.
            with suppress(PlatformError):
                return not (command.sender.admin or await self.desk.is_admin(group, command.sender.id))
        return True


async def _patiently(handle: Callable[[T], Awaitable[R]], work: T) -> R:
    """Waits out a machine that is short of memory or files, which is no fault of the event in hand."""
    while True:
        try:
            return await handle(work)
        except (OSError, MemoryError):
            metrics.FAILURES.labels("machine").inc()
            log.exception("The machine is short of something. Trying again.")
            await asyncio.sleep(_RETRY_SECONDS)


def _kind(event: Event) -> type:
    return (
        Message if isinstance(event, Message) else Command if isinstance(event, Command | Press) else object
    )


def _cursors(events: Sequence[Event]) -> list[Cursor]:
    return [event.cursor for event in events if event.cursor]


def _skip(stage: str) -> None:
    metrics.FAILURES.labels(stage).inc()
    log.exception("A %s broke its handler, and is skipped.", stage)
