"""Retention and /forget. Large jobs go in small transactions, so that moderation never waits for them."""

from collections.abc import Callable

from sqlalchemy import ColumnElement, Connection, Executable, Select, delete, func, select, update

from bot.store import cases, jobs, tables
from bot.store.cases import Case, Evidence
from bot.store.database import Store
from bot.store.groups import Group
from bot.store.opening import BUSY_SECONDS

DAY = 86_400
LEFT_GROUP_DAYS = 30
AUDIT_DAYS = 365
_ALBUM_DAYS = 2
_CHUNK = 200
_c = tables.cases.c


async def _ids(store: Store, query: Select[int]) -> list[list[int]]:
    ids = await store.read(lambda db: list(db.scalars(query)))
    return [ids[start : start + _CHUNK] for start in range(0, len(ids), _CHUNK)]


async def _rewrite(
    store: Store, edit: Callable[[Case], None], now: float, *which: ColumnElement[bool]
) -> None:
    """Edits cases, and has their cards in the admins' chats follow."""

    def write(db: Connection, ids: list[int]) -> None:
        found = cases.by_ids(db, store.vault, ids).values()
        for case in found:
            edit(case)
            cases.save(db, store.vault, case)
        jobs.refresh_cards(db, found, now)

    for ids in await _ids(store, select(_c.id).where(*which)):
        await store.write(write, ids)


def _binds_sender(case: Case, now: float) -> bool:
    return (case.strike_until or 0) > now or case.muted(now)


async def expire(store: Store, group: Group, now: float) -> None:
    """Erases the text and names that have outlived the group's retention. The figures remain."""

    def erase(case: Case) -> None:
        case.evidence = None
        case.status = "expired" if case.status in {"open", "handled"} else case.status
        case.sender_id = case.sender_id if _binds_sender(case, now) else None

    old = _c.created_at < now - DAY * group.settings.retention_days
    bound = (func.coalesce(_c.strike_until, 0) > now) | (func.coalesce(_c.muted_until, 0) > now)
    unfinished = _c.sealed.is_not(None) | (_c.status == "open") | ~bound
    await _rewrite(store, erase, now, _c.group_id == group.id, _c.sender_id.is_not(None), old, unfinished)


async def forget(store: Store, platform: str, user: int, now: float) -> None:
    """Erases a person's text and name in every group, as a sender and as the admin who decided."""

    def as_sender(case: Case) -> None:
        link, is_open = case.evidence.link if case.evidence else None, case.status == "open"
        case.evidence = Evidence(text="", name="", link=link, marks=[], forgotten=True) if is_open else None
        # The id stays as long as admins may need to act on it, or undo what they did.
        if not (is_open or case.banned or _binds_sender(case, now)):
            case.sender_id = None

    def as_admin(case: Case) -> None:
        if case.evidence:
            case.evidence.decider = ""

    here = _c.group_id.in_(select(tables.groups.c.id).filter_by(platform=platform))
    # A digest that hasn't gone out yet may name them. It is made again when it can be sent.
    outbox, theirs = tables.outbox.c, select(_c.group_id).where(_c.sender_id == user, here)
    undelivered = (
        outbox.kind == "post",
        outbox.details["period"].as_string().is_not(None),
        outbox.group_id.in_(theirs),
    )
    await store.write(_run, update(tables.outbox).where(*undelivered).values(sealed=None))
    await _rewrite(store, as_sender, now, _c.sender_id == user, here)
    await _rewrite(store, as_admin, now, _c.decided_by == user, _c.sealed.is_not(None), here)


async def purge(store: Store, now: float) -> list[int]:
    """Deletes groups that the bot left long ago, and old bookkeeping. Gives the ids of those groups."""
    groups = tables.groups
    long_left = groups.c.left_at < now - DAY * LEFT_GROUP_DAYS
    gone = await store.read(lambda db: list(db.scalars(select(groups.c.id).where(long_left))))
    for group_id in gone:
        for ids in await _ids(store, select(_c.id).filter_by(group_id=group_id)):
            await store.write(_run, delete(tables.cases).where(_c.id.in_(ids)))
        await store.write(_run, delete(groups).where(groups.c.id == group_id, long_left))
    for table, days in ((tables.album_items, _ALBUM_DAYS), (tables.audit, AUDIT_DAYS)):
        await store.write(_run, delete(table).where(table.c.at < now - DAY * days))
    await store.write(_run, delete(tables.offers).where(tables.offers.c.until < now))
    return gone


def _run(db: Connection, statement: Executable) -> None:
    db.execute(statement)


def scrub(db: Connection) -> None:
    """Empties SQLite's write-ahead log, which still holds the pages that erasing replaced."""
    if db.dialect.name == "sqlite":
        # Short, since writers wait meanwhile. If a reader is in the way, the next round does it.
        db.exec_driver_sql("PRAGMA busy_timeout = 20")
        db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        db.exec_driver_sql(f"PRAGMA busy_timeout = {1000 * BUSY_SECONDS}")
