"""Events that wait for the core, in order within a guild and in turns between guilds."""

import asyncio
from collections import deque
from collections.abc import Callable

from bot.core.events import Event
from bot.core.port import Inbox

CAPACITY = 20_000
RESERVE = 16
"""What each guild may have waiting even past CAPACITY, so that a raid elsewhere doesn't shut it out."""
BATCH = 256
# A raid fills only this much of a batch, which bounds how long another guild waits.
SHARE = 64


class Backlog:
    def __init__(self) -> None:
        self._size = 0
        """Events put and not yet committed."""
        self._queues: dict[int, deque[Event]] = {}
        self._filled = asyncio.Event()
        self._progress = asyncio.Condition()

    def is_full(self, guild: int) -> bool:
        return self._size >= CAPACITY and len(self._queues.get(guild, ())) >= RESERVE

    def put(self, guild: int, event: Event) -> None:
        self._queues.setdefault(guild, deque()).append(event)
        self._size += 1
        self._filled.set()

    async def room(self, guild: int) -> None:
        """Waits until old messages can be added without holding up the guild's new ones."""
        await self._until(lambda: self._size < CAPACITY and len(self._queues.get(guild, ())) < SHARE)

    async def emptied(self) -> None:
        await self._until(lambda: not self._size)

    async def feed(self, inbox: Inbox) -> None:
        """Hands over one batch at a time, so that a cursor is never committed ahead of an earlier message."""
        while await self._filled.wait():
            batch = self._take()
            await inbox.handle(batch)
            self._size -= len(batch)
            async with self._progress:
                self._progress.notify_all()

    def _take(self) -> list[Event]:
        batch: list[Event] = []
        for guild in list(self._queues)[:BATCH]:
            if len(batch) >= BATCH:
                break
            queue = self._queues.pop(guild)
            batch += [queue.popleft() for _ in range(min(len(queue), SHARE, BATCH - len(batch)))]
            if queue:
                self._queues[guild] = queue
        if not self._queues:
            self._filled.clear()
        return batch

    async def _until(self, condition: Callable[[], bool]) -> None:
        async with self._progress:
            await self._progress.wait_for(condition)
