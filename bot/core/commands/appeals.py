"""A sender's appeal, once for each case."""

from sqlalchemy import Connection, select

from bot.core import member_mail, words
from bot.core.call import Call, number
from bot.core.casework import Casework
from bot.core.events import Press
from bot.core.outgoing import Button
from bot.store import cases, groups, tables
from bot.store.cases import Case


def _find(db: Connection, call: Call) -> Case | None:
    """The sender's own case: the one named, or else their latest that can be appealed."""
    c, here = tables.cases.c, select(tables.groups.c.id).filter_by(platform=call.desk.port.name)
    own = [c.sender_id == call.sender.id, c.sender_kind == "member", c.group_id.in_(here)]
    # A flag is the admins' business, so its sender isn't told of it even by asking.
    own.append(c.removal.in_(["pending", "done"]) | (c.mute == "done") | (c.ban == "done"))
    # A button or a link names the case. Whatever is typed after /appeal is a plea, not a number.
    if call.args and (isinstance(call.event, Press) or call.event.name == "start"):
        own.append(c.id == (number(call.args) or 0))
    else:
        own += [c.appealed_at.is_(None), c.status != "overturned"]
        own += [c.group_id == call.about.id] if call.about else []
    return next(iter(cases.newest(db, call.desk.vault, 1, *own)), None)


async def appeal(call: Call) -> None:
    desk = call.desk
    found = await desk.store.read(_find, call)
    group = await desk.core.groups.fetch(desk.port.name, found.group_id) if found else None
    if not found or not group or group.left_at is not None:
        await call.remark(call.t("You have nothing to appeal here. Only a message's sender can appeal."))
        return
    call.about = group
    t = call.t

    def write(db: Connection) -> str:
        case, work = cases.get(db, desk.vault, found.id), Casework(db, desk.vault, group, desk.clock())
        if case is None or case.status == "overturned":
            return t("An admin has already cleared that message.")
        if case.appealed_at:
            return t("You have already appealed this.")
        case.appealed_at, case.status = work.now, "open"
        work.save(case)
        work.queue("card", case, alone=1)
        groups.record(db, group.id, work.now, None, "appeal", case.id)
        return t(
            "Your appeal has gone to the admins of {group}. I will tell you what they decide.",
            group=words.title(group),
        )

    answer = await desk.store.write(write)
    if call.event.private:
        # After a notice in the group, this is the first chance to tell them the rest.
        await call.say(*await member_mail.reasons(desk, group, found, t), answer)
    elif link := desk.port.start_link(f"appeal_{found.id}"):
        # Where the bot can't write first, the decision reaches only someone who has written to it.
        await call.say(answer, buttons=[[Button(t("Get the answer in private"), url=link)]])
    else:
        await call.remark(answer)
