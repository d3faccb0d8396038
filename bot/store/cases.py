"""Cases: the messages that were flagged, removed or reported."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field, fields
from datetime import date
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Row, Select, bindparam, delete, func, insert, select, update

from amhate.verdict import Category
from bot.core.events import SenderKind
from bot.core.settings import Step
from bot.store.sql import insert_new
from bot.store.tables import album_items, cases, cleared
from bot.store.vault import Vault

Source = Literal["model", "quote", "watch", "report", "question"]
Status = Literal[
    "open",  # needs a person: still up, escalated or appealed
    "handled",  # the bot removed it, and nobody has to look
    "confirmed",  # an admin agreed
    "overturned",  # an admin said that it is not hate
    "expired",  # its text was erased before anyone decided
]
Progress = Literal[
    "pending",
    "done",
    "failed",
    "skipped",
    "undoing",
    "undone",
    "kept",  # undone for this case, but another case still holds the sender
]


@dataclass(slots=True, kw_only=True)
class Evidence:
    """What a case keeps encrypted, until retention or /forget erases it."""

    text: str = field(repr=False)
    name: str = field(repr=False)
    link: str | None = None
    marks: list[str] | None = field(default=None, repr=False)
    """The words that weighed most, once a card has needed them."""
    decider: str = field(default="", repr=False)
    forgotten: bool = False
    """The sender had their text and name erased. The link stays while the case is open."""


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
    """Erased with the evidence, or when the strike ends if that is later. 0 if the case is in nobody's name."""
    sender_kind: SenderKind = "member"
    created_at: float
    """When the message was sent, or reported if a report opened the case."""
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
    revision: int = 0
    """Rises with each decision and each change of text. Buttons carry it, so that a late press is noticed."""
    fingerprint: bytes | None = None
    evidence: Evidence | None = None

    @property
    def removed(self) -> bool:
        return self.removal in {"pending", "done"}

    @property
    def banned(self) -> bool:
        return self.ban in {"pending", "done"}

    def muted(self, now: float) -> bool:
        return self.mute in {"pending", "done"} and (self.muted_until or 0) > now


_COLUMNS = tuple(each.name for each in fields(Case) if each.name not in {"id", "evidence"})
_c = cases.c
# Whatever the model did not raise as someone's own words is hate only once an admin has said so.
IS_HATE = (_c.status == "confirmed") | ((_c.source == "model") & (_c.status != "overturned"))
_IN_GROUP = _c.group_id == bindparam("group")
_BY_MESSAGE = select(cases).where(
    _IN_GROUP, _c.chat_id == bindparam("chat"), _c.message_id == bindparam("id")
)
_BY_ALBUM = select(cases).where(_IN_GROUP, _c.album == bindparam("album"))
_BY_IDS = select(cases).where(_c.id.in_(bindparam("ids", expanding=True)))
_LIVE = select(_c.id).where(
    _IN_GROUP, _c.sender_id == bindparam("sender"), _c.strike_until > bindparam("now")
)
# Counting stops far above any limit, so that one sender's thousandth message costs no more than their first.
_STRIKES = select(func.count()).select_from(_LIVE.limit(99).subquery())
_CLEARED = select(cleared.c.group_id).where(
    cleared.c.group_id == bindparam("group"), cleared.c.fingerprint == bindparam("fingerprint")
)
_INSERT = insert(cases).returning(_c.id)
_UPDATE = update(cases).where(_c.id == bindparam("case"))


def from_row(row: Row[Any], vault: Vault) -> Case:
    values = row._asdict()
    sealed = values.pop("sealed")
    return Case(**values, evidence=Evidence(**vault.open(sealed)) if sealed else None)


def fetch(db: Connection, vault: Vault, query: Select[Any], **values: object) -> list[Case]:
    """The cases that a query finds. Inside a write, they stay locked until it ends."""
    if db.info.get("lock_rows"):
        query = query.with_for_update()
    return [from_row(row, vault) for row in db.execute(query, values)]


def by_ids(db: Connection, vault: Vault, ids: Collection[int]) -> dict[int, Case]:
    return {case.id: case for case in fetch(db, vault, _BY_IDS, ids=list(ids))} if ids else {}


def get(db: Connection, vault: Vault, case_id: int) -> Case | None:
    return by_ids(db, vault, [case_id]).get(case_id)


def of_message(
    db: Connection, vault: Vault, group_id: int, chat_id: int, message_id: int, album: str | None
) -> Case | None:
    """The case of a message, or of its album."""
    found = fetch(db, vault, _BY_ALBUM, group=group_id, album=album) if album else []
    return next(
        iter(found or fetch(db, vault, _BY_MESSAGE, group=group_id, chat=chat_id, id=message_id)), None
    )


def newest(db: Connection, vault: Vault, limit: int, *conditions: ColumnElement[bool]) -> list[Case]:
    return fetch(db, vault, select(cases).where(*conditions).order_by(_c.id.desc()).limit(limit))


def save(db: Connection, vault: Vault, case: Case) -> None:
    """Writes a case whole, and numbers it if it is new."""
    values = {name: getattr(case, name) for name in _COLUMNS}
    values["sealed"] = vault.seal(asdict(case.evidence)) if case.evidence else None
    if case.id:
        db.execute(_UPDATE, {"case": case.id, **values})
    else:
        case.id = db.execute(_INSERT, values).scalar_one()


def strikes(db: Connection, group_id: int, sender_id: int | None, now: float) -> int:
    return db.execute(_STRIKES, {"group": group_id, "sender": sender_id, "now": now}).scalar_one()


def count_open(db: Connection, group_id: int) -> int:
    return db.execute(select(func.count()).where(_c.group_id == group_id, _c.status == "open")).scalar_one()


def restraints(db: Connection, group_id: int, sender_id: int | None) -> tuple[float, bool]:
    """Over all of a sender's cases: when their mute ends, and whether they are banned."""
    held = ["pending", "done"]
    query = select(
        func.max(_c.muted_until).filter(_c.mute.in_(held)), func.count().filter(_c.ban.in_(held))
    ).where(_c.sender_id == sender_id, _c.group_id == group_id)
    until, bans = db.execute(query).one()
    return until or 0.0, bans > 0


def is_cleared(db: Connection, group_id: int, fingerprint: bytes | None) -> bool:
    return db.execute(_CLEARED, {"group": group_id, "fingerprint": fingerprint}).first() is not None


def set_cleared(db: Connection, case: Case, is_cleared: bool) -> None:
    """Remembers or forgets that the case's text is not hate."""
    if case.fingerprint and is_cleared:
        insert_new(db, cleared, {"group_id": case.group_id, "fingerprint": case.fingerprint})
    elif case.fingerprint:
        db.execute(delete(cleared).filter_by(group_id=case.group_id, fingerprint=case.fingerprint))


def message_ids(db: Connection, case: Case) -> list[int]:
    """The case's message, and the rest of its album."""
    if not case.album:
        return [case.message_id]
    query = select(album_items.c.message_id).filter_by(group_id=case.group_id, album=case.album)
    return sorted({case.message_id, *db.scalars(query)})
