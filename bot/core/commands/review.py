"""/queue and /history: finding cases."""

from collections.abc import AsyncIterator

from sqlalchemy import Connection

from amhate.errors import AmhateError
from bot.core import buttons, cards, words
from bot.core.call import Call, just, number
from bot.core.events import Command
from bot.core.outgoing import Outgoing, Piece, Span, bold, compose, line
from bot.store import cases, tables
from bot.store.cases import Case

PAGE = 5
_HISTORY = 8
_c = tables.cases.c
# Appeals, then whatever else needs a person, then what the bot removed and nobody has looked at.
_STAGES = (
    (_c.status == "open", _c.appealed_at.is_not(None)),
    (_c.status == "open", _c.appealed_at.is_(None)),
    (_c.status == "handled",),
)


def _page(db: Connection, call: Call, start: int, before: int | None) -> list[tuple[int, Case]]:
    found: list[tuple[int, Case]] = []
    for stage in range(start, len(_STAGES)):
        after = [_c.id < before] if before and stage == start else []
        if room := PAGE + 1 - len(found):
            ours = _c.group_id == call.group.id
            found += [
                (stage, case)
                for case in cases.newest(db, call.desk.vault, room, ours, *_STAGES[stage], *after)
            ]
    return found


async def queue(call: Call) -> None:
    desk, group, t = call.desk, call.group, call.t
    stage, before, *_ = [*map(number, call.args.split()), None, None]

    async def messages() -> AsyncIterator[Outgoing]:
        page = await desk.store.read(_page, call, max(0, stage or 0), before)
        count = t("Open cases: {count}", count=await desk.store.read(cases.count_open, group.id))
        for _, listed in page[:PAGE]:
            if case := await cards.load(desk, listed.id):
                yield await cards.draw(desk, group, case)
        more = (
            [buttons.make(t("More"), "queue", group.id, page[PAGE - 1][0], page[PAGE - 1][1].id)]
            if page[PAGE:]
            else []
        )
        yield compose(
            line(bold(words.title(group)), " · ", count),
            None if page else t("Nothing is waiting for you."),
            buttons=[more],
        )

    await call.confide(messages())


async def show(call: Call) -> None:
    case = await call.desk.store.read(cases.get, call.desk.vault, number(call.args) or 0)
    if not case or case.group_id != call.group.id:
        raise AmhateError(call.t("This button no longer works."))
    card = await cards.draw(call.desk, call.group, await cards.load(call.desk, case.id) or case)
    await call.confide(just(card), str(case.id))


def member_named(call: Call, typed: str) -> int | None:
    """The member whom a command points at, gives the id of, or else replies to."""
    if isinstance(command := call.event, Command):
        if command.target and command.target.kind == "member":
            return command.target.id
        if command.reply_to and number(typed) is None:
            return command.reply_to.sender.id
    return number(typed)


async def history(call: Call) -> None:
    desk, group, t = call.desk, call.group, call.t
    if (member := member_named(call, call.args)) is None:
        raise AmhateError(
            t("Point /history at a member or at their message, or press History on one of their cards.")
        )
    theirs = await desk.store.read(
        cases.newest, desk.vault, _HISTORY, _c.sender_id == member, _c.group_id == group.id
    )
    strikes = await desk.store.read(cases.strikes, group.id, member, desk.clock())
    name = next((case.evidence.name for case in theirs if case.evidence and case.evidence.name), str(member))
    lines: list[Piece] = []
    for case in theirs:
        facts = (
            words.moment(group, case.created_at),
            words.finding(t, case),
            t(words.STATUSES[case.status]),
        )
        lines.append(line(bold(str(case.id)), " · ", " · ".join(facts)))
        if case.evidence and case.evidence.text.strip():
            lines.append(line(Span(words.one_line(case.evidence.text, 80), quote=True)))
    opens = [buttons.make(t("case {number}", number=case.id), "show", group.id, case.id) for case in theirs]
    message = compose(
        line(bold(words.one_line(name)), f" · {words.title(group)}"),
        words.strikes(t, group, strikes),
        *(lines or [t("No cases are stored for this member.")]),
        buttons=buttons.rows(opens, 4),
    )
    await call.confide(just(message), str(member))
