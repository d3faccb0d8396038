"""/queue, /history, /stats and /digest."""

from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from datetime import date, timedelta

from sqlalchemy import Connection, func, select

from amhate.errors import AmhateError
from amhate.verdict import CATEGORIES
from bot.core import buttons, cards, words
from bot.core.call import Call, just, number
from bot.core.events import Command
from bot.core.outgoing import Outgoing, Piece, Span, bold, compose, line
from bot.store import cases, tables
from bot.store.cases import Case

PAGE = 5
STATS_DAYS = 30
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


def _open_cases(db: Connection, group_id: int) -> int:
    return db.execute(select(func.count()).where(_c.group_id == group_id, _c.status == "open")).scalar_one()


async def queue(call: Call) -> None:
    desk, group, t = call.desk, call.group, call.t
    stage, before, *_ = [*map(number, call.args.split()), None, None]

    async def messages() -> AsyncIterator[Outgoing]:
        page = await desk.store.read(_page, call, max(0, stage or 0), before)
        count = t("Open cases: {count}", count=await desk.store.read(_open_cases, group.id))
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
    """The member whom a command points at, replies to, or gives the id of."""
    if isinstance(command := call.event, Command):
        if command.target and command.target.kind == "member":
            return command.target.id
        if command.reply_to:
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
            words.category(t, case.category),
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


def _figures(db: Connection, group_id: int, since: date) -> Counter[str]:
    counts = tables.counts.c
    seen = select(func.sum(counts.messages)).where(counts.group_id == group_id, counts.day >= since)
    figures = Counter({"messages": int(db.scalar(seen) or 0), "open": _open_cases(db, group_id)})
    # In the index's order, so that nothing is sorted.
    key = (_c.day, _c.category, _c.status, _c.source, _c.removal)
    for _, category, status, source, removal, count in db.execute(
        select(*key, func.count()).where(_c.group_id == group_id, _c.day >= since).group_by(*key)
    ):
        is_hate = status == "confirmed" or (source == "model" and status != "overturned")
        figures.update({"cases": count, category: count * is_hate, f"removal {removal}": count})
        figures["overturned"] += count * (status == "overturned")
    return figures


async def stats(call: Call) -> None:
    desk, group, t = call.desk, call.group, call.t
    since = group.day(desk.clock()) - timedelta(days=STATS_DAYS - 1)
    figures = await desk.store.read(_figures, group.id, since)
    shown = defaultdict(lambda: "0", {name: f"{count:,}" for name, count in figures.items()})
    message = compose(
        line(bold(words.title(group)), " · ", t("the last {count} days", count=STATS_DAYS)),
        t("Messages checked: {count}", count=shown["messages"]),
        t("Cases: {count}", count=shown["cases"]),
        *(f"  {words.category(t, category)}: {shown[category]}" for category in CATEGORIES),
        t("Removed: {count}", count=shown["removal done"]),
        t("Could not be removed: {count}", count=shown["removal failed"])
        if figures["removal failed"]
        else None,
        t("Marked not hate: {count}", count=shown["overturned"]),
        t("Open cases: {count}", count=shown["open"]),
        buttons=[[buttons.make(t("Open the queue"), "queue", group.id)] if figures["open"] else []],
    )
    await call.confide(just(message))


async def digest(call: Call) -> None:
    core = call.desk.core
    if core.digest is None:
        raise AmhateError(call.t("Something went wrong. Please try again."))
    resume = (
        call.args
        if call.args.replace("-", "").isalnum() and call.args.isascii() and len(call.args) < 20
        else ""
    )
    await call.confide(just(await core.digest(core, call.group, call.args)), resume)
