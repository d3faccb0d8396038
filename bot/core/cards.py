"""The cards that admins decide from."""

import asyncio
import logging
import re
from collections import Counter
from typing import Any

from sqlalchemy import Connection

from bot.core import buttons, questions, verbs, words
from bot.core.desk import Desk
from bot.core.i18n import N_, Translator, translator
from bot.core.outgoing import Button, Outgoing, Piece, Span, Text, bold, compose, line, shorten
from bot.core.reading import watched, without_allowed
from bot.store import cases
from bot.store.cases import Case, Evidence, Progress, Source
from bot.store.groups import Group

log = logging.getLogger(__name__)

EXCERPT = 1000
_MAX_MARKS = 5
_MAX_MARKED_PLACES = 20
_EXPLAIN_PATIENCE = 5
LABELS: dict[verbs.Verb, str] = {
    "delete": N_("Delete"),
    "clear": N_("Not hate"),
    "keep": N_("Keep removed"),
    "mute": N_("Mute"),
    "unmute": N_("Unmute"),
    "ban": N_("Ban"),
    "unban": N_("Unban"),
    "repost": N_("Repost"),
    "reopen": N_("Undo"),
}
_SOURCES: dict[Source, str] = {
    "quote": N_("The sender only quoted this."),
    "watch": N_("It matches the watch list."),
}
_PROGRESS: dict[str, dict[Progress, str]] = {
    "removal": {
        "pending": N_("Removing the message…"),
        "done": N_("The message was deleted."),
        "failed": N_("The message is still up: I could not remove it."),
    },
    "mute": {
        "pending": N_("Muting…"),
        "failed": N_("I could not mute the sender."),
        "skipped": N_("The sender was not muted."),
        "undoing": N_("Lifting the mute…"),
        "undone": N_("The mute was lifted."),
        "kept": N_("The sender stays muted or banned because of another case."),
    },
    "ban": {
        "pending": N_("Banning…"),
        "done": N_("The sender is banned."),
        "failed": N_("I could not ban the sender."),
        "undoing": N_("Lifting the ban…"),
        "undone": N_("The ban was lifted."),
        "kept": N_("The sender stays banned because of another case."),
    },
    "repost": {"done": N_("The text was reposted."), "failed": N_("I could not repost the text.")},
}


async def load(desk: Desk, case_id: int) -> Case | None:
    """A case, with the words that weighed most. They are worked out the first time that a card needs them."""
    case = await desk.store.read(cases.get, desk.vault, case_id)
    if not (case and case.evidence and case.evidence.marks is None):
        return case
    text, group = case.evidence.text, desk.core.groups.by_id(case.group_id)
    try:
        async with asyncio.timeout(_EXPLAIN_PATIENCE):
            marks = await desk.core.batcher.explain(without_allowed(text, group.settings) if group else text)
    except Exception as error:
        log.warning("A card goes without marked words: %s", type(error).__name__)
        return case

    def keep(db: Connection) -> Case | None:
        fresh = cases.get(db, desk.vault, case_id)
        if fresh and fresh.evidence and fresh.evidence.text == text:
            fresh.evidence.marks = marks[:_MAX_MARKS]
            cases.save(db, desk.vault, fresh)
        return fresh

    return await desk.store.write(keep)


async def draw(desk: Desk, group: Group, case: Case) -> Outgoing:
    now = desk.clock()
    return card(group, case, await desk.store.read(cases.strikes, group.id, case.sender_id, now), now)


