"""What the bot says on joining a group."""

from contextlib import suppress

from bot.core import buttons, words
from bot.core.desk import Desk
from bot.core.i18n import Language, translator
from bot.core.member_mail import place_in
from bot.core.outgoing import Button, Outgoing, compose
from bot.core.port import PermanentError, PlatformError, Right
from bot.core.settling import DONE, SKIPPED, Ending
from bot.store import groups
from bot.store.groups import Group
from bot.store.jobs import Job

_NEEDED = Right.DELETE | Right.MUTE | Right.BAN
_ASKED = "asked for rights"


async def missing_rights(desk: Desk, group: Group) -> Right:
    """None if the platform won't say. A right that proves to be missing is asked for then."""
    try:
        return _NEEDED & ~await desk.port.own_rights(group.chat_id)
    except PermanentError:
        return Right.NONE


def greeting(desk: Desk, group: Group, missing: Right) -> Outgoing:
    settings, t = group.settings, translator(group.settings.language)
    link = desk.port.start_link(f"log_{group.id}")
    other: Language = "am" if settings.language == "en" else "en"
    return compose(
        words.introduction(t),
        words.conduct(t, settings),
        t(
            "I keep only the messages that I flag, encrypted, for {days} days (/privacy).",
            days=settings.retention_days,
        ),
        t("Make me an admin, or I may not see the messages.") if link and missing == _NEEDED else None,
        words.lacking(t, missing) if missing else None,
        t("Admins: press below to get a card for each message that I flag.")
        if link
        else t("Admins: send /log in a private channel to get a card there for each message that I flag."),
        buttons=[
            [Button(t("Get cards in private"), url=link)] if link else [],
            [
                buttons.make(t("Settings"), "settings", group.id),
                buttons.make(words.LANGUAGE_NAMES[other], "greeting", group.id, other),
            ],
        ],
    )


async def greet(desk: Desk, group: Group, batch: list[Job]) -> Ending:
    """Greets a group. Later, says so once when the rights that the greeting asked for have come."""
    again, place = batch[0].details["again"], place_in(group, *batch[0].details["place"])
    if group.left_at is not None or (again and not await desk.store.read(groups.has_said, group.id, _ASKED)):
        return SKIPPED
    missing = await missing_rights(desk, group)
    if again and missing:
        return SKIPPED
    with suppress(PlatformError):
        # So that each admin can pick this group in private.
        await desk.admins(group)
    t = translator(group.settings.language)
    await desk.send(
        place, compose(t("I now have the rights that I need.")) if again else greeting(desk, group, missing)
    )
    await desk.store.write(groups.claim if missing else groups.unclaim, group.id, _ASKED, desk.clock())
    return DONE
