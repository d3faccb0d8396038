"""Discord's permissions as the core's rights."""

from collections.abc import Iterable

import discord
from discord import Permissions

from bot.core.port import LogProblem, Right

POSTING = Permissions(view_channel=True, send_messages=True, embed_links=True, attach_files=True)
NEEDED = POSTING | Permissions(
    read_message_history=True,
    send_messages_in_threads=True,
    manage_messages=True,
    manage_threads=True,  # to see private threads, and to take down a title
    moderate_members=True,
    ban_members=True,
)

_GRANTS = {
    Permissions.administrator.flag: ~Right.NONE,
    Permissions.manage_guild.flag: Right.ADMIN | Right.CONFIGURE,
    Permissions.manage_messages.flag: Right.ADMIN | Right.DELETE,
    Permissions.moderate_members.flag: Right.ADMIN | Right.MUTE,
    Permissions.ban_members.flag: Right.ADMIN | Right.BAN,
}
MODERATING = sum(_GRANTS)


def granted(permissions: int) -> Right:
    rights = Right.NONE
    for permission, grant in _GRANTS.items():
        if permissions & permission:
            rights |= grant
    return rights


def held(guild: discord.Guild, user: int, roles: Iterable[int]) -> int:
    """Someone's permissions across the server. What @everyone may do makes nobody an admin."""
    if user == guild.owner_id:
        return Permissions.administrator.flag
    permissions = 0
    for role in map(guild.get_role, roles):
        if role and not role.is_default():
            permissions |= role.permissions.value
    return permissions


def is_ordinary(role: discord.Role) -> bool:
    """Whether the role is for members who are neither admins nor bots."""
    return role.is_default() or not (role.is_bot_managed() or role.permissions.value & MODERATING)


def invite_link(client: discord.Client) -> str:
    return discord.utils.oauth_url(client.application_id or 0, permissions=NEEDED)


def can_read(channel: discord.abc.GuildChannel | discord.Thread) -> bool:
    """Discord blocks an address that makes many forbidden calls, so the history is asked for only if so."""
    outer = channel.parent if isinstance(channel, discord.Thread) else channel
    return bool(outer and outer.guild.me and outer.permissions_for(outer.guild.me).read_message_history)


def greeting_channel(guild: discord.Guild) -> int | None:
    """The server's channel for announcements of its own, or else the first that the bot can write in."""
    for channel in filter(None, (guild.system_channel, *guild.text_channels)):
        if guild.me and channel.permissions_for(guild.me).send_messages:
            return channel.id
    return None


def let_in(guild: discord.Guild, chat: int) -> list[int]:
    """The members who may read a channel by name, whatever their roles."""
    channel = guild.get_channel(chat)
    return [
        target.id
        for target, overwrite in (channel.overwrites.items() if channel else ())
        if overwrite.view_channel and not guild.get_role(target.id)
    ]


def log_problem(guild: discord.Guild, chat: int, me: discord.Member) -> LogProblem | None:
    """Many servers hide everything from @everyone and show it to a role for members, so every role counts."""
    channel = guild.get_channel_or_thread(chat)
    if channel is None:
        return "foreign"
    if any(is_ordinary(role) and channel.permissions_for(role).view_channel for role in guild.roles):
        return "public"
    if not isinstance(channel, discord.TextChannel) or not channel.permissions_for(me) >= POSTING:
        return "unreachable"
    return None
