"""/log: where a group's cards and digests go."""

from contextlib import suppress

from sqlalchemy import Connection

from amhate.errors import AmhateError
from bot.core import buttons, words
from bot.core.call import Call, number
from bot.core.events import Command
from bot.core.i18n import N_
from bot.core.outgoing import Button
from bot.core.port import LogProblem, PermanentError, Right
from bot.store import groups, jobs
from bot.store.groups import Group

_PROBLEMS: dict[LogProblem, str] = {
    "public": N_(
        "People who aren't admins may be able to read that chat. Pick a private one with only admins in it."
    ),
    "unreachable": N_("I can't post there. Add me to that chat and let me send messages and files."),
    "foreign": N_("That chat isn't one that you can name for this group."),
}
_MOST_OFFERED = 8


async def choose(call: Call) -> None:
    event, t = call.event, call.t
    target = event.target if isinstance(event, Command) else None
    if call.args.lower() == "off":
        await _stop(call)
        return
    if target or call.args:
        if (chat := target.id if target else number(call.args)) is None:
            raise AmhateError(
                t("Send /log in the private chat or channel that the cards should go to, or /log off.")
            )
        await _name_chat(call, chat)
        return
    if event.group is None:
        await _subscribe(call)
        return
    if call.desk.port.writes_first:
        await _name_chat(call, event.place.chat)
        return
    await _offer(call)


def _set_gets_cards(db: Connection, call: Call, gets_cards: bool) -> None:
    group, now = call.group, call.desk.clock()
    groups.set_gets_cards(db, group.id, call.sender.id, gets_cards)
    groups.record(db, group.id, now, call.sender.id, "private cards", "on" if gets_cards else "off")
    jobs.hurry(db, group.id, "post", now)


async def _subscribe(call: Call) -> None:
    await call.desk.store.write(_set_gets_cards, call, True)
    text = call.t(
        "Cards and digests of {group} will come to you here. /log off stops them.",
        group=words.title(call.group),
    )
    await call.say(text, buttons=[_next_steps(call)])


async def _stop(call: Call) -> None:
    t = call.t
    if call.event.group is None or call.group.log_chat_id is None:
        await call.desk.store.write(_set_gets_cards, call, False)
        await call.say(t("You will get no more cards of {group} in private.", group=words.title(call.group)))
        return
    await _set_log_chat(call, None)
    await call.say(t("Cards no longer go to the log chat. Cases wait in /queue."))


async def _name_chat(call: Call, chat: int) -> None:
    desk, group, t = call.desk, call.group, call.t
    if call.sender.kind != "member":
        raise AmhateError(t("Send this from your own account."))
    problem = (
        "public"
        if chat == group.chat_id
        else await desk.port.log_problem(group.chat_id, chat, call.sender.id)
    )
    if problem:
        raise AmhateError(t(_PROBLEMS[problem]))
    await _set_log_chat(call, chat)
    await desk.store.write(jobs.hurry, group.id, "post", desk.clock())
    text = t("Cards and digests of {group} will go to that chat.", group=words.title(group))
    await call.say(text, buttons=[_next_steps(call)])


async def _set_log_chat(call: Call, chat: int | None) -> None:
    if Right.CONFIGURE not in call.rights:
        raise AmhateError(call.t("Only an admin who may manage the group can do that."))

    def edit(group: Group) -> None:
        group.log_chat_id, group.log_named_by = chat, call.sender.id

    await call.desk.store.write(groups.unclaim, call.group.id, f"log:{chat}", call.desk.clock())
    await call.desk.core.groups.change(call.group, edit, call.sender.id, "log chat", chat or "off")


async def _offer(call: Call) -> None:
    """Here the command may mean either "cards of this group to me" or "cards of my other group to here"."""
    desk, here, t = call.desk, call.group, call.t
    call.committed.set()
    theirs = await desk.store.read(groups.administered_by, call.sender.id)
    offers: list[Button] = []
    for group in filter(None, map(desk.core.groups.by_id, reversed(theirs))):
        if len(offers) < _MOST_OFFERED and group is not here and group.platform == here.platform:
            # Only a chat fit for its cards is shown even the name of another group.
            with suppress(PermanentError):
                if not await desk.port.log_problem(group.chat_id, here.chat_id, call.sender.id):
                    offers.append(buttons.make(words.title(group), "log", group.id, here.chat_id))
    if offers:
        await call.say(t("Which group's cards should come to this chat?"), buttons=buttons.rows(offers, 2))
        return
    link = desk.port.start_link(f"log_{here.id}")
    await call.say(
        t(
            "Get this group's cards in private, "
            "or add me to a private chat with only admins in it and send /log there."
        ),
        buttons=[[Button(t("Get cards in private"), url=link)]] if link else [],
    )


def _next_steps(call: Call) -> list[Button]:
    t, group = call.t, call.group
    return [
        buttons.make(t("Open the queue"), "queue", group.id),
        buttons.make(t("Settings"), "settings", group.id),
    ]