def excerpt(evidence: Evidence, limit: int = EXCERPT) -> Text:
    """The text as a quotation, its heaviest words in bold. A long one is cut round the heaviest."""
    text, marks = evidence.text.strip(), [mark for mark in evidence.marks or () if mark.strip()]
    if (
        marks
        and len(text) > limit // 2
        and (at := text.find(marks[0])) > limit // 3
        and shorten(text, limit) != text
    ):
        text = "…" + text[at - limit // 4 :]
    text = shorten(text, limit)
    pattern = "|".join(map(re.escape, sorted(marks, key=len, reverse=True)))
    pieces = re.split(f"({pattern})", text, maxsplit=_MAX_MARKED_PLACES, flags=re.I) if marks else [text]
    return line(*(Span(piece, "bold" if at % 2 else "plain", quote=True) for at, piece in enumerate(pieces)))


def _heading(t: Translator, case: Case) -> str:
    if case.status == "overturned":
        return "✅ " + t("Not hate")
    if case.status == "open" and case.appealed_at:
        return "✋ " + t("Appeal")
    if case.status == "open" and case.action == "escalate":
        return "🚨 " + t("Urgent")
    if case.removal == "done":
        return "🗑 " + t("Removed")
    return "📣 " + t("Reported") if case.source == "report" else "🚩 " + t("Flagged")


def _state(t: Translator, group: Group, case: Case, now: float) -> list[str]:
    lines = [t(_SOURCES[case.source])] if case.source in _SOURCES else []
    if case.source == "quote" and case.evidence and watched([case.evidence.text], group.settings):
        lines.append(t(_SOURCES["watch"]))
    if case.reported_at:
        lines.append(t("A member reported it."))
    lines += [t(said[state]) for field, said in _PROGRESS.items() if (state := getattr(case, field)) in said]
    if case.mute == "done" and case.muted(now):
        lines.append(words.muted(t, group, case))
    if "repost" in verbs.possible(case, now):
        lines.append(t("It no longer counts against the sender. Repost quotes its text in the group."))
    if case.decided_at:
        lines.append(decided(t, case))
    return lines


def decided(t: Translator, case: Case) -> str:
    name = words.one_line(case.evidence.decider) if case.evidence else ""
    return t("Decided by {name}.", name=name or t("an admin"))


def card(group: Group, case: Case, strikes: int, now: float) -> Outgoing:
    t, evidence = translator(group.settings.language), case.evidence
    sender = (words.one_line(evidence.name) if evidence else "") or t("a member")
    text: Piece = t("The text has been erased.")
    if evidence and not evidence.forgotten:
        text = excerpt(evidence) or t("It has no text.")
    link = evidence.link if evidence and case.removal != "done" else None

    def button(verb: verbs.Verb) -> Button:
        label = t("Restore") if verb == "clear" and case.removed else t(LABELS[verb])
        return buttons.make(
            label, "case", group.id, verb, case.id, case.revision, danger=verb in {"delete", "ban"}
        )

    possible = verbs.possible(case, now)
    on_sender = [verb for verb in possible if verb in {"mute", "unmute", "ban", "unban"}]
    history = [buttons.make(t("History"), "history", group.id, case.sender_id)] if case.sender_id else []
    return compose(
        line(bold(_heading(t, case)), f" · {words.title(group)} · ", t("case {number}", number=case.id)),
        t(
            "Score: {score}, {category}",
            score=words.score(case.score),
            category=words.finding(t, case),
        ),
        t("A member asked me about this in the group. It doesn't count against them.")
        if case.sender_id == questions.NOBODY.id
        else line(
            t("From: {name}", name=sender), f" · {words.strikes(t, group, strikes)}" if strikes else ""
        ),
        text,
        *_state(t, group, case, now),
        Span(t("Open the message"), url=link) if link else None,
        buttons=[
            [button(verb) for verb in possible if verb not in on_sender],
            [*map(button, on_sender), *history],
        ],
    )


def _queue_button(t: Translator, group: Group) -> Button:
    return buttons.make(t("Open the queue"), "queue", group.id)


def merged(group: Group, categories: Counter[Any], removals: Counter[Any], samples: list[Case]) -> Outgoing:
    """One card for many cases."""
    t, total = translator(group.settings.language), categories.total()
    done, pending = removals["done"], removals["pending"]
    return compose(
        line(bold("🗂 " + t("New cases: {count}", count=total)), f" · {words.title(group)}"),
        ", ".join(f"{words.category(t, which)}: {count}" for which, count in categories.most_common()),
        t(
            "Removed: {done}. Being removed: {pending}. Still up: {up}.",
            done=done,
            pending=pending,
            up=total - done - pending,
        ),
        *(
            Span(words.one_line(case.evidence.text, 120), quote=True)
            for case in samples
            if case.evidence and case.evidence.text.strip()
        ),
        buttons=[[_queue_button(t, group)]],
    )


def raid_alert(group: Group) -> Outgoing:
    t = translator(group.settings.language)
    return compose(
        bold("🚨 " + t("Possible raid in {group}", group=words.title(group))),
        t(
            "Hateful messages are arriving fast, so I am merging their cards. "
            "Slow mode or closing the group to new members can help."
        ),
        words.conduct(t, group.settings),
        buttons=[[_queue_button(t, group), buttons.make(t("Settings"), "settings", group.id)]],
    )
