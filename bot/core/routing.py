"""Finds the handler and the group for a command or press, and checks the sender's rights there."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

from amhate.errors import AmhateError
from bot.core import buttons, metrics, words
from bot.core.call import Call, number
from bot.core.commands import (
    about,
    appeals,
    audit,
    check,
    decisions,
    destination,
    export,
    lists,
    panel,
    review,
    stats,
)
from bot.core.events import Command, Press
from bot.core.limits import Recent, Window
from bot.core.outgoing import compose
from bot.core.port import PermanentError, PlatformError, Right, TransientError
from bot.store import groups
from bot.store.groups import Group

log = logging.getLogger(__name__)

REQUESTS_A_MINUTE = 10
_GROUPS_A_PAGE = 8


class _Route(NamedTuple):
    run: Callable[[Call], Awaitable[None]]
    right: Right = Right.NONE
    """If it takes one, a button's or link's first argument is the group that the right must be held in."""
    changes: bool = True
    """Whether later events must wait for it."""


_ROUTES = {
    "check": _Route(check.check, changes=False),
    "report": _Route(check.report),
    "appeal": _Route(appeals.appeal),
    "help": _Route(about.help_, changes=False),
    "privacy": _Route(about.privacy, changes=False),
    "forget": _Route(about.forget),
    "case": _Route(decisions.decide, Right.ADMIN),
    "queue": _Route(review.queue, Right.ADMIN, changes=False),
    "show": _Route(review.show, Right.ADMIN, changes=False),
    "history": _Route(review.history, Right.ADMIN, changes=False),
    "stats": _Route(stats.stats, Right.ADMIN, changes=False),
    "digest": _Route(stats.digest, Right.ADMIN, changes=False),
    "audit": _Route(audit.audit, Right.ADMIN, changes=False),
    "export": _Route(export.export, Right.ADMIN, changes=False),
    "log": _Route(destination.choose, Right.ADMIN),
    "settings": _Route(panel.settings, Right.CONFIGURE),
    "apply": _Route(panel.apply, Right.CONFIGURE),
    "greeting": _Route(panel.greet_in, Right.CONFIGURE),
    "trust": _Route(lists.trust, Right.CONFIGURE),
    "exempt": _Route(lists.exempt, Right.CONFIGURE),
    "watch": _Route(lists.phrases, Right.CONFIGURE),
    "allow": _Route(lists.phrases, Right.CONFIGURE),
    "offer": _Route(lists.accept_offer, Right.CONFIGURE),
}


def _safe_as_link(name: str, carried: list[str]) -> bool:
    """Anyone can make a link and get an admin to tap it, so a link changes nothing of a group's."""
    if name in {"log", "trust", "watch", "allow"}:
        return len(carried) == 1
    return name == "appeal" or (name in _ROUTES and not _ROUTES[name].changes)


