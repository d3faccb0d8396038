"""From messages to what the classifier and a group's lists find in them."""

import asyncio
import logging
import time
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

from amhate.batching import Batcher
from amhate.errors import AmhateError
from amhate.text.phrases import PhraseList
from amhate.verdict import UNKNOWN_LANGUAGE, Verdict
from bot.core import metrics, questions
from bot.core.events import Message
from bot.core.policy import Reading
from bot.core.settings import Settings

log = logging.getLogger(__name__)

NOTHING = Verdict.unjudged(UNKNOWN_LANGUAGE)
_MAX_PARTS = 30
_MAX_PAUSE = 5.0
# Hostile, since a harmless text would not reach every stage of the classifier.
_PROBE = "እነዚህ ጠላቶች ናቸው፤ ሁሉም ከሀገር መጥፋት አለባቸው"


@lru_cache(maxsize=4096)
def _phrases(entries: tuple[str, ...]) -> PhraseList:
    return PhraseList(entries)


def without_allowed(text: str, settings: Settings) -> str:
    if settings.allow and (allowed := _phrases(settings.allow)).find(text):
        return allowed.without(text)
    return text


def watched(texts: Sequence[str], settings: Settings) -> tuple[str, ...]:
    """The watch list's entries that the first text holds."""
    return tuple(_phrases(settings.watch).find(texts[0])) if settings.watch and texts else ()


class Reader:
    """Waits out a classifier that is down, and steps round a text that breaks it."""

    def __init__(self, batcher: Batcher) -> None:
        self._batcher = batcher
        self.outage: str | None = None

    async def read(self, messages: Sequence[tuple[Message, Settings]]) -> list[Reading]:
        plans = [self._texts(message, settings) for message, settings in messages]
        verdicts = iter(await self.classify([text for own, quoted in plans for text in own + quoted]))
        return [
            Reading(
                tuple(islice(verdicts, len(own))) or (NOTHING,),
                next(verdicts) if quoted else None,
                watched(own, settings),
                bool(watched(quoted, settings)),
                questions.is_question(message),
            )
            for (own, quoted), (message, settings) in zip(plans, messages, strict=True)
        ]

    @staticmethod
    def _texts(message: Message, settings: Settings) -> tuple[list[str], list[str]]:
        # Hate can lie across a poll's question and answer, or hide in one answer among harmless ones.
        own = list(filter(None, questions.texts(message)))
        if len(own) > 1:
            own = ["\n".join(own), *own[:_MAX_PARTS]]
        quoted = [without_allowed(message.quoted, settings)] if message.quoted else []
        return [without_allowed(text, settings) for text in own], quoted

    async def classify(self, texts: Sequence[str]) -> list[Verdict]:
        try:
            return await self._patiently(texts, OSError, AmhateError) if texts else []
        except Exception:
            if len(texts) > 1:
                half = len(texts) // 2
                return await self.classify(texts[:half]) + await self.classify(texts[half:])
        # The text is to blame only if it fails again straight after one that no cache has seen passes.
        await self._patiently([f"{_PROBE} {time.time_ns()}"], Exception)
        try:
            return await self._patiently(texts, OSError, AmhateError)
        except Exception:
            metrics.FAILURES.labels("text").inc()
            log.exception("A text broke the classifier, and is left unjudged.")
            return [NOTHING]

    async def _patiently(self, texts: Sequence[str], *outages: type[Exception]) -> list[Verdict]:
        pause = 0.1
        while True:
            try:
                verdicts = await self._batcher.classify(texts)
            except outages as error:
                self.outage = str(error) if isinstance(error, AmhateError) else type(error).__name__
                metrics.FAILURES.labels("classifier").inc()
                log.error("The classifier can't be used (%s). Trying again.", self.outage)
                await asyncio.sleep(pause := min(2 * pause, _MAX_PAUSE))
            else:
                self.outage = None
                return verdicts
