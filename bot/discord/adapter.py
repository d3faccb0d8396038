"""Logging in, registering the commands, and keeping the shards connected."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Self

import discord
import yarl
from discord.gateway import DiscordWebSocket

from amhate.errors import AmhateError
from bot.config import DiscordConfig
from bot.core.events import Chat
from bot.core.port import Adapter, Finding, Inbox, PermanentError, TransientError
from bot.discord import commands, doctor, rest, rights
from bot.discord.client import Client
from bot.discord.listener import Listener
from bot.discord.port import DiscordPort

log = logging.getLogger(__name__)

RETRY_SECONDS = 5.0
BAD_TOKEN_CLOSE, SHARDING_CLOSES = 4004, (4010, 4011)

BAD_TOKEN = (
    "Discord refused the token. In the Developer Portal, under Bot, choose Reset Token "
    "and put the new one in discord.token (AMHATE_DISCORD__TOKEN)."
)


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
        await self.client.close()

    @property
    def connected(self) -> bool:
        return len(self.client.up) == len(self.client.shard_ids or range(self.client.shard_count or 1))

    async def listen(self, inbox: Inbox) -> None:
        log.info("On Discord. Add the bot to a server: %s", rights.invite_link(self.client))
        listener = Listener(
            self.client, self.interactions, inbox, await inbox.cursors(), await inbox.groups()
        )
        # The commands are the application's, so one process registers them: the one with shard 0.
        if self.owns(0):
            listener.spawn(self._register_commands())
        try:
            await listener.run(self.client.connect())
        except discord.PrivilegedIntentsRequired:
            raise AmhateError(doctor.NO_INTENT) from None
        except discord.ConnectionClosed as error:
            if error.code == BAD_TOKEN_CLOSE:
                raise AmhateError(BAD_TOKEN) from None
            if error.code in SHARDING_CLOSES and self._config.shard_count:
                raise AmhateError(
                    "Discord needs more shards. Raise discord.shard_count, or remove it."
                ) from None
            raise TransientError(f"Discord closed the connection with code {error.code}") from None
        finally:
            self.client.up.clear()
        raise TransientError("Discord closed the connection")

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
        try:
            advice = await self._call("GET", "/gateway/bot") or {}
        except PermanentError:
            advice = {}
        url = self._config.gateway_url or advice.get("url")
        if not url:
            raise AmhateError("The server at discord.api_url names no gateway. Set discord.gateway_url.")
        DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(url)
        self.client.shard_count = self._config.shard_count or advice.get("shards", 1)
        self.client.concurrency = advice.get("session_start_limit", {}).get("max_concurrency", 1)

    async def _register_commands(self) -> None:
        path, body = "/applications/{application_id}/commands", commands.definitions()
        while True:
            try:
                await self._call("PUT", path, body, application_id=self.client.application_id)
            except TransientError as error:
                await asyncio.sleep(error.retry_after or RETRY_SECONDS)
            else:
                return


def create(config: DiscordConfig) -> Adapter:
    return DiscordAdapter(config)
