"""The way of a message: read it, decide, and commit the decision with the counts and the cursor."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from sqlalchemy import Connection, delete

from bot.core import metrics
from bot.core.casework import STALE_SECONDS, Casework, unproven
from bot.core.desk import Desk
from bot.core.events import Cursor, Message
from bot.core.policy import Decision, Reading, Standing, decide
from bot.core.reading import NOTHING
from bot.core.settings import Settings
from bot.store import cases, tables
from bot.store.groups import Group
from bot.store.sql import insert_new, upsert

UNREAD = Decision("allow", NOTHING)
_LABELS = ("messages", "positive", "neutral", "offensive", "hate")
_ANYONE = Standing()


class _Item(NamedTuple):
    message: Message
    group: Group
    reading: Reading
    tentative: Decision
    """For a member with a clean record. Only messages that this doesn't allow need anything looked up."""


def is_exempt(message: Message, settings: Settings) -> bool:
    sender = message.sender
    return (
        sender.id in settings.trusted_members
        or not settings.trusted_roles.isdisjoint(sender.roles)
        or not settings.exempt.isdisjoint(message.sections)
    )


def save_cursors(db: Connection, platform: str, cursors: Iterable[Cursor]) -> None:
    rows = [
        {"platform": platform, "key": key, "position": position} for key, position in dict(cursors).items()
    ]
    upsert(db, tables.cursors, [row for row in rows if row["position"]])
    if ended := [row["key"] for row in rows if not row["position"]]:
        db.execute(delete(tables.cursors).filter_by(platform=platform).where(tables.cursors.c.key.in_(ended)))


async def moderate(
    desk: Desk, messages: Sequence[tuple[Message, Group]], cursors: Sequence[Cursor]
) -> list[Decision]:
    """One decision for each message, in order, all committed in one transaction."""
    started, points = time.perf_counter(), desk.core.points
    checked = {at: pair for at, pair in enumerate(messages) if not is_exempt(pair[0], pair[1].settings)}
    readings = await desk.core.reader.read([(message, group.settings) for message, group in checked.values()])
    items = [
        _Item(message, group, reading, decide(reading, group.settings, points, _ANYONE))
        for (message, group), reading in zip(checked.values(), readings, strict=True)
    ]
    now = desk.clock()
    decisions, opened = await desk.store.write(_commit, desk, items, cursors, now)
    for item in opened:
        if now - item.message.sent_at < STALE_SECONDS:
            desk.fresh_cases.note(item.group.id)
    for action, count in Counter(decision.action for decision in decisions).items():
        metrics.MESSAGES.labels(desk.port.name, action).inc(count)
    metrics.DECISION_SECONDS.observe(time.perf_counter() - started)
    decided = dict(zip(checked, decisions, strict=True))
    return [decided.get(at, UNREAD) for at in range(len(messages))]


def _commit(
    db: Connection, desk: Desk, items: list[_Item], cursors: Sequence[Cursor], now: float
) -> tuple[list[Decision], list[_Item]]:
    decisions, opened = [], []
    counts: dict[tuple[int, date], dict[str, int]] = defaultdict(lambda: dict.fromkeys(_LABELS, 0))
    for item in items:
        message, group, reading, decision = item
        new = not message.edited
        if message.album:
            new &= _note_album_item(Casework(db, desk.vault, group, now), message)
        if decision.action != "allow":
            decision, is_case, repeat = _consider(Casework(db, desk.vault, group, now), desk, item)
            new &= not repeat
            opened += [item] * is_case
        if new:
            day = counts[group.id, group.day(message.sent_at)]
            day["messages"] += 1
            if (verdict := reading.own[0]).judged:
                day[verdict.label.rpartition("_")[2]] += 1
        decisions.append(decision)
    rows = [
        {"group_id": group_id, "day": day, **numbers} for (group_id, day), numbers in sorted(counts.items())
    ]
    upsert(db, tables.counts, rows, "add")
    save_cursors(db, desk.port.name, cursors)
    return decisions, opened


def _note_album_item(work: Casework, message: Message) -> bool:
    """Remembers an item, and sends it after its album if that has gone. False if it was known."""
    row = {"group_id": work.group.id, "album": message.album, "message_id": message.id, "at": work.now}
    if not insert_new(work.db, tables.album_items, row):
        return False
    if (case := work.find(message)) and case.removed:
        unless_admin = None if case.decided_at else unproven(message.sender)
        work.queue("delete", case, chat=case.chat_id, ids=[message.id], unless_admin=unless_admin)
    return True


def _consider(work: Casework, desk: Desk, item: _Item) -> tuple[Decision, bool, bool]:
    """The final decision, whether it opened a case, and whether this message had one already."""
    message, group, reading, tentative = item
    sender, nothing = message.sender, Decision("allow", tentative.verdict)
    earlier, fingerprint = work.find(message), work.fingerprint(message)
    repeat = earlier is not None and earlier.message_id == message.id
    if earlier and (earlier.removed or earlier.fingerprint == fingerprint):
        return nothing, False, repeat
    if cases.is_cleared(work.db, group.id, fingerprint):
        return nothing, False, repeat
    admin = sender.admin if sender.admin is not None else desk.is_known_admin(group, sender.id)
    strikes = cases.strikes(work.db, group.id, sender.id, message.sent_at) if tentative.strike else 0
    if earlier and (earlier.strike_until or 0) > message.sent_at:
        strikes -= 1
    decision = decide(reading, group.settings, desk.core.points, Standing(sender.kind, admin, strikes))
    if (
        earlier
        and earlier.status == "open"
        and decision.action == "flag"
        and decision.verdict.hate < earlier.score
    ):
        return decision, False, repeat
    work.open(message, decision, earlier, list(reading.watched) if decision.source == "watch" else None)
    return decision, True, repeat
