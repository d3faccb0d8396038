"""Wording that several messages share."""

from datetime import datetime

from amhate.verdict import Category
from bot.core.i18n import N_, Language, Translator
from bot.core.outgoing import shorten
from bot.core.port import Right
from bot.core.settings import Preset, Settings, Step
from bot.store.cases import Case, Status
from bot.store.groups import Group

LANGUAGE_NAMES: dict[Language, str] = {"am": "አማርኛ", "en": "English"}
CATEGORIES: dict[Category, str] = {
    "political": N_("political hate"),
    "religious": N_("religious hate"),
    "racist": N_("racist or ethnic hate"),
}
SHORT_CATEGORIES: dict[Category, str] = {
    "political": N_("Political"),
    "religious": N_("Religious"),
    "racist": N_("Racist"),
}
STEPS: dict[Step, str] = {"flag": N_("Flag"), "delete": N_("Delete"), "escalate": N_("Escalate")}
PRESETS: dict[Preset, str] = {"review": N_("Review"), "balanced": N_("Balanced"), "strict": N_("Strict")}
STATUSES: dict[Status, str] = {
    "open": N_("Open"),
    "handled": N_("Removed by the bot"),
    "confirmed": N_("Confirmed by an admin"),
    "overturned": N_("Not hate"),
    "expired": N_("Never decided"),
}
_PRESET_MEANINGS: dict[Preset, str] = {
    "review": N_("I only flag messages to the admins, and remove nothing until an admin tells me to."),
    "balanced": N_("I remove religious and racist hate, and only flag political hate."),
    "strict": N_("I remove political, religious and racist hate, at lower thresholds."),
}
_RIGHTS = {Right.DELETE: N_("delete messages"), Right.MUTE: N_("mute members"), Right.BAN: N_("ban members")}
_MAX_NAME = 64
_HARMLESS = 0.3


def category(t: Translator, which: Category) -> str:
    return t(CATEGORIES[which])


def finding(t: Translator, case: Case) -> str:
    """A case's category. Even a harmless text has one, which must not be put to its sender's name."""
    harmless = case.source != "model" and case.score < _HARMLESS
    return t("the model saw no hate") if harmless else category(t, case.category)


def conduct(t: Translator, settings: Settings) -> str:
    """What the bot does in a group."""
    if settings.thresholds:
        return t("I flag and remove messages by thresholds that the admins have set.")
    return t(_PRESET_MEANINGS[settings.preset])


def introduction(t: Translator) -> str:
    return t("I watch for political, religious and racist hate speech in Amharic.")


def lacking(t: Translator, rights: Right) -> str:
    names = ", ".join(t(name) for right, name in _RIGHTS.items() if right in rights)
    return t("I lack the right to: {rights}. An admin can grant it in the group's settings.", rights=names)


def one_line(text: str, limit: int = _MAX_NAME) -> str:
    """A name or an excerpt that can't pass for another line of the card, or turn the rest of its own around."""
    return shorten("".join(filter(str.isprintable, " ".join(text[: 4 * limit].split()))), limit)


def title(group: Group) -> str:
    return one_line(group.title) or str(group.chat_id)


def percent(share: float) -> str:
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def score(hate: float) -> str:
    """Never 100%, which an estimate isn't."""
    return f"{min(99, round(100 * hate))}%"


def moment(group: Group, when: float) -> str:
    return f"{datetime.fromtimestamp(when, group.settings.zone):%Y-%m-%d %H:%M}"


def strikes(t: Translator, group: Group, count: int) -> str:
    return t("Strikes: {count} of {limit}", count=count, limit=group.settings.strike_limit)


def muted(t: Translator, group: Group, case: Case) -> str:
    """With the time zone, which the sender may not share."""
    until = case.muted_until or 0
    zone = datetime.fromtimestamp(until, group.settings.zone).tzname()
    return t("Muted until {time}", time=f"{moment(group, until)} {zone}")


def duration(t: Translator, minutes: int) -> str:
    if minutes % 1440 == 0:
        return t("1 day") if minutes == 1440 else t("{count} days", count=minutes // 1440)
    return t("{count} h", count=minutes // 60) if minutes % 60 == 0 else t("{count} min", count=minutes)
