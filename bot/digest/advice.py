"""Changes of threshold that the admins' own decisions call for."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from amhate.operating import Levels, OperatingPoints
from amhate.verdict import CATEGORIES, Category
from bot.core.settings import Settings, Step

WEEKS = 8
MAX_ADVICE = 2

_CHOICES = [percent / 100 for percent in (*range(5, 91, 5), 92, 94, 96, 98)]


class Outcome(NamedTuple):
    """How one of the model's cases ended. A removal that nobody undid counts as upheld."""

    category: Category
    score: float
    removed: bool
    overturned: bool


class Advice(NamedTuple):
    """Set a category's threshold for `step` to `value`, because of how `cases` of `total` cases ended."""

    category: Category
    step: Step
    value: float
    cases: int
    total: int
    milder: bool


class _Evidence(NamedTuple):
    fewest: int
    share: float


# A wrong deletion does more harm than a wrong flag, so fewer of them are enough; and it takes the most to let
# the bot delete what it now only flags.
_DISMISSED = _Evidence(10, 0.75)
_RESTORED = _Evidence(10, 0.4)
_UPHELD = _Evidence(20, 0.95)


def advise(outcomes: Sequence[Outcome], settings: Settings, points: OperatingPoints) -> list[Advice]:
    """At most one piece for a category, and the milder ones first."""
    found = []
    for category in CATEGORIES:
        own = [each for each in outcomes if each.category == category]
        levels = settings.levels(category, points)
        safest = points.levels["balanced"].delete
        if advice := next(_options(category, own, levels, safest), None):
            found.append(advice)
    return sorted(found, key=lambda advice: (not advice.milder, -advice.cases))[:MAX_ADVICE]


def _options(category: Category, outcomes: list[Outcome], levels: Levels, safest: float) -> Iterator[Advice]:
    flags = [each for each in outcomes if not each.removed]
    removals = [each for each in outcomes if each.removed]
    raisable: list[tuple[Step, list[Outcome], float, float, _Evidence]] = [
        ("delete", removals, levels.delete, levels.escalate, _RESTORED),
        ("flag", flags, levels.flag, levels.delete, _DISMISSED),
    ]
    for step, cases, current, ceiling, needed in raisable:
        bands = [
            Advice(category, step, value, *_overturned(cases, current, value), milder=True)
            for value in _CHOICES
            if current < value <= ceiling
        ]
        if enough := [band for band in bands if _convinces(band, needed)]:
            # The band that most exceeds the share: a wider one would give up cases that admins agreed with.
            yield max(enough, key=lambda band: band.cases - needed.share * band.total)
    for value in _CHOICES:
        if max(safest, levels.flag) <= value < levels.delete:
            overturned, total = _overturned(flags, value, 2)
            if _convinces(
                advice := Advice(category, "delete", value, total - overturned, total, False), _UPHELD
            ):
                yield advice


def _overturned(outcomes: list[Outcome], low: float, high: float) -> tuple[int, int]:
    """How many cases that scored from `low` to under `high` were overturned, and how many there were."""
    band = [each.overturned for each in outcomes if low <= each.score < high]
    return sum(band), len(band)


def _convinces(advice: Advice, needed: _Evidence) -> bool:
    return advice.total >= needed.fewest and advice.cases >= needed.share * advice.total
