"""/audit: which admin changed or decided what."""

from typing import Any

from sqlalchemy import Connection, Row, select

from amhate.verdict import CATEGORIES
from bot.core import buttons, cards, fields, words
from bot.core.call import Call, just, number
from bot.core.i18n import N_, Translator
from bot.core.outgoing import Span, bold, compose, line
from bot.core.settings import STEPS
from bot.core.verbs import VERBS
from bot.store import cases, tables

PAGE = 10
_NAMES = {
    "added": N_("Added the bot"),
    "export": N_("Exported the cases"),
    "private cards": N_("Cards in private"),
    "log chat": N_("Log chat"),
    "trusted_members": N_("Trusted"),
    "trusted_roles": N_("Trusted"),
    "exempt": N_("Exempt channels and topics"),
    "watch": N_("Watch list"),
    "allow": N_("Allow list"),
}
_DETAILS = {
    "on": N_("On"),
    "off": N_("Off"),
    "+": N_("Added."),
    "-": N_("Taken off the list."),
    "default": N_("As in the preset"),
}


def _page(db: Connection, call: Call, start: int) -> tuple[list[Row[Any]], dict[int, str]]:
    """The entries, and the names that cases still hold of those admins. The trail itself holds none."""
    a, c, group_id = tables.audit.c, tables.cases.c, call.group.id
    query = select(tables.audit).where(a.group_id == group_id, a.actor_id.is_not(None))
    entries = list(db.execute(query.order_by(a.at.desc(), a.id.desc()).offset(start).limit(PAGE + 1)))
    names = {
        actor: case.evidence.decider
        for actor in {entry.actor_id for entry in entries}
        for case in cases.newest(db, call.desk.vault, 1, c.decided_by == actor, c.group_id == group_id)
        if case.evidence
    }
    return entries, names


def _who(t: Translator, actor: int, name: str) -> Span:
    if actor < 0:
        return Span(t("an anonymous admin"))
    return Span(words.one_line(name)) if name else Span(t("admin {id}", id=actor), mention=actor)


def _what(t: Translator, what: str, detail: str) -> str:
    # "mute" is both a button and a setting, told apart by the "= " before a setting's value.
    if (verb := next((each for each in VERBS if each == what), None)) and detail.isdigit():
        return f"{t('case {number}', number=detail)}: {t(cards.LABELS[verb])}"
    if field := fields.FIELDS.get(what):
        return f"{t(field.label)}: {field.show(t, field.read(detail.removeprefix('= ')))}"
    if step := next((each for each in STEPS if what.endswith(f" {each}")), None):
        named = [t(words.SHORT_CATEGORIES[each]) for each in CATEGORIES if what.startswith(each)]
        value = detail.removeprefix("= ")
        shown = t(_DETAILS[value]) if value in _DETAILS else fields.level(t, fields.read_threshold(t, value))
        return f"{' · '.join([*named, t(words.STEPS[step])])}: {shown}"
    name = t(_NAMES[what]) if what in _NAMES else what
    return ": ".join(filter(None, (name, t(_DETAILS[detail]) if detail in _DETAILS else detail)))


async def audit(call: Call) -> None:
    group, t, start = call.group, call.t, abs(number(call.args) or 0)
    entries, names = await call.desk.store.read(_page, call, start)
    lines = [
        line(
            f"\n{words.moment(group, entry.at)} · ",
            _who(t, entry.actor_id, names.get(entry.actor_id, "")),
            f"\n{_what(t, entry.what, entry.detail)}",
        )
        for entry in entries[:PAGE]
    ]
    more = [buttons.make(t("More"), "audit", group.id, start + PAGE)] if entries[PAGE:] else []
    message = compose(
        line(bold(t("Who changed what")), f" · {words.title(group)}"),
        *(lines or [line(t("Nothing is recorded."))]),
        buttons=[more],
    )
    await call.confide(just(message))
