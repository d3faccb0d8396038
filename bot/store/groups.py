"""Groups, their settings and their admins."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, insert, or_, select, update

from bot.core.settings import Settings
from bot.store import tables
from bot.store.sql import insert_new, upsert
from bot.store.tables import admins, audit, groups, said
from bot.store.vault import Vault


@dataclass(slots=True, kw_only=True, eq=False)
class Group:
    """A row of `groups`. `id` is ours and never changes; `chat_id` is the platform's and can."""

    id: int
    platform: str
    chat_id: int
    former_chat_id: int | None
    title: str = field(repr=False)
    settings: Settings = field(repr=False)
    log_chat_id: int | None
    log_named_by: int | None
    joined_at: float
    left_at: float | None

    def day(self, moment: float) -> date:
        return datetime.fromtimestamp(moment, self.settings.zone).date()


def _from_row(row: Row[Any], vault: Vault) -> Group:
    values = row._asdict()
    opened = vault.open(values.pop("sealed"))
    return Group(**values, title=opened["title"], settings=Settings.model_validate(opened["settings"]))


def _seal(vault: Vault, title: str, settings: Settings) -> bytes:
    return vault.seal({"title": title, "settings": settings.model_dump(mode="json")})


def load_all(db: Connection, vault: Vault, *conditions: ColumnElement[bool]) -> list[Group]:
    return [
        _from_row(row, vault) for row in db.execute(select(groups).where(*conditions).order_by(groups.c.id))
    ]


def _named(platform: str, chat_id: int) -> ColumnElement[bool]:
    return (groups.c.platform == platform) & or_(
        groups.c.chat_id == chat_id, groups.c.former_chat_id == chat_id
    )


def join(
    db: Connection, vault: Vault, platform: str, chat_id: int, title: str, settings: Settings, now: float
) -> Group:
    """The group with this chat id, made with these settings if it is new."""
    if not (found := load_all(db, vault, _named(platform, chat_id))):
        row = {"platform": platform, "chat_id": chat_id, "joined_at": now}
        insert_new(db, groups, {**row, "sealed": _seal(vault, title, settings)})
        return load_all(db, vault, _named(platform, chat_id))[0]

    def refresh(group: Group) -> None:
        group.title, group.left_at = title or group.title, None

    return change(db, vault, found[0].id, refresh)


def change(db: Connection, vault: Vault, group_id: int, edit: Callable[[Group], None]) -> Group:
    """Applies `edit` to the group as it is stored now."""
    group = _from_row(db.execute(select(groups).filter_by(id=group_id).with_for_update()).one(), vault)
    edit(group)
    values = {name: getattr(group, name) for name in ("log_chat_id", "log_named_by", "left_at")}
    sealed = _seal(vault, group.title, group.settings)
    db.execute(update(groups).filter_by(id=group_id).values(sealed=sealed, **values))
    return group


def migrate(db: Connection, platform: str, old: int, new: int) -> None:
    """Gives a group its new chat id, and whatever was recorded under that id before the news came."""
    db.execute(update(groups).filter_by(platform=platform, log_chat_id=old).values(log_chat_id=new))
    kept, twin = (
        db.scalar(select(groups.c.id).filter_by(platform=platform, chat_id=each)) for each in (old, new)
    )
    if kept is None or old == new:
        return
    if twin is not None:
        db.execute(delete(tables.outbox).filter_by(group_id=twin, kind="greet"))
        for table in (tables.cases, tables.outbox, tables.album_items, audit):
            db.execute(update(table).filter_by(group_id=twin).values(group_id=kept))
        days = db.execute(select(tables.counts).filter_by(group_id=twin))
        upsert(db, tables.counts, [{**day._asdict(), "group_id": kept} for day in days], "add")
        db.execute(delete(groups).filter_by(id=twin))
    db.execute(update(groups).filter_by(id=kept).values(chat_id=new, former_chat_id=old, left_at=None))


def note_admins(db: Connection, group_id: int, users: Collection[int]) -> None:
    known = set(db.scalars(select(admins.c.user_id).filter_by(group_id=group_id)))
    for user in set(users) - known:
        insert_new(db, admins, {"group_id": group_id, "user_id": user, "gets_cards": False})


def drop_admin(db: Connection, group_id: int, user: int) -> None:
    db.execute(delete(admins).filter_by(group_id=group_id, user_id=user))


def admins_of(db: Connection, /, group_id: int, **only: bool) -> list[int]:
    return list(db.scalars(select(admins.c.user_id).filter_by(group_id=group_id, **only)))


def administered_by(db: Connection, user: int) -> list[int]:
    return list(db.scalars(select(admins.c.group_id).filter_by(user_id=user).order_by(admins.c.group_id)))


def set_gets_cards(db: Connection, group_id: int, user: int, gets_cards: bool) -> None:
    upsert(db, admins, [{"group_id": group_id, "user_id": user, "gets_cards": gets_cards}])


def claim(db: Connection, group_id: int, key: str, now: float) -> bool:
    """Whether this is the first time that `key` is said to the group."""
    return insert_new(db, said, {"group_id": group_id, "key": key, "at": now})


def unclaim(db: Connection, group_id: int, key: str, before: float) -> None:
    """Lets `key` be said again, if it was last said before this time."""
    db.execute(delete(said).filter_by(group_id=group_id, key=key).where(said.c.at <= before))


def has_said(db: Connection, group_id: int, key: str) -> bool:
    return db.scalar(select(said.c.at).filter_by(group_id=group_id, key=key)) is not None


def record(
    db: Connection, group_id: int, now: float, actor: int | None, what: str, detail: object = ""
) -> None:
    """Adds a line to the audit trail."""
    db.execute(
        insert(audit),
        {"group_id": group_id, "at": now, "actor_id": actor, "what": what, "detail": str(detail)},
    )
