"""The bounded queue in front of the batcher."""

import logging
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from amhate.batching import BATCH_CHARACTERS, Batcher
from amhate.service.metrics import Metrics
from amhate.service.protocol import CLASSIFIER_FAILED, MAX_CHARACTERS, MAX_TEXTS, runs
from amhate.service.refusals import Refusal
from amhate.service.schemas import LIMITS
from amhate.verdict import Verdict

log = logging.getLogger(__name__)

QUEUE_CHARACTERS = 500_000
# Even an empty text takes time and memory.
_CHARACTERS_PER_TEXT = 20


class Intake:
    """Takes on what fits, and refuses the rest at once."""

    def __init__(self, batcher: Batcher, metrics: Metrics) -> None:
        self._batcher, self._metrics = batcher, metrics
        self._held = 0
        metrics.queue.set_function(lambda: self._held / QUEUE_CHARACTERS)

    async def classify(self, texts: Sequence[str]) -> list[Verdict]:
        verdicts = []
        with self._admitted(texts):
            # A large request takes turns with the others, so that one bot's backlog doesn't stall the rest.
            for run in runs(texts, BATCH_CHARACTERS):
                verdicts += await self._batcher.classify(run)
        for verdict in verdicts:
            self._metrics.texts.labels(verdict.label).inc()
        return verdicts

    async def explain(self, text: str) -> list[str]:
        with self._admitted([text]):
            return await self._batcher.explain(text)

    @contextmanager
    def _admitted(self, texts: Sequence[str]) -> Iterator[None]:
        if len(texts) > MAX_TEXTS or (characters := sum(map(len, texts))) > MAX_CHARACTERS:
            raise Refusal(413, "too_large", f"The request is too large. {LIMITS}")
        room = characters + _CHARACTERS_PER_TEXT * len(texts)
        if self._held + room > QUEUE_CHARACTERS:
            raise Refusal(429, "queue_full", "The service is busy. Try again shortly.", {"Retry-After": "1"})
        self._held += room
        try:
            yield
        except Exception as error:
            # Where it happened, but not its message, which may quote the text.
            where = "".join(traceback.format_tb(error.__traceback__))
            log.error("The classifier failed with %s at:\n%s", type(error).__name__, where)
            raise Refusal(500, CLASSIFIER_FAILED, "The classifier failed. See the service's log.") from None
        finally:
            self._held -= room
