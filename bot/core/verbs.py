"""What an admin can do to a case, and which right each takes."""

from typing import Literal, get_args

from sqlalchemy import select

from bot.core.casework import Casework
from bot.core.port import Right
from bot.store import cases, tables
from bot.store.cases import Case

Verb = Literal["delete", "clear", "keep", "mute", "unmute", "ban", "unban", "repost", "reopen"]
VERBS: tuple[Verb, ...] = get_args(Verb)


def possible(case: Case, now: float) -> list[Verb]:
    """The verbs that apply to a case as it stands."""
    standing, known = case.status != "overturned", case.sender_id is not None
    applies: dict[Verb, bool] = {
        "delete": standing and not case.removed,
        "clear": standing,
        "keep": case.status == "open" and case.removed,
        "mute": standing
        and known
        and case.sender_kind == "member"
        and not case.muted(now)
        and not case.banned,
        "unmute": known and case.muted(now) and not case.banned,
        "ban": standing and known and case.sender_kind in {"member", "channel"} and not case.banned,
        "unban": known and case.banned,
        "repost": not standing
        and case.removal == "done"
        and bool(case.evidence and case.evidence.text)
        and case.repost in {None, "failed", "skipped"},
        "reopen": not standing,
    }
    return [verb for verb in VERBS if applies[verb]]


def needs(verb: Verb, case: Case, now: float) -> Right:
    if verb in {"mute", "unmute"}:
        return Right.MUTE
    if verb in {"ban", "unban"}:
        return Right.BAN
    lifts = (Right.MUTE if case.muted(now) else Right.NONE) | (Right.BAN if case.banned else Right.NONE)
    return Right.DELETE | (lifts if verb == "clear" else Right.NONE)


def apply(work: Casework, case: Case, verb: Verb, rights: Right, punishable: bool) -> None:
    """Changes the case and queues the jobs. The caller saves it."""
    appealed = case.appealed_at is not None and case.status == "open"
    strikes = punishable and case.source != "quote"
    if verb in {"delete", "mute", "ban"} and not case.removed and Right.DELETE in rights:
        case.removal = "pending"
        work.queue_removal(case, notify=punishable and verb != "ban")
        if strikes and case.strike_until is None:
            work.strike(case, work.now)
    if verb == "mute":
        case.mute, case.muted_until = "pending", work.mute_end
        work.queue("mute", case, user=case.sender_id)
    if verb in {"unmute", "clear"} and case.muted(work.now):
        case.mute = "undoing"
        work.queue("unmute", case, user=case.sender_id)
    if verb == "ban" or (verb in {"unban", "clear"} and case.banned and case.sender_id):
        case.ban = "pending" if verb == "ban" else "undoing"
        work.queue(
            "ban" if verb == "ban" else "unban", case, user=case.sender_id, sender_kind=case.sender_kind
        )
    if verb in {"unmute", "unban"}:
        _lift_from_others(work, case, verb.removeprefix("un"))
    if verb == "repost":
        case.repost = "pending"
        work.queue("repost", case)
    if verb == "clear":
        case.status, case.strike_until = "overturned", None
        case.removal = "skipped" if case.removal == "pending" else case.removal
        cases.set_cleared(work.db, case, True)
    if verb == "reopen":
        case.status = "open"
        cases.set_cleared(work.db, case, False)
        if strikes and case.removed:
            work.strike(case, case.created_at)
    if verb in {"delete", "keep", "mute", "ban"}:
        case.status = "confirmed"
    if appealed and case.status != "open":
        work.queue("answer", case)


def _lift_from_others(work: Casework, case: Case, field: str) -> None:
    """Unmute and Unban are about the person, so the sender's other cases let go too."""
    c = tables.cases.c
    theirs = (c.group_id == case.group_id, c.sender_id == case.sender_id, c.id != case.id)
    query = select(tables.cases).where(*theirs, c[field].in_(["pending", "done"]))
    for other in cases.fetch(work.db, work.vault, query):
        if field == "ban" or other.muted(work.now):
            setattr(other, field, "undone")
            work.save(other)
