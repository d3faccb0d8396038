"""discord.py's client, set up for moderation."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

import discord

from amhate.errors import AmhateError
from bot.config import DiscordConfig
from bot.core.port import PermanentError, TransientError
from bot.discord.rest import call, sorted_errors

GUILDS_SECONDS = 1.0
"""How long after the last guild to stop expecting more. Only `doctor` waits for that."""
INTENTS = discord.Intents(guilds=True, guild_messages=True, dm_messages=True, message_content=True)
IDENTIFY_SECONDS = 5.0
"""Discord's least time between two rounds of shards connecting."""
BAD_TOKEN_CLOSE, SHARDING_CLOSES = 4004, (4010, 4011)

BAD_TOKEN = (
    "Discord refused the token. In the Developer Portal, under Bot, choose Reset Token "
    "and put the new one in discord.token (AMHATE_DISCORD__TOKEN)."
)
NO_INTENT = (
    "Discord withholds the text of messages. In the Developer Portal, under Bot, "
    "switch on Message Content Intent, then start the bot again."
)

# Without these, every start warns that voice, which the bot doesn't use, lacks its libraries.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


class Client(discord.AutoShardedClient):
    def __init__(self, config: DiscordConfig) -> None:
        # A longer rate limit is left to the outbox, which can do other work meanwhile.
        super().__init__(
            intents=INTENTS, max_messages=None, max_ratelimit_timeout=30, guild_ready_timeout=GUILDS_SECONDS
        )
        self.shard_ids = config.shard_ids
        self.reach = timedelta(hours=config.catch_up_hours)
        """How far back the bot catches up."""
        self.concurrency = 1
        self.up: set[int] = set()
        """The shards that are connected."""
        self._count_is_fixed = config.shard_count is not None
        self.parsers = self._connection.parsers
        """The library's handler for each gateway event, which can be replaced."""
        # A gateway that isn't sharded may leave the shard out, and the library would fail on that.
        ready = self.parsers["READY"]
        self.parsers["READY"] = lambda data: ready({"shard": [0, 1], **data})

    @property
    def own_shards(self) -> Sequence[int]:
        return self.shard_ids or range(self.shard_count or 1)

    def shard_of(self, guild: int) -> int:
        return (guild >> 22) % (self.shard_count or 1)

    def owns(self, guild: int) -> bool:
        return self.shard_of(guild) in self.own_shards

    @property
    def own_id(self) -> int:
        return self.user.id if self.user else 0

    async def application_info(self) -> discord.AppInfo:
        """The library's log-in needs fields that Discord calls optional. The bot needs only the id."""
        unused = ("name", "description", "icon", "bot_public", "bot_require_code_grant", "verify_key")
        nobody = {"id": 0, "username": "", "discriminator": "0", "avatar": None}
        # All but the oldest bots have their application's id.
        data: Any = dict.fromkeys(unused) | {"id": self.own_id, "owner": nobody}
        with suppress(PermanentError):
            data |= await call(self.http, "GET", "/oauth2/applications/@me")
        return discord.AppInfo(self._connection, data)

    async def own_member(self, guild: discord.Guild) -> discord.Member:
        with sorted_errors():
            return guild.me or await guild.fetch_member(self.own_id)

    async def keep_connected(self) -> None:
        """Runs until cancelled, or until the library can't reconnect."""
        try:
            await self.connect()
        except discord.PrivilegedIntentsRequired:
            raise AmhateError(NO_INTENT) from None
        except discord.ConnectionClosed as error:
            if error.code == BAD_TOKEN_CLOSE:
                raise AmhateError(BAD_TOKEN) from None
            if error.code in SHARDING_CLOSES and self._count_is_fixed:
                raise AmhateError(
                    "Discord needs more shards. Raise discord.shard_count, or remove it."
                ) from None
            raise TransientError(f"Discord closed the connection with code {error.code}") from None
        finally:
            self.up.clear()
        raise TransientError("Discord closed the connection")

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        if not initial and (shard_id or 0) % self.concurrency == 0:
            await asyncio.sleep(IDENTIFY_SECONDS)

    async def on_shard_connect(self, shard: int) -> None:
        self.up.add(shard)

    on_shard_resumed = on_shard_connect

    async def on_shard_disconnect(self, shard: int) -> None:
        self.up.discard(shard)
