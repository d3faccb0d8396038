"""The outbox jobs that write to a group or to one of its members. None of them repeats a name."""

import logging
from contextlib import suppress
from textwrap import wrap

from sqlalchemy import Connection

from bot.core import buttons, words
from bot.core.casework import STALE_SECONDS
from bot.core.desk import Desk
from bot.core.events import Place
from bot.core.i18n import Translator, translator
from bot.core.outgoing import MAX_TEXT, Button, Span, bold, compose
from bot.core.port import PermanentError, Posted
from bot.core.settling import DONE, SKIPPED, Ending
from bot.store import cases, jobs
from bot.store.cases import Case
from bot.store.groups import Group
from bot.store.jobs import Job

log = logging.getLogger(__name__)

NOTICE_SECONDS = 60
_CROWD = 6
# A character can be two units long, and the heading needs room.
_REPOST_CHARACTERS = (MAX_TEXT - 200) // 2


def place_in(group: Group, chat: int, topic: int | None) -> Place:
    return Place(group.chat_id) if chat == group.former_chat_id else Place(chat, topic)


def _appeal_button(desk: Desk, group: Group, case: Case | None) -> Button:
    label = translator(group.settings.language)("Appeal")
    link = desk.port.start_link(f"appeal_{case.id}" if case else "appeal")
    return Button(label, url=link) if link else buttons.make(label, "appeal", *([case.id] if case else []))


async def notify(desk: Desk, group: Group, batch: list[Job]) -> Ending:
    now, t = desk.clock(), translator(group.settings.language)
    live = [job for job in batch if now - job.created_at < STALE_SECONDS]
    latest = {job.case.sender_id: job for job in live if job.case and job.case.status != "overturned"}
    if not latest:
        return SKIPPED
    if len(latest) < _CROWD and not desk.raided(group):
        ending = DONE
        for job in latest.values():
            assert job.case
            try:
                await desk.store.write(_note_notice, desk, job, await _tell(desk, group, job.case))
            except PermanentError as error:
                log.warning("A notice in group %d can't be sent: %s", group.id, error)
                ending = Ending("failed", error.reason)
        return ending
    if desk.crowd_notices.wait(group.id):
        return SKIPPED
    job = next(reversed(latest.values()))
    assert job.case
    text = t("Several messages were removed as likely hate speech. If one was yours, you can appeal.")
    message = compose(text, buttons=[[_appeal_button(desk, group, None)]])
    posted = await desk.send(place_in(group, job.case.chat_id, job.case.topic_id), message)
    desk.crowd_notices.note(group.id)
    await desk.store.write(_note_notice, desk, job, posted)
    return DONE


async def _tell(desk: Desk, group: Group, case: Case) -> Posted | None:
    """Tells a sender in private where that is possible. Returns the notice if it went to the group."""
    t, person = translator(group.settings.language), case.sender_id if case.sender_kind == "member" else None
    if person and desk.port.writes_first:
        with suppress(PermanentError):
            heading = bold(words.title(group))
            appeal = buttons.make(t("Appeal"), "appeal", case.id)
            await desk.whisper(
                person, compose(heading, *await reasons(desk, group, case, t), buttons=[[appeal]])
            )
            return None
    # No mention: whoever taps one sees whom the bot accuses.
    message = compose(
        _why(t, case),
        t("If it was yours, you can appeal.") if person else None,
        buttons=[[_appeal_button(desk, group, case)] if person else []],
    )
    return await desk.send(place_in(group, case.chat_id, case.topic_id), message)


def _why(t: Translator, case: Case) -> str:
    if case.action == "flag":
        return t("An admin removed a message.")
    return t("A message was removed as likely {category}.", category=words.category(t, case.category))


async def reasons(desk: Desk, group: Group, case: Case, t: Translator) -> list[str | None]:
    """What a sender is told in private: why, their strikes, and any mute."""
    now = desk.clock()
    strikes = await desk.store.read(cases.strikes, group.id, case.sender_id, now)
    why = _why(t, case) if case.removed else None
    muted = words.muted(t, group, case) if case.mute == "done" and case.muted(now) else None
    return [why, words.strikes(t, group, strikes) if strikes else None, muted]


def _note_notice(db: Connection, desk: Desk, job: Job, posted: Posted | None) -> None:
    jobs.remove(db, [job])
    if posted:
        jobs.add(
            db, job.group_id, "tidy", desk.clock(), delay=NOTICE_SECONDS, chat=posted.chat, ids=[posted.id]
        )


async def answer_appeal(desk: Desk, group: Group, batch: list[Job]) -> Ending:
    case, t = batch[0].case, translator(group.settings.language)
    if not case or not case.sender_id:
        return SKIPPED
    if case.status == "overturned":
        text = t("An admin accepted your appeal in {group}. The strike is gone.", group=words.title(group))
    else:
        text = t("An admin read your appeal in {group}, and the decision stands.", group=words.title(group))
    await desk.whisper(case.sender_id, compose(text))
    return DONE


async def repost(desk: Desk, group: Group, batch: list[Job]) -> Ending:
    job, t = batch[0], translator(group.settings.language)
    if not (case := job.case) or not case.evidence or case.status != "overturned":
        return SKIPPED
    person = case.sender_id if case.sender_kind == "member" else None
    heading = Span(t("An admin restored a member's message:"), mention=person)
    parts = wrap(case.evidence.text, _REPOST_CHARACTERS, replace_whitespace=False, expand_tabs=False)
    for number in range(job.details.get("parts", 0), len(parts)):
        message = compose(None if number else heading, Span(parts[number], quote=True))
        await desk.send(place_in(group, case.chat_id, case.topic_id), message)
        job.details["parts"] = number + 1
    return DONE
