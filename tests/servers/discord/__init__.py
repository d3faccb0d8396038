"""A loopback Discord: the REST API and the gateway, with guilds, permissions, real errors and faults."""

from tests.servers.discord.guilds import Channel, Guild, Permission, Refusal, snowflake
from tests.servers.discord.server import DiscordServer

__all__ = ["Channel", "DiscordServer", "Guild", "Permission", "Refusal", "snowflake"]
