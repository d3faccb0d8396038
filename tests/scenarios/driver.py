"""What people can do and see on a platform, so that one scenario runs on all of them."""

from dataclasses import dataclass, field
from typing import Any, Protocol


@dataclass(frozen=True)
class Person:
    id: int
    name: str


@dataclass
class Shown:
    """Something that the bot shows: a message, a private answer or a pop-up."""

    text: str
    """As a person reads it: without markup, embeds included."""
    buttons: dict[str, str] = field(default_factory=dict)
    """Label to what the button carries: its data, or its link."""
    files: dict[str, bytes] = field(default_factory=dict)
    public: bool = False
    """Whether a group's ordinary members can read it."""
    handle: Any = None
    """The driver's own, for pressing its buttons."""


class Driver(Protocol):
    """An async context manager that starts and stops a loopback server. It never touches the bot.

    Groups and messages are their ids on the platform. No method but `subscribe` waits for the bot's answer.
    """

    environment: dict[str, str]
    """The AMHATE_* variables that point a bot at the server."""

    def person(self, name: str) -> Person:
        """Someone new, who is in no group."""

    async def add_group(self, title: str, owner: Person, *, can_delete: bool = True) -> int:
        """The owner makes a group and adds the bot, with every right that it asks for."""

    async def join(self, group: int, person: Person, *, admin: bool = False) -> None:
        """Joins as a member or as an admin with every right. Called again, promotes or demotes."""

    async def subscribe(self, group: int, admin: Person) -> None:
        """Does what an admin does to get the group's cards, and waits for the bot to answer."""

    async def say(self, group: int, person: Person, text: str, *, reply_to: int | None = None) -> int:
        """Posts a message."""

    async def edit(self, group: int, message: int, text: str) -> None:
        """The sender edits their message."""

    async def command(self, group: int, person: Person, line: str, *, about: int | None = None) -> None:
        """Gives a command in the group, such as "/check some text". `about` is a message that it points at."""

    async def press(self, person: Person, shown: Shown, carries: str) -> None:
        """Presses a button of `shown`, or follows its link. `carries` need not be on it: that is a forgery."""

    def seen_by(self, person: Person) -> list[Shown]:
        """All that the bot shows where this person can read it, oldest first, as last edited."""

    def is_deleted(self, group: int, message: int) -> bool: ...

    def is_muted(self, group: int, person: Person) -> bool: ...

    def is_banned(self, group: int, person: Person) -> bool: ...

    def fail_sending(self) -> None:
        """From now on the platform refuses, for good, every message that the bot sends."""

    async def connected(self) -> None:
        """Waits until a bot that has just been started is receiving."""

    async def delivered(self) -> None:
        """Waits until the bot has taken in everything done so far."""


class OnServer:
    """What drivers share: the life of `self.server`, and the deletions that it has timed."""

    async def __aenter__(self):
        await self.server.__aenter__()
        self.environment, self.deleted_at = self.server.environment, self.server.deleted_at
        return self

    async def __aexit__(self, *failure):
        await self.server.__aexit__(*failure)

    def is_deleted(self, group, message):
        return (group, message) in self.deleted_at
