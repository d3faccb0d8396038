"""The outbox's rows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import Connection, bindparam, delete, exists, func, insert, or_, select, update

from bot.store import cases
from bot.store.cases import Case
from bot.store.tables import cards, groups, outbox
from bot.store.vault import Vault

Kind = Literal[
    "delete",
    "tidy",  # takes down one of the bot's own notices
    "mute",
    "unmute",
    "ban",
    "unban",
    "card",
    "refresh",  # brings a case's cards up to date
    "post",  # a ready-made message for the admins
    "notice",  # tells a sender why their message went
    "answer",  # tells a sender how their appeal ended
    "repost",
    "greet",
]


@dataclass(slots=True)
class Job:
    id: int
    group_id: int
    case_id: int | None
    kind: Kind
    details: dict[str, Any]
    sealed: bytes | None
    created_at: float
    due_at: float
    attempts: int
    case: Case | None = None


_c = outbox.c
_action = outbox.alias("action")
# Cards and notices wait for the first try at their case's actions, so that they can say how those went.
_WAITING = or_(_c.kind == "card", _c.kind == "notice") & exists().where(
    _action.c.case_id == _c.case_id,
    or_(_action.c.kind == "delete", _action.c.kind == "mute"),
    _action.c.attempts == 0,
)
_DUE = (
    select(outbox)
    .where(_c.group_id == bindparam("group"), _c.kind.in_(bindparam("kinds", expanding=True)))
    .where(_c.due_at <= bindparam("now"), ~_WAITING)
    .order_by(_c.id)
    .limit(bindparam("most"))
)
_INSERT = insert(outbox)
_DELETE = delete(outbox).where(_c.id.in_(bindparam("ids", expanding=True)))
_CARDED = select(cards.c.case_id).where(cards.c.case_id.in_(bindparam("ids", expanding=True))).distinct()


def wake(db: Connection, group_id: int, kind: Kind) -> None:
    """Has the outbox look at these jobs once the transaction commits."""
    db.info.get("jobs", set()).add((group_id, kind))


def wake_followers(db: Connection, group_id: int) -> None:
    """Wakes the jobs that wait for the first try at an action."""
    wake(db, group_id, "card")
    wake(db, group_id, "notice")


def add(
    db: Connection,
    group_id: int,
    kind: Kind,
    now: float,
    case_id: int | None = None,
    *,
    delay: float = 0,
    sealed: bytes | None = None,
    **details: object,
) -> None:
    row = {"group_id": group_id, "case_id": case_id, "kind": kind, "details": details, "sealed": sealed}
    db.execute(_INSERT, {**row, "created_at": now, "due_at": now + delay, "attempts": 0})
    if not delay:
        wake(db, group_id, kind)


def refresh_cards(db: Connection, changed: Collection[Case], now: float) -> None:
    """Queues an update for each of these cases that has cards."""
    owners = {case.id: case.group_id for case in changed}
    for case_id in db.scalars(_CARDED, {"ids": list(owners)}).all() if owners else ():
        add(db, owners[case_id], "refresh", now, case_id)


def due(
    db: Connection, vault: Vault, group_id: int, kinds: Sequence[Kind], now: float, most: int
) -> list[Job]:
    """The oldest jobs that are ready, each with its case."""
    rows = db.execute(_DUE, {"group": group_id, "kinds": kinds, "now": now, "most": most})
    jobs = [Job(*row) for row in rows]
    found = cases.by_ids(db, vault, {job.case_id for job in jobs if job.case_id})
    for job in jobs:
        job.case = found.get(job.case_id or 0)
    return jobs


def survey(db: Connection, platform: str) -> list[tuple[int, Kind, int, float]]:
    """For each group and kind of job: how many there are, and when the first is due."""
    query = select(_c.group_id, _c.kind, func.count(), func.min(_c.due_at)).group_by(_c.group_id, _c.kind)
    return [(*row,) for row in db.execute(query.join(groups).where(groups.c.platform == platform))]


def remove(db: Connection, jobs: Collection[Job]) -> None:
    db.execute(_DELETE, {"ids": [job.id for job in jobs]})


def postpone(db: Connection, jobs: Collection[Job], until: float) -> None:
    """Counts a failed try, and keeps what each job has noted in its details."""
    for job in jobs:
        values = {"due_at": until, "attempts": job.attempts + 1, "details": job.details}
        db.execute(update(outbox).filter_by(id=job.id).values(values))
        if job.kind in {"delete", "mute"}:
            wake_followers(db, job.group_id)


def hurry(db: Connection, group_id: int, kind: Kind, now: float) -> None:
    db.execute(update(outbox).filter_by(group_id=group_id, kind=kind).values(due_at=now))
    wake(db, group_id, kind)
