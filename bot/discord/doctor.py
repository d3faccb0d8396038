"""What `amhate-bot doctor` checks on Discord."""

import asyncio

import discord

from bot.core.port import Finding
from bot.discord import rights
from bot.discord.client import IDENTIFY_SECONDS, Client

# Where Discord's settings and its API use different names.
_SHOWN_AS = {"read_messages": "View Channels", "moderate_members": "Timeout Members"}
_MAX_LISTED = 5
_PATIENCE = 15


async def examine(client: Client) -> list[Finding]:
    """Connects as the bot would, which takes no event from one that is running."""
    login = f"Logged in as {client.user}. Add it to a server: {rights.invite_link(client)}"
    findings = [Finding("Discord bot", True, login)]
    connection, ready = (
        asyncio.create_task(client.keep_connected()),
        asyncio.create_task(client.wait_until_ready()),
    )
    patience = _PATIENCE + IDENTIFY_SECONDS * len(client.own_shards)
    await asyncio.wait([connection, ready], timeout=patience, return_when=asyncio.FIRST_COMPLETED)
    if ready.done():
        findings.append(Finding("Discord gateway", True, "Connected, and Message Content Intent is on."))
        findings += [
            Finding(f"Discord server {guild.name or guild.id}", *_standing(guild)) for guild in client.guilds
        ]
    else:
        cause = connection.exception() if connection.done() else "It doesn't answer. Check the network."
        findings.append(Finding("Discord gateway", False, str(cause)))
    for task in connection, ready:
        task.cancel()
    await asyncio.gather(connection, ready, return_exceptions=True)
    return findings


def _standing(guild: discord.Guild) -> tuple[bool, str]:
    if guild.unavailable or not (me := guild.me):
        return False, "Discord has an outage there. Try again later."
    if missing := rights.NEEDED & ~me.guild_permissions:
        names = ", ".join(
            _SHOWN_AS.get(name, name.replace("_", " ").title()) for name, lacks in missing if lacks
        )
        return False, f"Under Server Settings, Roles, give its role: {names}."
    channels = [each for each in guild.channels if not isinstance(each, discord.CategoryChannel)]
    seen = [each for each in channels if each.permissions_for(me).view_channel]
    if blocked := [f"#{each.name}" for each in seen if not each.permissions_for(me).manage_messages]:
        return (
            False,
            f"It can't delete in {_listed(blocked)}. Allow it Manage Messages there.",
        )
    notes = ["It can delete, time out and ban."]
    if hidden := [f"#{each.name}" for each in channels if each not in seen]:
        notes.append(f"It can't see, and so doesn't check, {_listed(hidden)}.")
    if above := [role.name for role in guild.roles if role > me.top_role and rights.is_ordinary(role)]:
        notes.append(f"To time out or ban members of {_listed(above)}, drag its role above theirs.")
    return not above, " ".join(notes)


def _listed(names: list[str]) -> str:
    more = len(names) - _MAX_LISTED
    return ", ".join(names[:_MAX_LISTED]) + (f" and {more} more" if more > 0 else "")
