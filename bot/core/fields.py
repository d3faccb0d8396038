"""Each setting: what it is called, what it offers, and how a typed value is read."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple
from zoneinfo import available_timezones

from amhate.errors import AmhateError
from amhate.operating import OperatingPoints
from amhate.verdict import CATEGORIES, Category
from bot.core import words
from bot.core.i18n import LANGUAGES, N_, Translator
from bot.core.settings import OFF, PRESETS, STEPS, Settings, Step

THRESHOLDS = ("0.5", "0.6", "0.7", "0.75", "0.8", "0.85", "0.9", "0.93", "0.95", "0.97", "0.98", "0.99")
_DAYS = (
    N_("Monday"),
    N_("Tuesday"),
    N_("Wednesday"),
    N_("Thursday"),
    N_("Friday"),
    N_("Saturday"),
    N_("Sunday"),
)
_DIGESTS = {"weekly": N_("Weekly"), "daily": N_("Daily"), "off": N_("Off")}
_ZONES = (
    *("Africa/Addis_Ababa", "Asia/Dubai", "Asia/Jerusalem", "Europe/Berlin", "Europe/London"),
    *("America/New_York", "America/Chicago", "America/Los_Angeles", "Australia/Melbourne", "UTC"),
)
_MINUTES = {"m": 1, "min": 1, "minute": 1, "h": 60, "hour": 60, "d": 1440, "day": 1440}


class Field(NamedTuple):
    attribute: str
    label: str
    options: tuple[str, ...]
    """As they would be typed."""
    read: Callable[[str], Any]
    """Gives None for a value that isn't allowed."""
    show: Callable[[Translator, Any], str]
    limits: str = ""


def _whole(low: int, high: int, units: dict[str, int] | None = None) -> Callable[[str], int | None]:
    def read(typed: str) -> int | None:
        if not (match := re.fullmatch(r"([0-9]{1,6}) ?([a-z]*?)s?", typed.removesuffix(":00"))):
            return None
        scale = {"": 1, **(units or {})}.get(match[2])
        return int(match[1]) * scale if scale and low <= int(match[1]) * scale <= high else None

    return read


def _among(options: Iterable[str], **aliases: str) -> Callable[[str], str | None]:
    return {**{option: option for option in options}, **aliases}.get


@cache
def _zones() -> dict[str, str]:
    names = sorted(name for name in available_timezones() if "/" in name or name == "UTC")
    return {spelling.lower(): name for name in names for spelling in (name.rpartition("/")[2], name)}


def _weekday(typed: str) -> int | None:
    return next(
        (at for at, day in enumerate(_DAYS) if len(typed) >= 3 and day.lower().startswith(typed)), None
    )


def _days(t: Translator, days: int) -> str:
    return words.duration(t, 1440 * days)


_IN_DAYS = _whole(1, 365, {"d": 1, "day": 1})
FIELDS = {
    "preset": Field("preset", N_("Preset"), PRESETS, _among(PRESETS), lambda t, name: t(words.PRESETS[name])),
    "strikes": Field(
        "strike_limit",
        N_("Strike limit"),
        ("1", "2", "3", "4", "5", "10"),
        _whole(1, 20),
        lambda _, count: str(count),
        "1–20",
    ),
    "expiry": Field(
        "strike_days", N_("Strike expiry"), ("1", "7", "14", "30", "90", "180"), _IN_DAYS, _days, "1d–365d"
    ),
    "mute": Field(
        "mute_minutes",
        N_("Mute length"),
        ("10m", "1h", "6h", "1d", "3d", "7d"),
        _whole(1, 27 * 1440, _MINUTES),
        words.duration,
        "1m–27d",
    ),
    "language": Field(
        "language",
        N_("Language"),
        LANGUAGES,
        _among(LANGUAGES, amharic="am", english="en", አማርኛ="am"),
        lambda _, name: words.LANGUAGE_NAMES[name],
    ),
    "timezone": Field(
        "timezone",
        N_("Time zone"),
        _ZONES,
        lambda typed: _zones().get(typed.replace(" ", "_")),
        lambda _, name: name.rpartition("/")[2].replace("_", " "),
        "Africa/Addis_Ababa, Europe/London, …",
    ),
    "retention": Field(
        "retention_days", N_("Retention"), ("1", "7", "14", "30", "60", "90"), _IN_DAYS, _days, "1d–365d"
    ),
    "digest": Field(
        "digest", N_("Digest"), tuple(_DIGESTS), _among(_DIGESTS), lambda t, name: t(_DIGESTS[name])
    ),
    "day": Field(
        "digest_day", N_("Digest day"), tuple(map(str.lower, _DAYS)), _weekday, lambda t, day: t(_DAYS[day])
    ),
    "hour": Field(
        "digest_hour",
        N_("Digest hour"),
        tuple(map(str, range(24))),
        _whole(0, 23),
        lambda _, hour: f"{hour:02}:00",
        "0–23",
    ),
}
HINTS = {
    "strikes": N_("Each removed message is a strike. At this many, the sender is also muted."),
    "expiry": N_("How long a new strike counts."),
    "mute": N_("How long a muted member can't write."),
    "timezone": N_("For the times on cards, and the digest's days."),
    "retention": N_("How long I keep a case's text and its sender's name."),
    "digest": N_("A summary of the group's hate, sent where the cards go."),
}


