"""What an adapter tells the core. Ids are the platform's own, and times are seconds since the epoch."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

SenderKind = Literal[
    "member",  # a person
    "channel",  # someone posting as their channel: takes strikes and can be banned, but not muted
    "relay",  # a webhook or another bot: its messages are removed, and nobody is punished
    "group",  # an anonymous admin, the linked channel, or a channel's own post: flagged at most
]


class Chat(NamedTuple):
    """A Telegram group or channel, or a Discord server."""

    id: int
    title: str = ""


class Place(NamedTuple):
    """Where messages appear: a Telegram chat and forum topic, or a Discord channel or thread."""

    chat: int
    topic: int | None = None


class Cursor(NamedTuple):
    """How far an adapter has read one of its streams. A position of 0 erases the key."""

    key: str
    position: int


@dataclass(frozen=True, slots=True)
class Sender:
    id: int
    name: str = field(default="", repr=False)
    kind: SenderKind = "member"
    admin: bool | None = None
    """None where the event doesn't say. The core then asks the port, before removing anything."""
    roles: tuple[int, ...] = ()
    language: str | None = None
    """The language of their app, such as `am` or `en-GB`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class _Event:
    cursor: Cursor | None = None
    """Stored with what the event decides, in the same transaction."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Message(_Event):
    """A new or edited message in a group."""

    group: Chat
    place: Place
    id: int
    sender: Sender
    texts: tuple[str, ...] = field(repr=False)
    """Each text that the sender wrote or chose to spread: body, caption, poll option, forward."""
    quoted: str = field(default="", repr=False)
    """Text brought in from another chat as a quotation. Not the message that this one replies to."""
    sent_at: float
    """For an edit, the time of the edit."""
    edited: bool = False
    album: str | None = None
    sections: tuple[int, ...] = ()
    """The ids under which admins can exempt it, widest last: a topic, or a thread and its channel."""
    link: str | None = None

    @property
    def text(self) -> str:
        return "\n".join(filter(None, self.texts))


@dataclass(frozen=True, slots=True, kw_only=True)
class Interaction(_Event):
    """Someone addressing the bot."""

    sender: Sender
    group: Chat | None
    """None in a private chat."""
    place: Place
    private: bool
    """Whether only the sender will see the answer: a private chat, or an ephemeral reply."""
    handle: object = field(default=None, repr=False)
    """Whatever the adapter needs in order to answer. The core only hands it back."""


class Target(NamedTuple):
    """Something that a command names through the platform's own picker or mention."""

    kind: Literal["member", "role", "section"]
    id: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Command(Interaction):
    """One of `bot.core.menu.COMMANDS`. Plain text in a private chat is `check`."""

    name: str
    """In lower case, without the slash or the bot's name."""
    args: str = field(default="", repr=False)
    target: Target | None = None
    reply_to: Message | None = None
    """The message that it answers, or that the context menu was opened on."""
    message: Message | None = None
    """The command itself, if it was typed into a group for all to see."""
    sections: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Press(Interaction):
    """A press on a button. Anyone can forge `data`."""

    data: str
    message_id: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Added(_Event):
    """The bot is in a group, or its rights there have changed. Safe to repeat: it greets a group once."""

    group: Chat
    place: Place | None
    """Where to greet the group, if anywhere."""
    by: Sender | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Removed(_Event):
    """The bot has left a group, or been put out of it."""

    group: Chat


@dataclass(frozen=True, slots=True, kw_only=True)
class Migrated(_Event):
    """A group has a new id. Safe to repeat."""

    old: int
    new: int


@dataclass(frozen=True, slots=True, kw_only=True)
class AdminsChanged(_Event):
    """Someone has become an admin of a group, or stopped being one."""

    group: Chat


Change = Added | Removed | Migrated | AdminsChanged
Event = Message | Command | Press | Change
