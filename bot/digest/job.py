"""What passes between the bot and the process that mines and draws for it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from bot.core.i18n import Language
from bot.digest.figures import Figures


@dataclass(frozen=True, slots=True, repr=False)
class Texts:
    now: list[str]
    senders: list[int | None]
    before: list[str]


class Job(NamedTuple):
    figures: Figures
    texts: Texts
    language: Language
    listed: tuple[str, ...]
    """The group's watch and allow lists, whose phrases are no news to its admins."""


class Phrase(NamedTuple):
    """A rising phrase, written as an entry for the watch list."""

    text: str
    cases: int
    senders: int
    before: int


@dataclass(frozen=True, slots=True, repr=False)
class Findings:
    phrases: list[Phrase] = field(default_factory=list)
    keywords: list[str] = field(default_factory=list)
    picture: bytes | None = None
