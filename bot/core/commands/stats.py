"""/stats and /digest: a group in figures."""

from collections import Counter, defaultdict
from datetime import date, timedelta

from sqlalchemy import Connection, func, select

from amhate.errors import AmhateError
from amhate.verdict import CATEGORIES
from bot.core import buttons, words
from bot.core.call import Call, just
from bot.core.outgoing import bold, compose, line
from bot.store import cases, tables

DAYS = 30


def _figures(db: Connection, group_id: int, since: date) -> Counter[str]:
    counts, c = tables.counts.c, tables.cases.c
    seen = select(func.sum(counts.messages)).where(counts.group_id == group_id, counts.day >= since)
    figures = Counter({"messages": int(db.scalar(seen) or 0), "open": cases.count_open(db, group_id)})
    query = select(c.category, c.status, c.removal, func.count(), func.count().filter(cases.IS_HATE))
    # In the index's order, so that nothing is sorted.
    query = query.group_by(c.day, c.category, c.status, c.source, c.removal)
    for category, status, removal, count, hateful in db.execute(
        query.where(c.group_id == group_id, c.day >= since)
    ):
        figures.update({"cases": count, "hateful": hateful, category: hateful, f"removal {removal}": count})
        figures["overturned"] += count * (status == "overturned")
    return figures


async def stats(call: Call) -> None:
    desk, group, t = call.desk, call.group, call.t
    figures = await desk.store.read(_figures, group.id, group.day(desk.clock()) - timedelta(days=DAYS - 1))
    shown = defaultdict(lambda: "0", {name: f"{count:,}" for name, count in figures.items()})
    message = compose(
        line(bold(words.title(group)), " · ", t("the last {count} days", count=DAYS)),
        t("Messages checked: {count}", count=shown["messages"]),
        t("Cases: {count}", count=shown["cases"]),
        t("Hateful: {n}", n=shown["hateful"]),
        *(f"• {words.category(t, each)}: {shown[each]}" for each in CATEGORIES if figures[each]),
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
    core, week = call.desk.core, call.args
    if core.digests is None:
        raise AmhateError(call.t("Something went wrong. Please try again."))
    fits_a_link = week.replace("-", "").isalnum() and week.isascii() and len(week) < 20
    message = await core.digests.on_demand(core, call.group, week)
    await call.confide(just(message), week if fits_a_link else "")
