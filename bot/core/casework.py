"""How a case is opened and acted on. Everything here runs inside a transaction."""

from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection

from amhate.text.normalise import normalise
from bot.core import questions
from bot.core.events import Message, Sender
from bot.core.policy import Decision, severity
from bot.store import cases, jobs
from bot.store.cases import Case, Evidence
from bot.store.erasing import DAY
from bot.store.groups import Group
from bot.store.vault import Vault

STALE_SECONDS = 15 * 60
"""A message older than this is still removed, but a notice or a mute would come out of the blue."""
_OUTLASTS_AN_EDIT = ("id", "message_id", "mute", "muted_until", "ban", "strike_until", "reported_at")


def unproven(sender: Sender) -> int | None:
    """The sender's id, if they may yet prove to be an admin. The outbox asks, so that intake needn't wait."""
    return sender.id if sender.admin is None and sender.kind == "member" else None


@dataclass(frozen=True, slots=True)
class Casework:
    db: Connection
    vault: Vault
    group: Group
    now: float

    def find(self, message: Message) -> Case | None:
        return cases.of_message(
            self.db, self.vault, self.group.id, message.place.chat, message.id, message.album
        )

    def fingerprint(self, message: Message) -> bytes | None:
        text = normalise("\n".join((*questions.texts(message), message.quoted)))
        # Asking about a text isn't saying it: dismissing the question must not clear the text itself.
        asked = "\0" * questions.is_question(message)
        return self.vault.fingerprint(self.group.id, asked + text) if text else None

    def open(
        self, message: Message, decision: Decision, earlier: Case | None, marks: list[str] | None = None
    ) -> Case:
        """Opens a case for a message, or takes up its earlier one again, and queues what follows."""
        action, sender, source = decision.action, message.sender, decision.source
        assert action != "allow"
        text = message.quoted if decision.source == "quote" else message.text or message.quoted
        if earlier and earlier.sender_id and earlier.status != "overturned":
            # Editing a command in front of one's words doesn't take one's name off their case.
            source = earlier.source if source == "question" else source
        elif questions.is_question(message):
            sender = questions.NOBODY
        # Counted from the report, or retention could erase the case before an admin saw it.
        at = self.now if source == "report" else message.sent_at
        case = Case(
            group_id=self.group.id,
            chat_id=message.place.chat,
            topic_id=message.place.topic,
            message_id=message.id,
            album=message.album,
            sender_id=sender.id,
            sender_kind=sender.kind,
            created_at=at,
            day=self.group.day(at),
            source=source,
            category=decision.verdict.category,
            score=decision.verdict.hate,
            action=action,
            status="handled" if action == "delete" else "open",
            removal=None if action == "flag" else "pending",
            fingerprint=self.fingerprint(message),
            evidence=Evidence(text=text, name=sender.name, link=message.link, marks=marks),
        )
        if earlier:
            lasting = {name: getattr(earlier, name) for name in _OUTLASTS_AN_EDIT}
            case = replace(case, revision=earlier.revision + 1, **lasting)
        if decision.source == "report":
            case.reported_at = self.now
        if decision.strike:
            self.strike(case, message.sent_at)
        fresh = self.now - message.sent_at < STALE_SECONDS
        if muting := action == "escalate" and sender.kind == "member" and not case.muted(self.now):
            case.mute, case.muted_until = ("pending", self.mute_end) if fresh else ("skipped", None)
        self.save(case)
        if action != "flag":
            self.queue_removal(case, notify=fresh, unless_admin=unproven(message.sender))
        if muting and fresh:
            self.queue("mute", case, user=sender.id, unless_admin=unproven(sender))
        if not earlier or earlier.status != "open" or severity(action) > severity(earlier.action):
            self.queue("card", case)
        return case

    @property
    def mute_end(self) -> float:
        return self.now + 60 * self.group.settings.mute_minutes

    def strike(self, case: Case, start: float) -> None:
        case.strike_until = start + DAY * self.group.settings.strike_days

    def save(self, case: Case) -> None:
        """Writes a case, and has its cards follow."""
        if case.id:
            jobs.refresh_cards(self.db, [case], self.now)
        cases.save(self.db, self.vault, case)

    def queue(self, kind: jobs.Kind, case: Case, **details: Any) -> None:
        jobs.add(self.db, case.group_id, kind, self.now, case.id, **details)

    def queue_removal(self, case: Case, **details: Any) -> None:
        self.queue("delete", case, chat=case.chat_id, ids=cases.message_ids(self.db, case), **details)
