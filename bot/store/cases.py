"""Cases: the messages that were flagged, removed or reported."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from amhate.verdict import Category
from bot.core.events import SenderKind
from bot.core.settings import Step

Source = Literal["model", "quote", "watch", "report"]
Status = Literal[
    "open",  # needs a person: still up, escalated or appealed
    "handled",  # the bot removed it, and nobody has to look
    "confirmed",  # an admin agreed
    "overturned",  # an admin said that it is not hate
    "expired",  # its text was erased before anyone decided
]
Progress = Literal["pending", "done", "failed", "skipped", "undoing", "undone"]


@dataclass(slots=True, kw_only=True)
class Evidence:
    """What a case keeps encrypted, until retention or /forget erases it."""

    text: str = field(repr=False)
    name: str = field(repr=False)
    link: str | None = None
    marks: list[str] | None = field(default=None, repr=False)
    """The words that weighed most, once a card has needed them."""
    decider: str = field(default="", repr=False)


@dataclass(slots=True, kw_only=True)
class Case:
    """A row of `cases`."""

    id: int = 0
    group_id: int
    chat_id: int
    topic_id: int | None = None
    message_id: int
    album: str | None = None
    sender_id: int | None
    """Erased with the evidence, or when the strike ends if that is later."""
    sender_kind: SenderKind = "member"
    created_at: float
    """When the message was sent."""
    day: date
    """That moment's date in the group's time zone, as in `counts`."""
    source: Source = "model"
    category: Category
    score: float
    action: Step
    """What the policy decided. The fields below say what came of it, and what admins added."""
    status: Status = "open"
    removal: Progress | None = None
    mute: Progress | None = None
    ban: Progress | None = None
    repost: Progress | None = None
    muted_until: float | None = None
    strike_until: float | None = None
    """A strike is a column of its case, so that one message can never give two."""
    reported_at: float | None = None
    appealed_at: float | None = None
    decided_at: float | None = None
    decided_by: int | None = None
    fingerprint: bytes | None = None
    evidence: Evidence | None = None
