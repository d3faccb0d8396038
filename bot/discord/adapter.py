"""Logging in, registering the commands, and keeping the shards connected."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import Self

import discord
import yarl
from discord.gateway import DiscordWebSocket

from amhate.errors import AmhateError
from bot.config import DiscordConfig
from bot.core.events import Chat
from bot.core.port import Adapter, Finding, Inbox, PermanentError, PlatformError
from bot.discord import Json, commands, doctor, rest
from bot.discord.client import BAD_TOKEN, Client
from bot.discord.listener import Listener
from bot.discord.port import DiscordPort

log = logging.getLogger(__name__)

CLOSE_SECONDS = 1.0


class DiscordAdapter(DiscordPort):
    def __init__(self, config: DiscordConfig) -> None:
        super().__init__(Client(config))
        self._config = config

    async def __aenter__(self) -> Self:
        token = self._config.token.get_secret_value().strip() if self._config.token else ""
        if not (token.isascii() and token.isprintable()):
            raise AmhateError(BAD_TOKEN)
        if self._config.api_url:
            rest.point_at(self._config.api_url)
        try:
            await self._log_in(token)
            await self._find_gateway()
        except BaseException:
            await self.client.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        # The library would wait 30 seconds for a silent gateway to say goodbye.
        closing = asyncio.create_task(self.client.close())
        await asyncio.wait([closing], timeout=CLOSE_SECONDS)
        await self.client.http.close()
        await closing

    @property
    def connected(self) -> bool:
        return len(self.client.up) == len(self.client.own_shards)

    async def listen(self, inbox: Inbox) -> None:
        log.info("On Discord. Add the bot to a server: %s", self.invite_link)
        listener = Listener(
            self.client, self.interactions, inbox, await inbox.cursors(), await inbox.groups()
        )
        # The commands are the application's, so one process registers them: the one with shard 0.
        if self.owns(0):
            listener.spawn(self._register_commands())
        await listener.run(self.client.keep_connected())

    async def doctor(self, groups: Sequence[Chat]) -> list[Finding]:
        return await doctor.examine(self.client)

    async def _log_in(self, token: str) -> None:
        try:
            with rest.sorted_errors():
                await self.client.login(token)
        except discord.LoginFailure:
            raise AmhateError(BAD_TOKEN) from None
        except (PermanentError, KeyError, TypeError) as error:
            cause = error if isinstance(error, PermanentError) else "not Discord's answer"
            raise AmhateError(f"Can't log in to Discord ({cause}). Check discord.api_url.") from None

    async def _find_gateway(self) -> None:
        """With a count of shards set, the library asks for nothing and connects only where it is told to."""
        advice: Json = {}
        with suppress(PlatformError if self._config.gateway_url else PermanentError):
            advice = await self._call("GET", "/gateway/bot") or {}
        url = self._config.gateway_url or advice.get("url")
        if not url:
            raise AmhateError("The server at discord.api_url names no gateway. Set discord.gateway_url.")
        DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(url)
        self.client.shard_count = self._config.shard_count or advice.get("shards", 1)
        self.client.concurrency = advice.get("session_start_limit", {}).get("max_concurrency", 1)

    async def _register_commands(self) -> None:
        path, body = "/applications/{application_id}/commands", commands.definitions()
        await rest.patiently(lambda: self._call("PUT", path, body, application_id=self.client.application_id))


def create(config: DiscordConfig) -> Adapter:
    return DiscordAdapter(config)
