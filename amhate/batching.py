"""One classifier shared by many coroutines, off the event loop."""

import asyncio
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, Protocol

from amhate.operating import OperatingPoints
from amhate.verdict import Verdict

# Bounds how long a late arrival waits behind the batch that is running.
BATCH_CHARACTERS = 32_000


class Judge(Protocol):
    """A classifier, in this process or behind HTTP."""

    @property
    def operating_points(self) -> OperatingPoints: ...

    def classify(self, texts: Sequence[str]) -> list[Verdict]: ...

    def explain(self, text: str) -> list[str]: ...


class _Request(NamedTuple):
    texts: Sequence[str]
    answer: asyncio.Future[list[Verdict]]


class Batcher:
    """Classifies whatever is waiting as one batch, and adds no delay when idle."""

    def __init__(self, classifier: Judge) -> None:
        self.classifier = classifier
        self.waiting = 0
        """Texts asked for and not yet answered."""
        self._requests: deque[_Request] = deque()
        self._thread = ThreadPoolExecutor(1, "classifier")
        self._worker: asyncio.Task[None] | None = None

    async def classify(self, texts: Sequence[str]) -> list[Verdict]:
        """One verdict per text, in order."""
        request = _Request(texts, asyncio.get_running_loop().create_future())
        self._requests.append(request)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._drain())
        self.waiting += len(texts)
        try:
            return await request.answer
        finally:
            self.waiting -= len(texts)

    async def explain(self, text: str) -> list[str]:
        """The words that weighed most in a text's hate score."""
        return await asyncio.wrap_future(self._thread.submit(self.classifier.explain, text))

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    async def _drain(self) -> None:
        while batch := self._take():
            await self._answer(batch)

    async def _answer(self, batch: list[_Request]) -> None:
        texts = [text for request in batch for text in request.texts]
        try:
            verdicts = iter(await asyncio.wrap_future(self._thread.submit(self.classifier.classify, texts)))
        except Exception as error:
            for request in batch:
                # A text that breaks the classifier must not take its batch mates with it. An outage hits all alike.
                if len(batch) > 1 and not isinstance(error, OSError):
                    await self._answer([request])
                elif not request.answer.done():
                    request.answer.set_exception(error)
            return
        for request in batch:
            share = [next(verdicts) for _ in request.texts]
            if not request.answer.done():
                request.answer.set_result(share)

    def _take(self) -> list[_Request]:
        batch, size = [], 0
        while self._requests and size < BATCH_CHARACTERS:
            request = self._requests.popleft()
            if not request.answer.cancelled():
                batch.append(request)
                size += sum(map(len, request.texts))
        return batch
