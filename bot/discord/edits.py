"""Edits that the bot was down for, or had no room for, read again from the history."""

import asyncio
import logging
from typing import NamedTuple

from bot.core.port import PermanentError, TransientError
from bot.discord import Json, translate
from bot.discord.backlog import Backlog
from bot.discord.client import Client
from bot.discord.members import old_message
from bot.discord.rest import PAGE, back_off, page_of

log = logging.getLogger(__name__)

_DAY = 86_400
_INSTANT = 0.001


class _Stretch(NamedTuple):
    """Part of a channel, in which whatever was changed after `since` is to be judged."""

    guild: int
    first: int
    last: int
    since: float


class Edits:
    """Holds one stretch for each channel and day of writing, however many messages in it are edited."""

    def __init__(self, client: Client, backlog: Backlog) -> None:
        self._client, self._backlog = client, backlog
        self._stretches: dict[tuple[int, int], _Stretch] = {}
        self._filled = asyncio.Event()

    def look_back(self, guild: int, channel: int, cursor: int) -> None:
        """Checks the page that ends at a cursor. An edit older than the cursor was committed before it."""
        self._add(channel, _Stretch(guild, cursor, cursor, translate.made_at(cursor)))

    def put_off(self, guild: int, data: Json) -> None:
        if _was_edited(data):
            message, since = int(data["id"]), translate.changed_at(data) - _INSTANT
            self._add(int(data["channel_id"]), _Stretch(guild, message, message, since))

    async def read(self) -> None:
        """Takes a page from each stretch in turn, until cancelled."""
        failures = 0
        while await self._filled.wait():
            channel, _ = key = next(iter(self._stretches))
            stretch = self._stretches.pop(key)
            try:
                await self._read_page(channel, stretch)
                failures = 0
            except TransientError as error:
                self._add(channel, stretch)
                await asyncio.sleep(back_off(error, failures))
                failures += 1
            except PermanentError as error:
                log.info("Can't look for edits in channel %s: %s", channel, error)
            except Exception as error:
                log.error("Looking for edits in channel %s failed: %s", channel, type(error).__name__)
            if not self._stretches:
                self._filled.clear()

    def _add(self, channel: int, new: _Stretch) -> None:
        key = channel, int(translate.made_at(new.first) // _DAY)
        old = self._stretches.get(key, new)
        self._stretches[key] = _Stretch(
            new.guild, min(old.first, new.first), max(old.last, new.last), min(old.since, new.since)
        )
        self._filled.set()

    async def _read_page(self, channel: int, stretch: _Stretch) -> None:
        await self._backlog.room(stretch.guild)
        if not (guild := self._client.get_guild(stretch.guild)):
            return
        page = await page_of(self._client.http, channel, before=stretch.last + 1)
        members: dict[str, Json] = {}
        for data in page:
            changed = _was_edited(data) and translate.changed_at(data) > stretch.since
            if changed and (message := await old_message(self._client, guild, data, members, edited=True)):
                self._backlog.put(guild.id, message)
        if len(page) == PAGE and stretch.first < (oldest := int(page[0]["id"])) <= stretch.last:
            self._add(channel, stretch._replace(last=oldest - 1))


def _was_edited(data: Json) -> bool:
    """A program's deferred answer to a command gets its text by an edit that leaves no time."""
    return bool(data.get("edited_timestamp") or data.get("interaction_metadata"))
