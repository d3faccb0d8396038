"""A press on a card."""

from sqlalchemy import Connection

from amhate.errors import AmhateError
from bot.core import cards, verbs
from bot.core.call import Call, number
from bot.core.casework import Casework
from bot.core.events import Press
from bot.core.port import Right
from bot.store import cases, groups
from bot.store.cases import Case

_PATIENCE = 2


async def decide(call: Call) -> None:
    desk, group, t = call.desk, call.group, call.t
    name, case_id, revision, *_ = [*call.args.split(), "", "", ""]
    verb = next((verb for verb in verbs.VERBS if verb == name), None)
    case = await desk.store.read(cases.get, desk.vault, number(case_id) or 0)
    if not isinstance(call.event, Press) or not verb or not case or case.group_id != group.id:
        raise AmhateError(t("This button no longer works."))
    punishable = case.sender_id is not None and case.sender_kind in {"member", "channel"}
    if case.sender_id and case.sender_kind == "member" and verb in {"delete", "mute", "ban", "reopen"}:
        punishable = Right.ADMIN not in await desk.port.rights(group.chat_id, case.sender_id)
    if verb in {"mute", "ban"} and not punishable:
        raise AmhateError(t("I can't mute or ban an admin, or a sender who isn't a member."))
    call.toast = await desk.store.write(_apply, call, case.id, verb, number(revision), punishable)
    call.committed.set()
    await call.outbox.acted(group, _PATIENCE)
    if call.confidential and (case := await cards.load(desk, case.id)):
        await call.show(await cards.draw(desk, group, case))


def _apply(
    db: Connection, call: Call, case_id: int, verb: verbs.Verb, seen: int | None, punishable: bool
) -> str:
    """Carries out the press, or says why nothing changed."""
    desk, sender, t = call.desk, call.sender, call.t
    work = Casework(db, desk.vault, call.group, desk.clock())
    case = cases.get(db, desk.vault, case_id)
    if case is None:
        return t("This button no longer works.")
    if verbs.needs(verb, case, work.now) not in call.rights:
        return t("You don't have the admin right that this takes.")
    if (seen != case.revision and case.decided_by != sender.id) or verb not in verbs.possible(case, work.now):
        return _too_late(call, case)
    verbs.apply(work, case, verb, call.rights, punishable)
    case.revision += 1
    case.decided_at, case.decided_by = work.now, sender.id
    if case.evidence:
        case.evidence.decider = sender.name
    work.save(case)
    groups.record(db, case.group_id, work.now, sender.id, verb, case.id)
    return ""


def _too_late(call: Call, case: Case) -> str:
    t = call.t
    reason = cards.decided(t, case) if case.decided_at else t("The case has changed since this card.")
    return reason + " " + t("Nothing was changed.")
