"""Joining and leaving groups."""

import asyncio
import logging
from collections.abc import Collection

from sqlalchemy import Connection

from bot.core.desk import Desk
from bot.core.events import Added, AdminsChanged, Chat, Event, Migrated, Removed
from bot.core.i18n import spoken
from bot.core.limits import Window
from bot.store import groups, jobs
from bot.store.groups import Group

log = logging.getLogger(__name__)

_GREETING = "greeting"
# Long enough to hear that a new chat is a known group under a new id.
_MIGRATION_SECONDS = 1.0


class Membership:
    def __init__(self, desk: Desk, allowed: Collection[int]) -> None:
        self._desk, self._allowed = desk, frozenset(allowed)
        self._groups, self._platform = desk.core.groups, desk.port.name
        self._leaving = Window(1, 60, desk.clock)

    def _is_allowed(self, chat_id: int) -> bool:
        if not self._allowed or chat_id in self._allowed:
            return True
        known = self._groups.by_chat(self._platform, chat_id)
        return known is not None and not self._allowed.isdisjoint({known.chat_id, known.former_chat_id})

    async def group_of(self, chat: Chat, language: str | None = None) -> Group | None:
        """The group, joined if need be. None, and nothing stored, if the operator hasn't listed it."""
        if not self._is_allowed(chat.id):
            if self._leaving.admit(chat.id):
                self._desk.spawn(self._leave(chat.id))
            return None
        if group := self._groups.current(self._platform, chat):
            return group
        defaults = self._desk.core.defaults
        settings = defaults.model_copy(update={"language": spoken(language, defaults.language)})
        return await self._groups.join(self._platform, chat, settings)

    async def _leave(self, chat_id: int) -> None:
        await asyncio.sleep(_MIGRATION_SECONDS)
        if not self._is_allowed(chat_id):
            log.warning("Leaving %s chat %d, which is not in allowed_groups.", self._platform, chat_id)
            await self._desk.port.leave(chat_id)

    async def apply(self, event: Event) -> None:
        desk = self._desk
        if isinstance(event, Migrated):
            await self._groups.migrate(self._platform, event.old, event.new)
        elif isinstance(event, Added):
            if group := await self.group_of(event.group, event.by.language if event.by else None):
                namesakes = [
                    each for each in self._groups.served(self._platform) if each.title == group.title
                ]
                await desk.store.write(self._greet, group, event, _MIGRATION_SECONDS * (len(namesakes) > 1))
        elif isinstance(event, AdminsChanged | Removed) and (
            group := self._groups.by_chat(self._platform, event.group.id)
        ):
            desk.forget_admins(group)
            if isinstance(event, AdminsChanged):
                desk.spawn(desk.admins(group))
            elif group.chat_id == event.group.id and group.left_at is None:
                await self._depart(group)

    def _greet(self, db: Connection, group: Group, event: Added, delay: float) -> None:
        now = self._desk.clock()
        if first := groups.claim(db, group.id, _GREETING, now):
            groups.record(db, group.id, now, event.by.id if event.by else None, "added")
        if event.place:
            jobs.add(db, group.id, "greet", now, delay=delay, place=event.place, again=not first)

    async def _depart(self, group: Group) -> None:
        now = self._desk.clock()

        def edit(stored: Group) -> None:
            stored.left_at = now

        await self._desk.store.write(groups.unclaim, group.id, _GREETING, now)
        await self._groups.change(group, edit, None, "removed")
