"""What a group's admins choose."""

from typing import Annotated, Literal, get_args
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, ConfigDict

from amhate.operating import Levels, OperatingPoints
from amhate.verdict import Category
from bot.core.i18n import Language

Preset = Literal["review", "balanced", "strict"]
Step = Literal["flag", "delete", "escalate"]
PRESETS: tuple[Preset, ...] = get_args(Preset)
STEPS: tuple[Step, ...] = get_args(Step)

OFF = 2.0
"""A threshold that no score reaches."""


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, OSError, ValueError):
        raise ValueError("not a time zone; one looks like Africa/Addis_Ababa") from None
    return name


ZoneName = Annotated[str, AfterValidator(_known_zone)]


class Settings(BaseModel):
    """Stored whole as JSON, so a field added later needs a default."""

    model_config = ConfigDict(frozen=True)

    preset: Preset = "review"
    thresholds: dict[Category, dict[Step, float]] = {}
    """Only those that an admin has overridden."""
    strike_limit: int = 3
    strike_days: int = 30
    mute_minutes: int = 60
    language: Language = "en"
    timezone: ZoneName = "Africa/Addis_Ababa"
    digest: Literal["weekly", "daily", "off"] = "weekly"
    digest_day: int = 0
    """Monday is 0."""
    digest_hour: int = 9
    retention_days: int = 30
    trusted_members: frozenset[int] = frozenset()
    trusted_roles: frozenset[int] = frozenset()
    exempt: frozenset[int] = frozenset()
    watch: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def levels(self, category: Category, points: OperatingPoints) -> Levels:
        """The thresholds in force: the preset's, from the model, under the admins' own."""
        levels = points.levels["strict" if self.preset == "strict" else "balanced"]
        if self.preset == "review" or (self.preset == "balanced" and category == "political"):
            levels = Levels(levels.flag, OFF, OFF)
        if category not in self.thresholds:
            return levels
        own = self.thresholds[category]
        flag = own.get("flag", levels.flag)
        # A preset's number never makes the bot harsher than a milder step that an admin has raised.
        delete = own.get("delete", max(levels.delete, flag))
        return Levels(flag, delete, own.get("escalate", max(levels.escalate, delete)))
