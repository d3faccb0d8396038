"""Logging in, setting the menus, and receiving."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Self

from telegram import (
    BotCommandScopeAllChatAdministrators,
    BotCommandScopeAllPrivateChats,
    BotCommandScopeDefault,
)
from telegram.error import EndPointNotFound, InvalidToken, TelegramError

from bot.config import TelegramConfig
from bot.core.events import Chat
from bot.core.i18n import LANGUAGES, translator
from bot.core.menu import COMMANDS
from bot.core.port import Adapter, Finding, Inbox, PlatformError, TransientError
from bot.telegram.client import Client, TokenError, calling, sort
from bot.telegram.doctor import examine
from bot.telegram.polling import Poller
from bot.telegram.port import TelegramPort
from bot.telegram.updates import Reader
from bot.telegram.webhook import Webhook

log = logging.getLogger(__name__)

# Each menu, and whether it lists the admins' commands.
MENUS = (
    (BotCommandScopeDefault(), False),
    (BotCommandScopeAllChatAdministrators(), True),
    (BotCommandScopeAllPrivateChats(), True),
)


class TelegramAdapter(TelegramPort):
    def __init__(self, config: TelegramConfig) -> None:
        if config.token is None:
            raise TokenError
        super().__init__(Client(config.token.get_secret_value(), config.api_url))
        self._config = config
        self._source = Webhook(self.client, config) if config.webhook_url else Poller(self.client)

    async def __aenter__(self) -> Self:
        try:
            await self.client.__aenter__()
        except (InvalidToken, EndPointNotFound):  # Telegram answers a malformed token with 404.
            raise TokenError from None
        except TelegramError as error:
            raise TransientError(f"can't reach Telegram: {sort(error)}") from None
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.client.shutdown()

    @property
    def connected(self) -> bool:
        return self._source.connected

    async def listen(self, inbox: Inbox) -> None:
        log.info("On Telegram as %s. Add it to a group: %s", self.client.name, self.invite_link)
        # Beside receiving, so that moderation never waits for the menus.
        menus = asyncio.create_task(self._set_menus())
        try:
            await self._source.run(Reader(self.client.id, self.client.username), inbox)
        finally:
            menus.cancel()
            await asyncio.wait([menus])

    async def doctor(self, groups: Sequence[Chat]) -> list[Finding]:
        return await examine(self.client, self._config.webhook_url, groups)

    async def _set_menus(self) -> None:
        try:
            for language in LANGUAGES:
                t = translator(language)
                for scope, for_admins in MENUS:
                    entries = [
                        each for each in COMMANDS.values() if each.listed and (for_admins or not each.admin)
                    ]
                    commands = [(entry.name, t(entry.description)) for entry in entries]
                    with calling():
                        await self.client.set_my_commands(
                            commands, scope, None if language == "en" else language
                        )
        except PlatformError as error:
            log.warning("Couldn't set Telegram's command menus. Typed commands still work: %s", error)


def create(config: TelegramConfig) -> Adapter:
    return TelegramAdapter(config)
