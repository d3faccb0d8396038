"""The groups, kept in memory so that an ordinary message costs no query."""

from collections.abc import Callable, Iterable
from dataclasses import fields

from sqlalchemy import ColumnElement, Connection

from bot.core.events import Chat
from bot.core.port import Port
from bot.core.settings import Settings
from bot.store import groups, tables
from bot.store.database import Store
from bot.store.groups import Group


class Directory:
    """Holds one `Group` object for each group, and updates it in place after each commit."""

    def __init__(self, store: Store, clock: Callable[[], float]) -> None:
        self._store, self._clock = store, clock
        self._ports: dict[str, Port] = {}
        self._by_id: dict[int, Group] = {}
        self._by_chat: dict[tuple[str, int], Group] = {}

    async def load(self, port: Port) -> None:
        self._ports[port.name] = port
        await self._reload(port.name)

    def served(self, platform: str | None = None) -> list[Group]:
        """The groups that the bot is in, and that this process looks after."""
        return [
            group
            for group in self._by_id.values()
            if platform in {None, group.platform} and self.serves(group)
        ]

    def serves(self, group: Group) -> bool:
        return group.left_at is None and self._ports[group.platform].owns(group.chat_id)

    def by_id(self, group_id: int) -> Group | None:
        return self._by_id.get(group_id)

    def by_chat(self, platform: str, chat_id: int) -> Group | None:
        return self._by_chat.get((platform, chat_id))

    async def fetch(self, platform: str, group_id: int) -> Group | None:
        """A group of this platform, read afresh if another process looks after it."""
        group = self._by_id.get(group_id)
        if group is None or not self.serves(group):
            this = (tables.groups.c.id == group_id, tables.groups.c.platform == platform)
            found = await self._store.read(groups.load_all, self._store.vault, *this)
            group = self._keep(found[0]) if found else None
        return group if group and group.platform == platform else None

    def current(self, platform: str, chat: Chat) -> Group | None:
        """The group, unless it has to be joined first: it is new, renamed, or was left."""
        group = self._by_chat.get((platform, chat.id))
        return group if group and group.left_at is None and chat.title in {"", group.title} else None

    async def join(self, platform: str, chat: Chat, defaults: Settings) -> Group:
        vault = self._store.vault
        return self.current(platform, chat) or self._keep(
            await self._store.write(
                groups.join, vault, platform, chat.id, chat.title, defaults, self._clock()
            )
        )

    async def change(
        self, group: Group, edit: Callable[[Group], None], actor: int | None, what: str, detail: object = ""
    ) -> None:
        """Edits a group, with a line in the audit trail. If `edit` raises, nothing changes."""

        def write(db: Connection) -> Group:
            groups.record(db, group.id, self._clock(), actor, what, detail)
            return groups.change(db, self._store.vault, group.id, edit)

        self._keep(await self._store.write(write))

    async def migrate(self, platform: str, old: int, new: int) -> None:
        await self._store.write(groups.migrate, platform, old, new)
        twin, kept = self.by_chat(platform, new), self.by_chat(platform, old)
        if kept and twin and twin is not kept:
            self.drop([twin.id])
        touched = (tables.groups.c.chat_id == new) | (tables.groups.c.log_chat_id == new)
        await self._reload(platform, touched)

    def drop(self, group_ids: Iterable[int]) -> None:
        for group in filter(None, [self._by_id.pop(each, None) for each in group_ids]):
            for chat_id in filter(None, (group.chat_id, group.former_chat_id)):
                self._by_chat.pop((group.platform, chat_id), None)

    async def _reload(self, platform: str, *conditions: ColumnElement[bool]) -> None:
        ours = tables.groups.c.platform == platform
        for group in await self._store.read(groups.load_all, self._store.vault, ours, *conditions):
            self._keep(group)

    def _keep(self, fresh: Group) -> Group:
        group = self._by_id.setdefault(fresh.id, fresh)
        for field in fields(Group):
            setattr(group, field.name, getattr(fresh, field.name))
        self._by_chat[group.platform, group.chat_id] = group
        if group.former_chat_id:
            self._by_chat[group.platform, group.former_chat_id] = group
        return group
