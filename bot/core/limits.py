"""Rate limits, and the bounded memory that they and other short-lived notes are kept in."""

import asyncio
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Recent(OrderedDict[K, V]):
    """A dict that drops whatever was set longest ago once it is full."""

    def __init__(self, size: int = 10_000) -> None:
        super().__init__()
        self._size = size

    def __setitem__(self, key: K, value: V) -> None:
        super().__setitem__(key, value)
        self.move_to_end(key)
        if len(self) > self._size:
            self.popitem(last=False)


class Window:
    """For each key, at most `most` things in any `seconds`."""

    def __init__(self, most: int, seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._most, self._seconds, self._clock = most, seconds, clock
        self._times: Recent[Hashable, deque[float]] = Recent()

    def wait(self, key: Hashable) -> float:
        """The seconds until there is room for one more."""
        times = self._times.get(key, ())
        return (
            max(0.0, times[0] + self._seconds - self._clock()) if times and len(times) == self._most else 0.0
        )

    def note(self, key: Hashable) -> None:
        times = self._times[key] = self._times.get(key) or deque(maxlen=self._most)
        times.append(self._clock())

    def admit(self, key: Hashable) -> bool:
        """Notes one more, if there is room."""
        if admitted := not self.wait(key):
            self.note(key)
        return admitted


class Pacer:
    """Keeps sending under Telegram's flood limits, which are the tighter ones. Deletions never come here."""

    def __init__(self) -> None:
        self._shared = Window(18, 60)
        self._private = Window(15, 15)
        self._overall = Window(25, 1)
        self._queue = asyncio.Lock()

    def note(self, chat: int) -> None:
        """Counts an answer, which goes at once."""
        self._shared.note(chat)
        self._overall.note(None)

    async def turn(self, chat: int, private: bool) -> None:
        await self._enter(self._private if private else self._shared, chat)
        async with self._queue:
            await self._enter(self._overall, None)

    @staticmethod
    async def _enter(window: Window, key: Hashable) -> None:
        while True:
            if window.admit(key):
                return
            await asyncio.sleep(window.wait(key))
