"""The outbox jobs that write to a group's admins."""

import logging
from collections import Counter
from contextlib import suppress
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, func, insert, select

from bot.core import cards, parcels, words
from bot.core.desk import RAID_CASES, Desk
from bot.core.events import Place
from bot.core.i18n import translator
from bot.core.member_mail import place_in
from bot.core.outgoing import Outgoing, compose
from bot.core.port import PermanentError, PlatformError, Posted, Right
from bot.core.settling import DONE, SKIPPED, Ending, Hold
from bot.store import cases, groups, jobs, tables
from bot.store.cases import Case
from bot.store.erasing import DAY
from bot.store.groups import Group
from bot.store.jobs import Job

log = logging.getLogger(__name__)

MERGE_SECONDS = 20
POST_WAIT_DAYS = 7
_FEW = 3
_REALERT_SECONDS = 30 * 60
_LOOK_AGAIN_SECONDS = 600


class _Destination(NamedTuple):
    place: Place
    private: bool


async def _destinations(desk: Desk, group: Group) -> list[_Destination]:
    """Where the group's cards may go at this moment. Admins get demoted, and channels get opened up."""
    port, found = desk.port, []
    if group.left_at is not None:
        return []
    if group.log_chat_id is not None:
        problem = await port.log_problem(group.chat_id, group.log_chat_id, group.log_named_by or 0)
        if problem is None:
            found.append(_Destination(Place(group.log_chat_id), private=False))
        else:
            await _report_log_chat(desk, group, problem)
    for user in await desk.store.read(groups.admins_of, group.id, gets_cards=True):
        if Right.ADMIN in await port.rights(group.chat_id, user):
            found.append(_Destination(await port.private_chat(user), private=True))
        else:
            await desk.store.write(groups.drop_admin, group.id, user)
    return found


async def _report_log_chat(desk: Desk, group: Group, problem: str) -> None:
    """Says once that the log chat gets no cards: to the admin who named it, or there if they are gone."""
    key, t = f"log:{group.log_chat_id}", translator(group.settings.language)
    if await desk.store.write(groups.claim, group.id, key, desk.clock()):
        log.warning("The log chat of group %d is %s, and gets no cards.", group.id, problem)
        text = t(
            "The log chat of {group} is no longer private, or I can't post there. "
            "Cases wait in /queue until that is mended.",
            group=words.title(group),
        )
        with suppress(PlatformError):
            if Right.ADMIN in await desk.port.rights(group.chat_id, namer := group.log_named_by or 0):
                await desk.whisper(namer, compose(text))
            else:
                await desk.send(Place(group.log_chat_id or 0), compose(text))


async def _deliver(desk: Desk, to: list[_Destination], job: Job, message: Outgoing) -> bool:
    """Sends to each destination that the job hasn't reached yet, and says whether any has been."""
    reached = job.details.setdefault("reached", {})
    for place, private in to:
        if str(place.chat) not in reached:
            try:
                reached[str(place.chat)] = (await desk.send(place, message, private)).id
            except PermanentError as error:
                log.warning("A %s for group %d can't be sent: %s", job.kind, job.group_id, error)
    return bool(reached)


async def send_cards(desk: Desk, group: Group, batch: list[Job]) -> Ending:
    if not (to := await _destinations(desk, group)):
        return SKIPPED
    crowded = not batch[0].details.get("alone") and (len(batch) >= RAID_CASES or desk.raided(group))
    if crowded and await desk.store.write(_merge, desk, group, desk.raided(group)):
        raise Hold(MERGE_SECONDS)
    reached = False
    for job in batch:
        if case := await cards.load(desk, job.case_id or 0):
            reached |= await _deliver(desk, to, job, await cards.draw(desk, group, case))
            await desk.store.write(_note_cards, desk, job, case)
    if crowded:
        raise Hold(MERGE_SECONDS)
    return DONE if reached else Ending("failed")


def _note_cards(db: Connection, desk: Desk, job: Job, drawn: Case) -> None:
    jobs.remove(db, [job])
    for chat, message_id in job.details["reached"].items():
        db.execute(
            insert(tables.cards), {"case_id": drawn.id, "chat_id": int(chat), "message_id": message_id}
        )
    if cases.get(db, desk.vault, drawn.id) != drawn:
        jobs.refresh_cards(db, [drawn], desk.clock())


