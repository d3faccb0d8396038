"""The outbox jobs that remove messages and restrain senders."""

from sqlalchemy import Connection

from bot.core.casework import STALE_SECONDS
from bot.core.desk import Desk
from bot.core.events import Sender
from bot.core.port import MAX_DELETE_BATCH, PermanentError, TransientError
from bot.core.settling import DONE, SKIPPED, Ending
from bot.store import cases, groups
from bot.store.groups import Group
from bot.store.jobs import Job

# Telegram takes a mute that ends in under 30 seconds to mean for ever.
_SHORTEST_MUTE = 60
_TRIES_AT_ADMINS = 3


async def _admins_behind(desk: Desk, group: Group, batch: list[Job]) -> set[int]:
    """The senders who are admins. If the platform won't say, those last seen to be, so that moderation goes on."""
    if not (senders := {sender for job in batch if (sender := job.details.get("unless_admin"))}):
        return set()
    try:
        return await desk.admins_among(group, senders)
    except (PermanentError, TransientError) as error:
        tries = 1 + max(job.attempts for job in batch)
        if isinstance(error, TransientError) and (error.retry_after or tries < _TRIES_AT_ADMINS):
            raise
    return senders.intersection(await desk.store.read(groups.admins_of, group.id))


async def _spare_admins(desk: Desk, group: Group, batch: list[Job]) -> list[Job]:
    """Turns the cases of senders who prove to be admins into flags, and gives the other jobs."""
    rest, spared, admins = [], set(), await _admins_behind(desk, group, batch)
    for job in batch:
        if job.case_id and job.details.get("unless_admin") in admins:
            spared.add(job.case_id)
        else:
            rest.append(job)

    def write(db: Connection) -> None:
        for case in cases.by_ids(db, desk.vault, spared).values():
            case.action, case.status = "flag", "open" if case.status == "handled" else case.status
            case.removal = case.mute = case.muted_until = case.strike_until = None
            cases.save(db, desk.vault, case)

    if spared:
        await desk.store.write(write)
    return rest


async def delete(desk: Desk, group: Group, batch: list[Job]) -> Ending:
    chat = batch[0].details["chat"]
    if chat == group.former_chat_id:
        raise PermanentError("the chat was replaced, and its messages are out of reach", "unreachable")
    wanted = await _spare_admins(desk, group, [job for job in batch if not job.case or job.case.removed])
    ids = sorted({each for job in wanted for each in job.details["ids"]})
    for start in range(0, len(ids), MAX_DELETE_BATCH):
        try:
            await desk.port.delete(group.chat_id, chat, ids[start : start + MAX_DELETE_BATCH])
        except PermanentError as error:
            if error.reason != "gone":
                raise
    for job in wanted:
        # Gone, even if an admin called it off while the call was under way.
        job.details["sent"] = True
    return DONE if wanted else SKIPPED


async def set_mute(desk: Desk, group: Group, batch: list[Job]) -> Ending:
    """Makes the platform agree with all of the sender's cases, whichever of them changed."""
    if not await _spare_admins(desk, group, batch):
        return SKIPPED
    job, now = batch[-1], desk.clock()
    user = job.details["user"]
    until, banned = await desk.store.read(cases.restraints, group.id, user)
    if banned or (job.kind == "mute" and (until <= now or now - job.created_at > STALE_SECONDS)):
        # On Telegram, changing what a banned member may do would let them back in.
        return SKIPPED
    if until > now:
        # Each of a raider's messages queues a mute, and one call serves all that were decided before it.
        if desk.muted_until.get((group.id, user)) != until:
            await desk.port.mute(group.chat_id, user, max(until, now + _SHORTEST_MUTE))
            desk.muted_until[group.id, user] = until
        return DONE if job.kind == "mute" else SKIPPED
    desk.muted_until.pop((group.id, user), None)
    try:
        await desk.port.unmute(group.chat_id, user)
    except PermanentError as error:
        if error.reason != "gone":
            raise
    return DONE


async def set_ban(desk: Desk, group: Group, batch: list[Job]) -> Ending:
    job = batch[0]
    sender = Sender(job.details["user"], kind=job.details["sender_kind"])
    _, banned = await desk.store.read(cases.restraints, group.id, sender.id)
    if banned != (job.kind == "ban"):
        return SKIPPED
    desk.muted_until.pop((group.id, sender.id), None)
    try:
        await (desk.port.ban if banned else desk.port.unban)(group.chat_id, sender)
    except PermanentError as error:
        if banned or error.reason != "gone":
            raise
    return DONE
