"""discord.py's client, set up for moderation."""

import asyncio

import discord

from bot.config import DiscordConfig
from bot.discord.rest import sorted_errors

INTENTS = discord.Intents(guilds=True, guild_messages=True, dm_messages=True, message_content=True)
IDENTIFY_SECONDS = 5.0
"""Discord's least time between two rounds of shards connecting."""

# Without these, every start warns that voice, which the bot doesn't use, lacks its libraries.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


class Client(discord.AutoShardedClient):
    def __init__(self, config: DiscordConfig) -> None:
        # A longer rate limit is left to the outbox, which can do other work meanwhile.
        super().__init__(intents=INTENTS, max_messages=None, max_ratelimit_timeout=30)
        self.shard_ids = config.shard_ids
        self.concurrency = 1
        self.up: set[int] = set()
        """The shards that are connected."""

    def shard_of(self, guild: int) -> int:
        return (guild >> 22) % (self.shard_count or 1)

    def owns(self, guild: int) -> bool:
        return not self.shard_ids or self.shard_of(guild) in self.shard_ids

    @property
    def own_id(self) -> int:
        return self.user.id if self.user else 0

    async def own_member(self, guild: discord.Guild) -> discord.Member:
        with sorted_errors():
            return guild.me or await guild.fetch_member(self.own_id)

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        if not initial and (shard_id or 0) % self.concurrency == 0:
            await asyncio.sleep(IDENTIFY_SECONDS)

    async def on_shard_connect(self, shard: int) -> None:
        self.up.add(shard)

    on_shard_resumed = on_shard_connect

    async def on_shard_disconnect(self, shard: int) -> None:
        self.up.discard(shard)