def _merge(db: Connection, desk: Desk, group: Group, raid: bool) -> bool:
    """Raises the alarm if it is a raid, and replaces the group's waiting cards with one unless they are few."""
    outbox, table, now = tables.outbox, tables.cases, desk.clock()
    waiting = (
        outbox.c.group_id == group.id,
        outbox.c.kind == "card",
        outbox.c.details["alone"].as_integer().is_(None),
    )
    theirs = table.c.id.in_(select(outbox.c.case_id).where(*waiting))
    tally = select(table.c.category, table.c.removal, func.count()).where(theirs)
    categories, removals = Counter[Any](), Counter[Any]()
    for category, removal, count in db.execute(tally.group_by(table.c.category, table.c.removal)):
        categories[category] += count
        removals[removal] += count
    groups.unclaim(db, group.id, "raid", now - _REALERT_SECONDS)
    if raid and groups.claim(db, group.id, "raid", now):
        parcels.queue(db, desk.vault, group, cards.raid_alert(group), now, fleeting=True)
    if categories.total() <= _FEW:
        return False
    samples = list(db.scalars(select(table.c.id).where(theirs).order_by(table.c.id.desc()).limit(_FEW)))
    db.execute(delete(outbox).where(*waiting))
    jobs.add(
        db, group.id, "post", now, fleeting=True, categories=categories, removals=removals, samples=samples
    )
    return True


async def _draw_post(desk: Desk, group: Group, job: Job) -> Outgoing:
    """A post that isn't ready-made is drawn when it is sent, so that it quotes nothing erased meanwhile."""
    core, details = desk.core, job.details
    if job.sealed:
        return parcels.unpack(desk.vault, job.sealed)
    if "period" in details:
        assert core.digests
        return await core.digests.again(core, group, details["period"])
    samples = await desk.store.read(cases.newest, desk.vault, _FEW, tables.cases.c.id.in_(details["samples"]))
    return cards.merged(group, Counter(details["categories"]), Counter(details["removals"]), samples)


async def refresh(desk: Desk, group: Group, batch: list[Job]) -> Ending:
    case_id, table = batch[0].case_id or 0, tables.cards
    query = select(table.c.chat_id, table.c.message_id).filter_by(case_id=case_id)
    posted = await desk.store.read(lambda db: [Posted(*row) for row in db.execute(query)])
    allowed = {place.chat: private for place, private in await _destinations(desk, group)}
    if not (case := await cards.load(desk, case_id)):
        return SKIPPED
    card = await cards.draw(desk, group, case)
    for each in posted:
        # A former admin's card learns nothing new, but it does lose its text when the case does.
        if each.chat in allowed or case.evidence is None or case.evidence.forgotten:
            await desk.turn(each.chat, allowed.get(each.chat, True))
            try:
                await desk.port.edit(each, card)
            except PermanentError as error:
                log.debug("A card of group %d can't be updated: %s", group.id, error)
    if case.evidence is None and case.status != "open":
        await desk.store.write(lambda db: db.execute(delete(table).filter_by(case_id=case_id)).close())
    return DONE


async def post(desk: Desk, group: Group, batch: list[Job]) -> Ending:
    job = batch[0]
    to = await _destinations(desk, group)
    if job.details.get("reached") and not to:
        return DONE
    if to and await _deliver(desk, to, job, await _draw_post(desk, group, job)):
        return DONE
    if (chat := job.details.get("or_in")) and group.left_at is None:
        await desk.send(place_in(group, chat, None), await _draw_post(desk, group, job))
        return DONE
    waits = 0 if job.details.get("fleeting") else min(POST_WAIT_DAYS, group.settings.retention_days)
    if to or desk.clock() - job.created_at >= DAY * waits:
        return Ending("failed") if to else SKIPPED
    await desk.store.write(jobs.postpone, batch, desk.clock() + _LOOK_AGAIN_SECONDS)
    raise Hold(0)
