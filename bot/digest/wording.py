"""Words that the message, the picture and the page share."""

from amhate.verdict import Category
from bot.core.i18n import N_, Translator
from bot.digest.figures import Figures, Trend

NAMES: dict[Category, str] = {
    "political": N_("political"),
    "religious": N_("religious"),
    "racist": N_("racist"),
}

HEADLINES: dict[Trend, str] = {
    "up": N_("Hate is rising"),
    "down": N_("Hate is falling"),
    "steady": N_("No clear change in hate"),
    "few": N_("Too few cases to show a trend"),
    "first": N_("Nothing earlier to compare with"),
}


def per_thousand(rate: float) -> str:
    return f"{rate:.0f}" if rate >= 20 or not rate else f"{rate:.1f}"


def comparison(figures: Figures, t: Translator) -> str:
    """The rate of hate, beside the earlier one only where there are cases enough to compare."""
    now, before = per_thousand(figures.now.rate()), per_thousand(figures.before.rate())
    if figures.trend() in ("first", "few"):
        return t("{now} per 1,000 messages", now=now)
    return t("{now} per 1,000 messages; {before} in the weeks before", now=now, before=before)
