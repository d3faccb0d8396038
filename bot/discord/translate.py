"""Discord's messages and threads as the core's events."""

import re
from dataclasses import replace
from datetime import datetime

import discord

from bot.core.events import Chat, Command, Message, Place, Sender
from bot.core.menu import COMMANDS
from bot.discord import Json, rights, texts

# Default, reply, and a program's answer to either kind of command. Discord writes all other types itself.
SPOKEN = frozenset({0, 19, 20, 23})
# All other commands can show cases or settings, so in a server they are slash commands, answered in private.
TYPED_IN_PUBLIC = frozenset({"check", "report"})
BLANK_TITLE = "…"
"""What the bot renames a thread to, when it takes the title down."""
_TYPED = re.compile(r"\s*/(\w+)(?:\s+(.*))?", re.DOTALL)


def chat(guild: discord.Guild) -> Chat:
    return Chat(guild.id, guild.name)


def is_spoken(data: Json, own_id: int) -> bool:
    """Whether someone other than this bot wrote the message."""
    return data.get("type", 0) in SPOKEN and int(data["author"]["id"]) != own_id


def sender(guild: discord.Guild | None, user: Json, member: Json | None) -> Sender:
    identifier = int(user["id"])
    name = (member and member.get("nick")) or user.get("global_name") or user.get("username", "")
    if user.get("bot"):
        return Sender(identifier, name, "relay", admin=False)
    if guild is None or member is None:
        return Sender(identifier, name)
    roles = tuple(map(int, member.get("roles", ())))
    return Sender(
        identifier, name, admin=bool(rights.held(guild, identifier, roles) & rights.MODERATING), roles=roles
    )


def _author(guild: discord.Guild, data: Json) -> Sender:
    if not data.get("webhook_id"):
        return sender(guild, data["author"], data.get("member"))
    relay = sender(guild, data["author"] | {"bot": True}, None)
    # A post of an announcement channel that the admins chose to follow, like Telegram's linked channel.
    followed = (data.get("flags") or 0) & discord.MessageFlags.is_crossposted.flag
    return replace(relay, kind="group") if followed else relay


def sections(guild: discord.Guild, channel: int) -> tuple[int, ...]:
    """The channel or thread, then what it lies in: a thread's channel, and a channel's category."""
    thread = guild.get_thread(channel)
    found = (channel, thread.parent_id) if thread else (channel,)
    outer = guild.get_channel(found[-1])
    return (*found, outer.category_id) if outer and outer.category_id else found


def is_post(guild: discord.Guild, thread: int) -> bool:
    found = guild.get_thread(thread)
    return found is not None and isinstance(found.parent, discord.ForumChannel)


def message(guild: discord.Guild, data: Json, at: float, *, edited: bool = False) -> Message:
    """A thread's title counts as part of the message that has the thread's id: a forum post's first."""
    identifier, channel = int(data["id"]), int(data["channel_id"])
    written, quoted = texts.carried(data)
    if identifier == channel and (thread := guild.get_thread(channel)):
        # Outside forums, Discord makes a title from the message that the thread answers.
        (written if is_post(guild, channel) else quoted).insert(0, thread.name)
    return Message(
        group=chat(guild),
        place=Place(channel),
        id=identifier,
        sender=_author(guild, data),
        texts=tuple(written),
        quoted="\n".join(quoted),
        sent_at=at,
        edited=edited,
        sections=sections(guild, channel),
        link=f"https://discord.com/channels/{guild.id}/{channel}/{identifier}",
    )


def pointed_at(guild: discord.Guild, data: Json) -> Message:
    """A message that a command is about."""
    return message(guild, data, made_at(int(data["id"])))


def made_at(identifier: int) -> float:
    return discord.utils.snowflake_time(identifier).timestamp()


def changed_at(data: Json) -> float:
    """When a message's author last edited it, or else wrote it."""
    edited = data.get("edited_timestamp")
    return datetime.fromisoformat(edited).timestamp() if edited else made_at(int(data["id"]))


def typed_command(guild: discord.Guild, data: Json, typed: Message) -> Command | None:
    """`/check` or `/report` sent as an ordinary message, since a slash command can't be a reply."""
    name, args = _parse(data)
    if name not in TYPED_IN_PUBLIC or typed.sender.kind != "member":
        return None
    answered = data.get("referenced_message")
    return Command(
        sender=typed.sender,
        group=typed.group,
        place=typed.place,
        private=False,
        handle=typed.id,
        name=name,
        args=args,
        reply_to=pointed_at(guild, answered) if answered else None,
        message=typed,
        sections=typed.sections,
    )


def direct_command(data: Json) -> Command:
    """Whatever is sent or forwarded to the bot in private is to be checked, unless it is a command."""
    name, args = _parse(data)
    if name not in COMMANDS:
        name, args = "check", "\n".join(text for kind in texts.carried(data) for text in kind)
    return Command(
        sender=sender(None, data["author"], None),
        group=None,
        place=Place(int(data["channel_id"])),
        private=True,
        handle=int(data["id"]),
        name=name,
        args=args,
    )


def _parse(data: Json) -> tuple[str, str]:
    found = _TYPED.fullmatch(data.get("content") or "")
    return (found[1].lower(), (found[2] or "").strip()) if found else ("", "")
