"""One command or press being answered."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from bot.core.desk import Desk
from bot.core.events import Command, Press, Sender
from bot.core.i18n import Translator, spoken, translator
from bot.core.outbox import Outbox
from bot.core.outgoing import MAX_TOAST, Button, Outgoing, Piece, compose, shorten
from bot.core.port import PermanentError, Right, TransientError
from bot.store.groups import Group

_TRIES = 4
_LONGEST_WAIT = 60
_WAITING = 64
_WAITING_IN_A_CHAT = 8
_MAX_ID_DIGITS = 19


def number(text: str) -> int | None:
    """An id out of text that anyone may have forged."""
    digits = text.removeprefix("-")
    fits = digits.isascii() and digits.isdigit() and len(digits) <= _MAX_ID_DIGITS and int(digits) < 2**63
    return int(text) if fits else None


@dataclass(slots=True)
class Call:
    """A handler commits first and speaks second. Its first word lets the events behind it go on."""

    desk: Desk
    outbox: Outbox
    event: Command | Press
    name: str = ""
    args: str = ""
    about: Group | None = None
    rights: Right = Right.NONE
    """The sender's, in the group that this is about, as looked up for this call."""
    toast: str = ""
    committed: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def group(self) -> Group:
        assert self.about
        return self.about

    @property
    def sender(self) -> Sender:
        return self.event.sender

    @property
    def t(self) -> Translator:
        language = self.about.settings.language if self.about else self.desk.core.defaults.language
        return translator(spoken(self.sender.language, language) if self.event.private else language)

    @property
    def confidential(self) -> bool:
        """Whether this comes from where cards are shown: in private, or in the group's log chat."""
        return self.event.private or self.event.place.chat == self.group.log_chat_id

    async def _only_admins_read(self) -> bool:
        """A log chat may have been opened up since it was named."""
        if self.event.private or not self.confidential:
            return self.event.private
        group = self.group
        return not await self.desk.port.log_problem(
            group.chat_id, self.event.place.chat, group.log_named_by or 0
        )

    async def say(self, *lines: Piece | None, buttons: Iterable[Iterable[Button]] = ()) -> None:
        await self.reply(compose(*lines, buttons=buttons))

    async def reply(self, message: Outgoing) -> None:
        if self.desk.pacer and not self.event.private:
            self.desk.pacer.note(self.event.place.chat)
        await self._answer(lambda: self.desk.port.reply(self.event, message))

    async def show(self, message: Outgoing) -> None:
        """Replaces the message whose button was pressed, or replies to a command."""
        if isinstance(press := self.event, Press):
            await self._answer(lambda: self.desk.port.update(press, message))
        else:
            await self.reply(message)

    async def remark(self, text: str) -> None:
        """One line: a toast for a press, a reply to a command."""
        if isinstance(self.event, Press):
            self.toast = text
        else:
            await self.say(text)

    async def confide(self, messages: AsyncIterator[Outgoing], resume: str = "") -> None:
        """Answers where members can't read. `resume` is the arguments with which a link asks again."""
        self.committed.set()
        if await self._only_admins_read():
            async for message in messages:
                await self.reply(message)
            return
        t = self.t
        if self.sender.kind == "member":
            try:
                async for message in messages:
                    await self._answer(partial(self.desk.whisper, self.sender.id, message))
                await self.remark(t("I have answered you in private."))
                return
            except PermanentError:
                pass
        link = self.desk.port.start_link("_".join([self.name, str(self.group.id), *resume.split()]))
        await self.say(
            t("That is for admins' eyes only, so I will answer in private."),
            buttons=[[Button(t("Open in private"), url=link)] if link else []],
        )

    async def finish(self) -> None:
        if isinstance(press := self.event, Press):
            await self._answer(lambda: self.desk.port.toast(press, shorten(self.toast, MAX_TOAST)))

    async def _answer(self, send: Callable[[], Awaitable[object]]) -> None:
        """Tries a few times. Only so many answers may wait, or a flood of commands would hold up intake."""
        self.committed.set()
        waiting, chat = self.desk.waiting_answers, self.event.place.chat
        for attempt in count(1):
            try:
                await send()
                return
            except TransientError as error:
                if attempt == _TRIES or waiting[chat] >= _WAITING_IN_A_CHAT or waiting.total() >= _WAITING:
                    raise
                pause = min(error.retry_after or 0.25 * 2**attempt, _LONGEST_WAIT)
            waiting[chat] += 1
            try:
                await asyncio.sleep(pause)
            finally:
                waiting -= Counter([chat])


async def just(message: Outgoing) -> AsyncIterator[Outgoing]:
    yield message
