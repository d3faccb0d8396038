"""Guilds, channels and members, with Discord's rules for who may do what."""

import enum
import itertools
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime

EPOCH = 1420070400
TEXT, DIRECT, THREAD, FORUM = 0, 1, 11, 15
_serial = itertools.count()


class Permission(enum.IntFlag):
    BAN_MEMBERS = 1 << 2
    ADMINISTRATOR = 1 << 3
    MANAGE_GUILD = 1 << 5
    VIEW_CHANNEL = 1 << 10
    SEND_MESSAGES = 1 << 11
    MANAGE_MESSAGES = 1 << 13
    EMBED_LINKS = 1 << 14
    ATTACH_FILES = 1 << 15
    READ_MESSAGE_HISTORY = 1 << 16
    MANAGE_THREADS = 1 << 34
    SEND_MESSAGES_IN_THREADS = 1 << 38
    MODERATE_MEMBERS = 1 << 40


ALL = Permission(sum(Permission))
BOT = ALL & ~Permission.ADMINISTRATOR & ~Permission.MANAGE_GUILD
EVERYONE = (
    Permission.VIEW_CHANNEL
    | Permission.SEND_MESSAGES
    | Permission.READ_MESSAGE_HISTORY
    | Permission.SEND_MESSAGES_IN_THREADS
)

_ERRORS = {
    0: (404, "404: Not Found"),
    10003: (404, "Unknown Channel"),
    10004: (404, "Unknown Guild"),
    10007: (404, "Unknown Member"),
    10008: (404, "Unknown Message"),
    10013: (404, "Unknown User"),
    10015: (404, "Unknown Webhook"),
    10026: (404, "Unknown Ban"),
    10062: (404, "Unknown interaction"),
    40060: (400, "Interaction has already been acknowledged."),
    50001: (403, "Missing Access"),
    50006: (400, "Cannot send an empty message"),
    50007: (403, "Cannot send messages to this user"),
    50008: (400, "Cannot send messages in a non-text channel"),
    50013: (403, "Missing Permissions"),
    50034: (400, "You can only bulk delete messages that are under 14 days old."),
    50035: (400, "Invalid Form Body"),
    50083: (400, "Thread is archived"),
}


class Refusal(Exception):
    """One of Discord's errors, by its JSON code. `detail` says what a malformed request got wrong."""

    def __init__(self, code, detail=None):
        self.code, self.detail = code, detail
        self.status, self.message = _ERRORS[code]


def snowflake(ago=0.0):
    """A new id, which tells its time: `ago` seconds before now."""
    return int((time.time() - ago - EPOCH) * 1000) << 22 | next(_serial) & 0x3FFFFF


def seconds(identifier):
    return (identifier >> 22) / 1000 + EPOCH


def timestamp(at=None):
    return datetime.fromtimestamp(at or time.time(), UTC).isoformat()


@dataclass(eq=False)
class Channel:
    name: str
    guild: "Guild | None" = field(default=None, repr=False)
    type: int = TEXT
    id: int = field(default_factory=snowflake)
    parent: "Channel | None" = None
    owner: int | None = None
    """Who opened a thread, or whom a direct channel reaches."""
    archived: bool = False
    overwrites: dict[int, tuple[int, int]] = field(default_factory=dict)
    """Role or member to what is allowed and what is denied."""
    messages: dict[int, dict] = field(default_factory=dict, repr=False)
    last_message: int | None = None

    def payload(self):
        payload = {"id": str(self.id), "type": self.type, "name": self.name, "position": 0}
        payload["last_message_id"] = self.last_message and str(self.last_message)
        if self.guild is None:
            return payload
        payload["guild_id"] = str(self.guild.id)
        if self.parent:
            state = {"archived": self.archived, "auto_archive_duration": 60, "archive_timestamp": timestamp()}
            payload |= {"parent_id": str(self.parent.id), "owner_id": str(self.owner)}
            return payload | {"message_count": 0, "member_count": 1, "thread_metadata": state}
        payload["permission_overwrites"] = [
            {
                "id": str(who),
                "type": int(who not in self.guild.roles),
                "allow": f"{allow:d}",
                "deny": f"{deny:d}",
            }
            for who, (allow, deny) in self.overwrites.items()
        ]
        return payload


@dataclass(eq=False)
class Guild:
    name: str
    owner: int
    id: int = field(default_factory=snowflake)
    roles: dict[int, Permission] = field(default_factory=dict)
    """From the lowest, @everyone, to the highest."""
    members: dict[int, list[int]] = field(default_factory=dict, repr=False)
    """User to their roles."""
    channels: dict[int, Channel] = field(default_factory=dict, repr=False)
    timeouts: dict[int, str | None] = field(default_factory=dict)
    bans: set[int] = field(default_factory=set)
    bot_role: int = field(default_factory=snowflake)
    admin_role: int = field(default_factory=snowflake)

    @property
    def general(self):
        return next(iter(self.channels.values()))

    def permissions(self, user, channel=None):
        if user not in self.members:
            return 0
        roles = self.members[user]
        held = int(self.roles[self.id])
        for role in roles:
            held |= int(self.roles[role])
        if user == self.owner or held & Permission.ADMINISTRATOR:
            return int(ALL)
        overwrites = (channel.parent or channel).overwrites if channel else {}
        for layer in [self.id], roles, [user]:
            found = [overwrites[who] for who in layer if who in overwrites]
            for _, deny in found:
                held &= ~int(deny)
            for allow, _ in found:
                held |= int(allow)
        return held if held & Permission.VIEW_CHANNEL or channel is None else 0

    def require(self, user, needed, channel=None):
        held = self.permissions(user, channel)
        if not held:
            raise Refusal(50001)
        if held & needed != needed:
            raise Refusal(50013)

    def require_above(self, user, target):
        def rank(who):
            return max(map(list(self.roles).index, self.members.get(who, ())), default=0)

        if target == self.owner or rank(target) >= rank(user):
            raise Refusal(50013)

    def is_timed_out(self, user):
        until = self.timeouts.get(user)
        return bool(until) and datetime.fromisoformat(until) > datetime.now(UTC)

    def role_payload(self, role):
        position = list(self.roles).index(role)
        name = "@everyone" if role == self.id else f"role {position}"
        tags = {"tags": {"bot_id": "1"}} if role == self.bot_role else {}
        return tags | {
            "id": str(role),
            "name": name,
            "position": position,
            "permissions": f"{self.roles[role]:d}",
        }

    def member_payload(self, user):
        return {
            "roles": [str(role) for role in self.members[user]],
            "flags": 0,
            "joined_at": "2024-01-01T00:00:00+00:00",
            "communication_disabled_until": self.timeouts.get(user),
        }

    def payload(self):
        roles = [self.role_payload(role) for role in self.roles]
        return {"id": str(self.id), "name": self.name, "owner_id": str(self.owner), "roles": roles}
