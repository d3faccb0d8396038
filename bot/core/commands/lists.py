"""/trust, /exempt, /watch and /allow."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import select

from amhate.errors import AmhateError
from amhate.text.phrases import MAX_CHARACTERS, key
from bot.core import buttons, words
from bot.core.call import Call, just, number
from bot.core.commands.review import member_named
from bot.core.events import Command
from bot.core.outgoing import Button, Outgoing, bold, compose, line
from bot.store import tables
from bot.store.groups import Group

MAX_ENTRIES = 500
_PAGE = 12
_REMOVE = {"remove", "off", "-"}


async def _edit(call: Call, field: str, change: Callable[[Any], Any], detail: str) -> None:
    def edit(group: Group) -> None:
        entries = change(getattr(group.settings, field))
        if len(entries) > MAX_ENTRIES:
            raise AmhateError(call.t("The list is full, at {count} entries.", count=MAX_ENTRIES))
        group.settings = group.settings.model_copy(update={field: entries})

    await call.desk.core.groups.change(call.group, edit, call.sender.id, field, detail)


async def _set_id(call: Call, field: str, which: int, listed: bool) -> None:
    await _edit(
        call,
        field,
        lambda ids: ids | {which} if listed else ids - {which},
        f"{'+' if listed else '-'} {which}",
    )


def _removal(call: Call) -> tuple[bool, str]:
    """Whether the arguments start with a word for removing, and the rest of them."""
    first, *rest = call.args.split(maxsplit=1) or [""]
    return (True, "".join(rest)) if first.lower() in _REMOVE else (False, call.args)


def _page(call: Call, heading: str, hint: str, entries: list[tuple[str, str]], start: int = 0) -> Outgoing:
    """A list, with a button that removes each entry. An entry is its label and its arguments."""
    group, shown = call.group, entries[start : start + _PAGE]
    removers = [buttons.make(f"✖ {label}", call.name, group.id, "remove", args) for label, args in shown]
    more = (
        [buttons.make(call.t("More"), call.name, group.id, f"#{start + _PAGE}")]
        if entries[start + _PAGE :]
        else []
    )
    return compose(
        line(bold(heading), f" · {words.title(group)} · {len(entries)}"),
        *(f"• {label}" for label, _ in shown),
        hint,
        buttons=[*buttons.rows(removers, 3), more],
    )


def _start(typed: str) -> int | None:
    return abs(number(typed[1:]) or 0) if typed.startswith("#") and typed[1:].isdigit() else None


def _undo(call: Call, *args: object) -> list[list[Button]]:
    return [[buttons.make(call.t("Undo"), call.name, call.group.id, "remove", *args)]]


async def trust(call: Call) -> None:
    t, settings = call.t, call.group.settings
    removing, typed = _removal(call)
    target = call.event.target if isinstance(call.event, Command) else None
    role = number(typed[1:]) if typed.startswith("r") else None
    role = target.id if target and target.kind == "role" else role
    which = role or member_named(call, typed)
    if which is None:
        entries = [(t("member {id}", id=each), str(each)) for each in sorted(settings.trusted_members)]
        entries += [(t("role {id}", id=each), f"r{each}") for each in sorted(settings.trusted_roles)]
        hint = t("To trust a member, reply to one of their messages with /trust.")
        if call.desk.port.writes_first:
            hint = t("To trust a member or a role, pick them in /trust.")
        await call.confide(just(_page(call, t("Trusted"), hint, entries, _start(typed) or 0)))
        return
    await _set_id(call, "trusted_roles" if role else "trusted_members", which, not removing)
    if removing:
        await call.say(t("Their messages are checked again."))
        return
    await call.say(
        t("Their messages are no longer checked."), buttons=_undo(call, f"r{role}" if role else which)
    )


async def exempt(call: Call) -> None:
    t, event = call.t, call.event
    removing, typed = _removal(call)
    which = number(typed)
    if isinstance(event, Command) and not typed and event.group and event.group.id == call.group.chat_id:
        which = event.target.id if event.target else next(iter(event.sections), None)
    if which is not None:
        await _set_id(call, "exempt", which, not removing)
    if which is None:
        entries = [(str(each), str(each)) for each in sorted(call.group.settings.exempt)]
        hint = t("Send /exempt in a channel or topic, and I will stop checking it.")
        await call.reply(_page(call, t("Exempt channels and topics"), hint, entries, _start(typed) or 0))
    elif removing:
        await call.say(t("That channel or topic is checked again."))
    else:
        listing = [buttons.make(t("Exempt channels and topics"), "exempt", call.group.id)]
        await call.say(
            t("That channel or topic is no longer checked."), buttons=[*_undo(call, which), listing]
        )


def _tag(call: Call, phrase: str) -> str:
    """Stands for a phrase on a button, which the phrase itself may not fit."""
    return "#" + call.desk.vault.fingerprint(call.group.id, key(phrase)).hex()[:12]


def _checked_tag(call: Call, phrase: str) -> str:
    try:
        return _tag(call, phrase)
    except AmhateError:
        raise AmhateError(
            call.t(
                "A listed phrase is a word or a few words, in at most {count} characters.",
                count=MAX_CHARACTERS,
            )
        ) from None


async def _add(call: Call, field: str, phrase: str) -> str:
    phrase = " ".join(phrase.split())
    tag = _checked_tag(call, phrase)
    await _edit(
        call, field, lambda listed: (*(each for each in listed if _tag(call, each) != tag), phrase), "+"
    )
    return tag


async def phrases(call: Call) -> None:
    t, field = call.t, call.name
    removing, typed = _removal(call)
    heading, hint = (
        t("Watch list"),
        t("Messages with one of these are always flagged. Add one with /watch and the phrase."),
    )
    if field == "allow":
        heading, hint = (
            t("Allow list"),
            t("These are left out when I judge a message. Add one with /allow and the phrase."),
        )
    start = None if removing else _start(typed)
    if not typed or start is not None:
        entries = [
            (words.one_line(each, 50), _tag(call, each)) for each in getattr(call.group.settings, field)
        ]
        await call.confide(just(_page(call, heading, hint, entries, start or 0)))
        return
    if not removing:
        tag = await _add(call, field, typed)
        await call.say(line(bold(heading), " · ", t("Added.")), buttons=_undo(call, tag))
        return
    tag = (
        typed if typed.startswith("#") and not isinstance(call.event, Command) else _checked_tag(call, typed)
    )
    if all(_tag(call, each) != tag for each in getattr(call.group.settings, field)):
        raise AmhateError(t("That is not on the list."))
    await _edit(call, field, lambda listed: tuple(each for each in listed if _tag(call, each) != tag), "-")
    await call.remark(t("Taken off the list."))


async def accept_offer(call: Call) -> None:
    """Puts a phrase that a digest offered on the watch list."""
    query = select(tables.offers.c.sealed).filter_by(id=number(call.args) or 0, group_id=call.group.id)
    if not (sealed := await call.desk.store.read(lambda db: db.scalar(query))):
        raise AmhateError(call.t("This button no longer works."))
    await _add(call, "watch", call.desk.vault.open(sealed))
    await call.remark(call.t("Watch list") + " · " + call.t("Added."))
