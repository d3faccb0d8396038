"""Long polling that confirms an update only once its decision is committed.

The library's own polling confirms first, so a crash would lose whatever was waiting.
"""

import asyncio
import logging
import time
from contextlib import suppress

from telegram.error import Conflict, InvalidToken, TelegramError

from bot.core.port import Inbox
from bot.telegram.client import Client, TokenError, pause_after, sort
from bot.telegram.texts import Json
from bot.telegram.updates import Reader

log = logging.getLogger(__name__)

# After an idle week the ids start again at random, and an old offset could confirm unread updates.
OFFSET_LIFE_SECONDS = 24 * 60 * 60
# A server that doesn't hold a poll open would otherwise be asked in a busy loop.
SHORTEST_EMPTY_POLL_SECONDS = 0.05


class Poller:
    def __init__(self, client: Client) -> None:
        self._client = client
        self.connected = False

    async def run(self, reader: Reader, inbox: Inbox) -> None:
        committed = (await inbox.cursors()).get(reader.key)
        offset, expires = None, 0.0
        while True:
            asked = time.monotonic()
            updates = await self._fetch(offset if time.time() < expires else None)
            if not updates:
                await asyncio.sleep(asked + SHORTEST_EMPTY_POLL_SECONDS - time.monotonic())
                continue
            # The first batch may begin with what the last run committed and didn't live to confirm.
            positions = [reader.cursor(update).position for update in updates] if offset is None else []
            done = positions.index(committed) + 1 if committed in positions else 0
            if events := reader.events(updates[done:]):
                await inbox.handle(events)
            offset, expires = updates[-1]["update_id"] + 1, time.time() + OFFSET_LIFE_SECONDS

    async def _fetch(self, offset: int | None) -> list[Json]:
        failures = 0
        while True:
            try:
                # A quiet poll takes long to answer, so a new one counts as working until it fails.
                self.connected = failures == 0
                return await self._client.raw_updates(offset)
            except TelegramError as error:
                self.connected = False
                if isinstance(error, InvalidToken) and not error.__cause__:
                    raise TokenError from None
                await self._report(error)
                await asyncio.sleep(pause_after(sort(error), failures))
                failures += 1

    async def _report(self, error: TelegramError) -> None:
        if not isinstance(error, Conflict):
            log.warning("Can't get Telegram's updates, and will try again: %s", sort(error))
        elif "webhook" in error.message.lower():
            log.warning("Removing the bot's Telegram webhook in order to poll")
            with suppress(TelegramError):
                await self._client.delete_webhook()
        else:
            log.error("Another process is polling Telegram with this token. Stop one of the two.")
