"""How a case is opened and acted on. Everything here runs inside a transaction."""

from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection

from amhate.text.normalise import normalise
from bot.core.events import Message
from bot.core.policy import Decision, severity
from bot.store import cases, jobs
from bot.store.cases import Case, Evidence
from bot.store.erasing import DAY
from bot.store.groups import Group
from bot.store.vault import Vault

STALE_SECONDS = 15 * 60
"""A message older than this is still removed, but a notice or a mute would come out of the blue."""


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
        text = normalise(f"{message.text}\n{message.quoted}").strip()
        return self.vault.fingerprint(self.group.id, text) if text else None

    def open(
        self, message: Message, decision: Decision, earlier: Case | None, marks: list[str] | None = None
    ) -> Case:
        """Opens a case for a message, or takes up its earlier one again, and queues what follows."""
        assert decision.action != "allow"
        text = message.quoted if decision.source == "quote" else message.text or message.quoted
        case = earlier or Case(
            group_id=self.group.id,
            chat_id=message.place.chat,
            topic_id=message.place.topic,
            message_id=message.id,
            album=message.album,
            sender_id=message.sender.id,
            sender_kind=message.sender.kind,
            created_at=message.sent_at,
            day=self.group.day(message.sent_at),
            category=decision.verdict.category,
            score=decision.verdict.hate,
            action=decision.action,
        )
        news = not earlier or earlier.status != "open" or severity(decision.action) > severity(earlier.action)
        if earlier:
            case = replace(case, decided_at=None, decided_by=None, revision=case.revision + 1, removal=None)
            case.sender_id, case.created_at, case.day = (
                message.sender.id,
                message.sent_at,
                self.group.day(message.sent_at),
            )
            case.category, case.score, case.action = (
                decision.verdict.category,
                decision.verdict.hate,
                decision.action,
            )
        case.source, case.fingerprint = decision.source, self.fingerprint(message)
        case.evidence = Evidence(text=text, name=message.sender.name, link=message.link, marks=marks)
        case.status = "handled" if decision.action == "delete" else "open"
        if decision.source == "report":
            case.reported_at = self.now
        if decision.strike:
            self.strike(case, message.sent_at)
        fresh = self.now - message.sent_at < STALE_SECONDS
        if decision.action != "flag":
            case.removal = "pending"
        if muting := decision.action == "escalate" and case.sender_kind == "member":
            case.mute, case.muted_until = ("pending", self.mute_end) if fresh else ("skipped", None)
        self.save(case)
        if decision.action != "flag":
            self.queue_removal(case, notify=fresh)
        if muting and fresh:
            self.queue("mute", case, user=case.sender_id)
        if news:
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

    def queue_removal(self, case: Case, notify: bool) -> None:
        self.queue("delete", case, chat=case.chat_id, ids=cases.message_ids(self.db, case), notify=notify)
