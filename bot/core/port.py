"""What the core asks of a platform, and what an adapter asks of the core."""

from collections.abc import Collection, Sequence
from contextlib import AbstractAsyncContextManager
from enum import Flag, auto
from typing import Literal, NamedTuple, Protocol

from bot.core.events import Chat, Event, Interaction, Place, Press, Sender
from bot.core.outgoing import Outgoing

MAX_DELETE_BATCH = 100


class Right(Flag):
    """What someone may do in a group."""

    NONE = 0
    ADMIN = auto()
    """Is one of its admins or moderators, and so may read its cases. Comes with each of the others."""
    DELETE = auto()
    MUTE = auto()
    BAN = auto()
    CONFIGURE = auto()


class PlatformError(Exception):
    """A call failed. The message is logged, so it holds no token and nothing that a member wrote."""


class TransientError(PlatformError):
    """Worth another try: a time-out, a cut connection, a 5xx, a 429, or a token that needs replacing."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


Refusal = Literal[
    "gone",  # the message or the member isn't there
    "rights",  # the bot lacks a right that an admin can give it
    "unreachable",  # the chat is closed to the bot: kicked, blocked, never started, deleted
    "refused",  # anything else: too old to delete, an admin can't be muted
]


class PermanentError(PlatformError):
    """Would fail the same way again."""

    def __init__(self, message: str, reason: Refusal = "refused") -> None:
        super().__init__(message)
        self.reason = reason


class MovedError(PlatformError):
    """The chat that was called has a new id. The core follows it and tries again."""

    def __init__(self, old: int, new: int) -> None:
        super().__init__("the chat has a new id")
        self.old, self.new = old, new


class Posted(NamedTuple):
    """A message that the bot sent."""

    chat: int
    id: int


LogProblem = Literal[
    "public",  # people other than admins can read it
    "unreachable",  # the bot can't post there
    "foreign",  # it isn't this admin's or this group's to name
]


class Port(Protocol):
    """One platform. Calls raise only `PlatformError`, and leave retrying and pacing to the core."""

    @property
    def name(self) -> str: ...

    @property
    def writes_first(self) -> bool:
        """Whether the bot may open a private chat with a member."""

    @property
    def invite_link(self) -> str:
        """The link that adds the bot to a group, with the rights that it needs."""

    def owns(self, group: int) -> bool:
        """Whether this process serves the group. False only for another process's shard."""

    def start_link(self, payload: str) -> str | None:
        """A link that opens a private chat and sends `/start payload`, if the platform has such links."""

    async def rights(self, group: int, user: int) -> Right:
        """Someone's rights at this moment. NONE for a member, and for a stranger."""

    async def own_rights(self, group: int) -> Right:
        """Which of DELETE, MUTE and BAN the bot holds."""

    async def admins(self, group: int) -> Collection[int]:
        """The admins that the platform lists. May be partial if its messages always set `Sender.admin`."""

    async def log_problem(self, group: int, chat: int, user: int) -> LogProblem | None:
        """Why `user` can't have the group's cards sent to `chat`."""

    async def private_chat(self, user: int) -> Place: ...

    async def delete(self, group: int, chat: int, ids: Sequence[int]) -> None:
        """Deletes 1 to MAX_DELETE_BATCH messages. The core splits a batch that is `refused`."""

    async def mute(self, group: int, user: int, until: float) -> None:
        """`until` is between a minute and 28 days away."""

    async def unmute(self, group: int, user: int) -> None: ...

    async def ban(self, group: int, sender: Sender) -> None:
        """Bans a member or a channel. Only `id` and `kind` are set."""

    async def unban(self, group: int, sender: Sender) -> None: ...

    async def leave(self, group: int) -> None: ...

    async def send(self, place: Place, message: Outgoing) -> Posted: ...

    async def edit(self, posted: Posted, message: Outgoing) -> None:
        """Replaces the text and buttons. Changing nothing is no error."""

    async def reply(self, to: Interaction, message: Outgoing) -> None:
        """Answers with a new message, seen by the sender alone if `to.private`. May come several times."""

    async def update(self, press: Press, message: Outgoing) -> None:
        """Answers by replacing the message that holds the button."""

    async def toast(self, press: Press, text: str) -> None:
        """Ends every press, after any reply or update, with a line for the presser alone. May be empty."""


class Inbox(Protocol):
    """The core, as an adapter sees it."""

    async def handle(self, events: Sequence[Event]) -> None:
        """Takes events in order, and returns once what they decide, and their cursors, are committed.

        It waits out a classifier or a database that is down, and skips an event that breaks a handler, so it
        raises nothing. Calls may overlap. It can be cancelled: what it had not committed must come again.
        """

    async def cursors(self) -> dict[str, int]:
        """The position last committed under each key."""

    async def groups(self) -> list[Chat]:
        """The groups that the bot believes it is in."""


class Finding(NamedTuple):
    """One line of `amhate-bot doctor`."""

    subject: str
    ok: bool
    detail: str
    """What was found and, for a failure, how to mend it."""


class Adapter(Port, AbstractAsyncContextManager[object], Protocol):
    """A port with a life. Entering it logs in, and the port's calls work until it is left.

    Entering raises `AmhateError` for a wrong token, and `TransientError` to be tried again on a new adapter.
    """

    @property
    def connected(self) -> bool:
        """Whether events are arriving, for the health check."""

    async def listen(self, inbox: Inbox) -> None:
        """Sets the command menus, then hands over events until cancelled, reconnecting as needed.

        Raises `AmhateError` when only the operator can help, as with a revoked token.
        """

    async def doctor(self, groups: Sequence[Chat]) -> list[Finding]:
        """Checks the intents, the webhook and the bot's rights in each group, without taking any event."""
