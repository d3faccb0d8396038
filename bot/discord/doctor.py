"""What `amhate-bot doctor` checks on Discord."""

import discord

from bot.core.port import Finding, PlatformError
from bot.discord import rights
from bot.discord.client import Client
from bot.discord.rest import sorted_errors

NO_INTENT = (
    "Discord withholds the text of messages. In the Developer Portal, under Bot, "
    "switch on Message Content Intent, then start the bot again."
)
# Where Discord's settings and its API use different names.
_SHOWN_AS = {"read_messages": "View Channels", "moderate_members": "Timeout Members"}
_MAX_LISTED = 5


async def examine(client: Client) -> list[Finding]:
    """Asks Discord for the servers, since the bot can be added to one before it has ever run."""
    flags = client.application_flags
    allowed = flags.gateway_message_content or flags.gateway_message_content_limited
    findings = [
        Finding(
            "Discord bot",
            True,
            f"Logged in as {client.user}. Add it to a server: {rights.invite_link(client)}",
        ),
        Finding("Discord intents", allowed, "Message Content is on." if allowed else NO_INTENT),
    ]
    try:
        with sorted_errors():
            async for guild in client.fetch_guilds(limit=None, with_counts=False):
                if client.owns(guild.id):
                    findings.append(
                        Finding(f"Discord server {guild.name}", *await _standing(client, guild.id))
                    )
    except PlatformError as error:
        findings.append(Finding("Discord servers", False, f"Can't ask Discord ({error}). Try again."))
    return findings


async def _standing(client: Client, group: int) -> tuple[bool, str]:
    guild = await client.fetch_guild(group, with_counts=False)
    me = await client.own_member(guild)
    if missing := rights.NEEDED & ~me.guild_permissions:
        names = ", ".join(
            _SHOWN_AS.get(name, name.replace("_", " ").title()) for name, lacks in missing if lacks
        )
        return False, f"Under Server Settings, Roles, give its role: {names}."
    channels = [
        each for each in await guild.fetch_channels() if not isinstance(each, discord.CategoryChannel)
    ]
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