def change(t: Translator, settings: Settings, name: str, typed: str) -> Settings:
    field = FIELDS[name]
    if (value := field.read(typed)) is None:
        allowed = field.limits or ", ".join(field.options)
        raise AmhateError(
            t("{setting} can be: {allowed}. Nothing was changed.", setting=t(field.label), allowed=allowed)
        )
    # A preset means what it says, so it replaces any thresholds that were set by hand.
    return settings.model_copy(
        update={field.attribute: value, **({"thresholds": {}} if name == "preset" else {})}
    )


def level(t: Translator, threshold: float) -> str:
    return t("Off") if threshold > 1 else words.percent(threshold)


def read_threshold(t: Translator, typed: str) -> float:
    if typed in {"off", "never"}:
        return OFF
    match = re.fullmatch(r"([0-9]{0,3}[.,]?[0-9]{1,17}) ?(%?)", typed)
    value = float(match[1].replace(",", ".")) / (100 if match[2] else 1) if match else 0
    if not 0.01 <= value <= 1:
        raise AmhateError(
            t("A threshold is from 0.01 to 1, such as 0.8 or 80%, or is off. Nothing was changed.")
        )
    return round(value, 4)


def change_threshold(
    t: Translator, settings: Settings, points: OperatingPoints, category: Category, step: Step, typed: str
) -> Settings:
    own = {each: value for each, value in settings.thresholds.get(category, {}).items() if each != step}
    before = dict(zip(STEPS, settings.levels(category, points), strict=True))
    if typed != "default":
        own[step] = read_threshold(t, typed)
        if own[step] == OFF:
            own |= dict.fromkeys(STEPS[STEPS.index(step) :], OFF)
    thresholds = {each: values for each, values in {**settings.thresholds, category: own}.items() if values}
    changed = settings.model_copy(update={"thresholds": thresholds})
    wanted = list(changed.levels(category, points) if typed == "default" else {**before, **own}.values())
    if wanted != sorted(wanted):
        now = ", ".join(f"{t(words.STEPS[each])} {level(t, before[each])}" for each in STEPS)
        raise AmhateError(
            t(
                "Flag can't be above delete, nor delete above escalate. "
                "They are: {now}. Nothing was changed.",
                now=now,
            )
        )
    return changed


def completions(typed: str) -> list[str]:
    """Whole changes, as they would follow /settings."""
    if typed.lower().startswith("timezone "):
        return [f"timezone {name}" for name in dict.fromkeys([*_ZONES, *_zones().values()])]
    steps = [f"{category} {step}" for category in CATEGORIES for step in STEPS]
    return [
        *PRESETS,
        *(name for name in FIELDS if name != "preset"),
        *steps,
        *(f"{name} {option}" for name, field in FIELDS.items() for option in field.options),
        *(f"{step} {value}" for step in steps for value in (*THRESHOLDS, "off", "default")),
    ]