class Router:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._requests = Window(REQUESTS_A_MINUTE, 60, clock)
        self._warnings = Window(1, 60, clock)
        self._unplaced: Recent[int, Command] = Recent(1000)
        """Each admin's last command that is waiting for them to pick a group."""

    async def answer(self, call: Call) -> None:
        try:
            try:
                await self._route(call)
            except AmhateError as refusal:
                await call.remark(str(refusal))
            except Exception as error:
                metrics.FAILURES.labels("command").inc()
                if isinstance(error, PlatformError):
                    log.warning("A command could not be answered: %s", error)
                else:
                    log.exception("A command broke its handler.")
                if not (isinstance(error, TransientError) and error.retry_after):
                    await call.remark(call.t("Something went wrong. Please try again."))
            await call.finish()
        finally:
            call.committed.set()

    async def _route(self, call: Call) -> None:
        event, desk = call.event, call.desk
        call.about = desk.core.groups.by_chat(desk.port.name, event.group.id) if event.group else None
        carried = None
        if isinstance(event, Press):
            call.name, *carried = event.data.split(buttons.SEPARATOR)
        elif event.name == "start":
            call.name, *carried = (event.args.strip() or "help").split("_")
            if not _safe_as_link(call.name, carried):
                call.name, carried = "help", []
        else:
            call.name, call.args = event.name, event.args.strip()
        if call.name == "pick" and carried:
            await self._picked(call, carried)
            return
        route = _ROUTES.get(call.name) or _ROUTES["help"]
        if isinstance(event, Press) and call.name not in _ROUTES:
            raise AmhateError(call.t("This button no longer works."))
        if not route.changes:
            call.committed.set()
        if not route.right:
            call.args = call.args if carried is None else " ".join(carried)
            if await self._admit(call):
                await route.run(call)
        elif carried is not None:
            call.args = " ".join(carried[1:])
            await self._run_as_admin(call, route, await _group_named(call, carried))
        elif choices := await self._choices(call):
            await self._ask_which(call, route, choices)
        else:
            await self._run_as_admin(call, route, call.about)

    async def _admit(self, call: Call) -> bool:
        """Counts a member's request. Past the limit they are told once, and then ignored."""
        if self._requests.admit(call.sender.id):
            return True
        # An answer that the platform shows as pending must come, and it disturbs nobody else.
        awaited = isinstance(call.event, Press) or (call.event.private and call.event.group is not None)
        if awaited or self._warnings.admit(call.sender.id):
            await call.remark(call.t("That is too many requests. Please wait a minute."))
        return False

    async def _run_as_admin(self, call: Call, route: _Route, group: Group | None) -> None:
        t = call.t
        if self._requests.wait(call.sender.id) or (group and await _seems_a_member(call, group)):
            # Checking rights takes a call to the platform, and others shouldn't wait on a pest's.
            call.committed.set()
        call.rights = await _rights(call, group) if group else Right.NONE
        if group and route.right in call.rights:
            call.about = group
            if (route.right == Right.CONFIGURE or call.name == "log") and not call.desk.core.groups.serves(
                group
            ):
                # The process that has the group's shard keeps its settings in memory.
                raise AmhateError(t("Please do that in the group itself."))
            await route.run(call)
            return
        if not await self._admit(call):
            return
        if Right.ADMIN in call.rights:
            raise AmhateError(t("Only an admin who may manage the group can do that."))
        if group is None and call.event.group is None and isinstance(call.event, Command):
            raise AmhateError(t("I know no group of yours. Add me to one, or send /settings there first."))
        raise AmhateError(t("Only an admin of the group can do that."))

    async def _choices(self, call: Call) -> list[Group]:
        """The groups that a command may be about, when it isn't given in one: in private, or in a log chat."""
        desk = call.desk
        if call.about is None:
            theirs = await desk.store.read(groups.administered_by, call.sender.id)
            known = filter(None, map(desk.core.groups.by_id, theirs))
            here = [group for group in known if group.platform == desk.port.name and group.left_at is None]
            log_chats = {group.log_chat_id for group in here}
            return [group for group in here if group.chat_id not in log_chats] or here
        if call.name == "log" and call.args.lower() != "off":
            return []
        return [
            group
            for group in desk.core.groups.served(desk.port.name)
            if group.log_chat_id == call.about.chat_id != group.chat_id
        ]

    async def _ask_which(self, call: Call, route: _Route, choices: list[Group], start: int = 0) -> None:
        if len(choices) > 1:
            call.committed.set()
        page = choices[start : start + _GROUPS_A_PAGE]
        if len(choices) > 1:
            page = [group for group in page if Right.ADMIN in await _rights(call, group)]
        more = start + _GROUPS_A_PAGE < len(choices)
        if len(page) <= 1 and not more and not start:
            await self._run_as_admin(call, route, page[0] if page else None)
            return
        if isinstance(call.event, Command):
            self._unplaced[call.sender.id] = call.event
        picks = [buttons.make(words.title(group), "pick", group.id, call.name) for group in page]
        onward = [buttons.make(call.t("More"), "pick", 0, call.name, start + _GROUPS_A_PAGE)] if more else []
        await call.show(compose(call.t("Which group?"), buttons=[*buttons.rows(picks, 2), onward]))

    async def _picked(self, call: Call, carried: list[str]) -> None:
        _, name, start, *_ = [*carried, "", ""]
        route = _ROUTES.get(name)
        if not route or not route.right:
            raise AmhateError(call.t("This button no longer works."))
        call.name = name
        if start:
            await self._ask_which(call, route, await self._choices(call), abs(number(start) or 0))
            return
        if (typed := self._unplaced.pop(call.sender.id, None)) and typed.name == name:
            call.args = typed.args.strip()
        await self._run_as_admin(call, route, await _group_named(call, carried))


async def _group_named(call: Call, carried: list[str]) -> Group | None:
    group_id = number(carried[0]) if carried else None
    return await call.desk.core.groups.fetch(call.desk.port.name, group_id) if group_id else None


async def _seems_a_member(call: Call, group: Group) -> bool:
    if call.event.group is None or call.sender.admin is not None:
        return call.sender.admin is False
    with suppress(PlatformError):
        return not await call.desk.is_admin(group, call.sender.id)
    return False


async def _rights(call: Call, group: Group) -> Right:
    """Asked of the platform every time."""
    desk, sender, here = call.desk, call.sender, call.event.group
    if sender.kind == "group" and here and here.id == group.chat_id:
        # Only an admin can speak as the group. Acting on a case takes a press, which names the person.
        return Right.ADMIN | Right.CONFIGURE
    if sender.kind != "member" or group.left_at is not None:
        return Right.NONE
    try:
        rights = await desk.port.rights(group.chat_id, sender.id)
    except PermanentError:
        return Right.NONE
    if Right.ADMIN in rights:
        await desk.store.write(groups.note_admins, group.id, [sender.id])
    return rights
