"""Recording how an outbox job ended, and queueing what follows from that."""

from typing import Literal, NamedTuple

from sqlalchemy import Connection

from bot.core import parcels, words
from bot.core.i18n import translator
from bot.core.outgoing import bold, compose
from bot.core.port import Refusal, Right
from bot.store import cases, groups, jobs
from bot.store.cases import Case
from bot.store.groups import Group
from bot.store.jobs import Job, Kind
from bot.store.vault import Vault

_RETELL_SECONDS = 3600


class Ending(NamedTuple):
    outcome: Literal["done", "skipped", "failed"]
    reason: Refusal | None = None


DONE, SKIPPED = Ending("done"), Ending("skipped")


class Hold(Exception):
    """Raised by a handler that has seen to its jobs itself: no more of their kind for a while."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class _Effect(NamedTuple):
    field: str
    right: Right
    undoes: bool = False


_EFFECTS: dict[Kind, _Effect] = {
    "delete": _Effect("removal", Right.DELETE),
    "mute": _Effect("mute", Right.MUTE),
    "unmute": _Effect("mute", Right.MUTE, undoes=True),
    "ban": _Effect("ban", Right.BAN),
    "unban": _Effect("ban", Right.BAN, undoes=True),
    "repost": _Effect("repost", Right.NONE),
}


_AFTER_UNDOING = {"done": "undone", "skipped": "kept", "failed": "done"}


def settle(db: Connection, vault: Vault, group: Group, batch: list[Job], ending: Ending, now: float) -> None:
    jobs.remove(db, batch)
    if not (effect := _EFFECTS.get(batch[0].kind)):
        return
    found = cases.by_ids(db, vault, {job.case_id for job in batch if job.case_id})
    for job in batch:
        if (case := found.get(job.case_id or 0)) and _advance(case, job, effect, ending):
            cases.save(db, vault, case)
            if (
                case.removal == "done"
                and job.details.get("notify")
                and case.sender_kind in {"member", "channel"}
            ):
                # As old as the decision, so that it isn't sent if the deletion came late.
                jobs.add(db, group.id, "notice", job.created_at, case.id)
    jobs.refresh_cards(db, found.values(), now)
    jobs.wake_followers(db, group.id)
    if effect.right:
        # With nowhere else to say it, say it where the bot acted by itself. An admin who pressed sees the card.
        chat = next((case.chat_id for case in found.values() if not case.decided_at), None)
        _report_rights(db, vault, group, effect.right, ending, chat, now)


def _advance(case: Case, job: Job, effect: _Effect, ending: Ending) -> bool:
    """Moves a case on, unless an admin has changed their mind since the job was queued."""
    state = getattr(case, effect.field)
    if effect.undoes:
        if state != "undoing":
            return False
        setattr(case, effect.field, _AFTER_UNDOING[ending.outcome])
    elif state == "pending" or job.details.get("sent"):
        setattr(case, effect.field, ending.outcome)
    else:
        return False
    if job.kind == "delete" and ending.outcome == "failed" and case.status == "handled":
        case.status = "open"
    return True


def _report_rights(
    db: Connection, vault: Vault, group: Group, right: Right, ending: Ending, chat: int | None, now: float
) -> None:
    """Tells the admins once that a right is missing, and again only if it was granted and then lost."""
    key = f"lacks:{right.name}"
    if ending.outcome == "done":
        groups.unclaim(db, group.id, key, now - _RETELL_SECONDS)
    elif ending.reason == "rights" and groups.claim(db, group.id, key, now):
        t = translator(group.settings.language)
        message = compose(bold(f"⚠️ {words.title(group)}"), words.lacking(t, right))
        parcels.queue(db, vault, group, message, now, or_in=chat)
