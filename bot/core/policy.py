"""What to do about a message. Pure: it reads and changes nothing."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from amhate.operating import OperatingPoints
from amhate.verdict import Verdict
from bot.core.events import SenderKind
from bot.core.settings import Settings
from bot.store.cases import Source

Action = Literal["allow", "flag", "delete", "escalate"]
ACTIONS: tuple[Action, ...] = get_args(Action)
severity = ACTIONS.index


class Reading(NamedTuple):
    """What was found in a message."""

    own: tuple[Verdict, ...]
    """On the sender's whole text, then on each of its parts if it has several."""
    quoted: Verdict | None = None
    watched: tuple[str, ...] = ()
    quotes_watched: bool = False
    question: bool = False
    """Whether the sender is putting the text to the bot, as after /check."""


class Standing(NamedTuple):
    kind: SenderKind = "member"
    admin: bool = False
    strikes: int = 0
    """Those that had not expired when the message was sent."""

    @property
    def protected(self) -> bool:
        return self.admin or self.kind == "group"

    @property
    def punishable(self) -> bool:
        return not self.protected and self.kind != "relay"


@dataclass(frozen=True, slots=True)
class Decision:
    action: Action
    verdict: Verdict
    source: Source = "model"
    strike: bool = False


def _by_score(verdict: Verdict, settings: Settings, points: OperatingPoints) -> Action:
    if not verdict.judged:
        return "allow"
    hate, levels = verdict.hate, settings.levels(verdict.category, points)
    if hate >= levels.escalate:
        return "escalate"
    return "delete" if hate >= levels.delete else "flag" if hate >= levels.flag else "allow"


def decide(reading: Reading, settings: Settings, points: OperatingPoints, standing: Standing) -> Decision:
    scored = [(_by_score(verdict, settings, points), verdict) for verdict in reading.own]
    action, verdict = max(scored, key=lambda pair: (severity(pair[0]), pair[1].hate))
    if action == "allow":
        if reading.watched:
            return Decision("flag", verdict, "watch")
        if reading.quoted and (
            reading.quotes_watched or _by_score(reading.quoted, settings, points) != "allow"
        ):
            return Decision("flag", reading.quoted, "quote")
        return Decision("allow", verdict)
    source: Source = "question" if reading.question else "model"
    if action == "flag" or standing.protected or reading.question:
        return Decision("flag", verdict, source)
    if not standing.punishable:
        return Decision("delete", verdict)
    out_of_strikes = standing.strikes + 1 >= settings.strike_limit
    return Decision("escalate" if out_of_strikes else action, verdict, strike=True)
