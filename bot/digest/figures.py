"""A period's numbers, and what they allow one to say about a trend."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from math import log
from typing import Literal, NamedTuple

from amhate.analysis.chance import Sizes
from amhate.verdict import CATEGORIES, Category
from bot.digest.period import Period

WEEKS_BEFORE = 4

# A change is a trend only if it is this large, rests on this many cases, and is this unlikely by chance.
_RATIO, _FEWEST_CASES, _CHANCE = 1.25, 10, 0.005

Trend = Literal["first", "few", "steady", "up", "down"]


@dataclass(slots=True)
class Tally:
    """Messages seen on some days, and the cases among them that count as hate."""

    messages: int = 0
    positive: int = 0
    neutral: int = 0
    hate: Counter[Category] = field(default_factory=Counter)

    def cases(self, category: Category | None = None) -> int:
        return self.hate[category] if category else self.hate.total()

    @property
    def seen(self) -> int:
        """An edit or a report can open a case on a message that was never counted."""
        return max(self.messages, self.cases())

    def rate(self, category: Category | None = None) -> float:
        """Cases per 1,000 messages."""
        return 1000 * self.cases(category) / max(1, self.seen)


class Actions(NamedTuple):
    """What came of the period's cases."""

    cases: int
    flagged: int
    deleted: int
    muted: int
    banned: int
    failed: int
    undone: int
    appealed: int


class Offender(NamedTuple):
    name: str | None
    """None once retention has erased it."""
    cases: int


@dataclass(frozen=True, slots=True)
class Figures:
    period: Period
    days: dict[date, Tally]
    """The period's days and those of the weeks before it."""
    actions: Actions
    open_cases: int
    """As of now, from any period."""
    offenders: list[Offender]

    def during(self, period: Period) -> Tally:
        days = [self.days[day] for day in period.dates if day in self.days]
        return Tally(
            sum(day.messages for day in days),
            sum(day.positive for day in days),
            sum(day.neutral for day in days),
            sum((day.hate for day in days), Counter()),
        )

    @property
    def now(self) -> Tally:
        return self.during(self.period)

    @property
    def before(self) -> Tally:
        return self.during(self.period.weeks_before(WEEKS_BEFORE))

    @property
    def quiet(self) -> bool:
        return not self.actions.cases

    def trend(self, category: Category | None = None) -> Trend:
        now, before = self.now, self.before
        if not before.messages:
            return "first"
        cutoff = log(_CHANCE / len(CATEGORIES) if category else _CHANCE)

        def exceeds(more: Tally, fewer: Tally) -> bool:
            return (
                more.rate(category) >= _RATIO * fewer.rate(category)
                and more.cases(category) * now.seen >= _FEWEST_CASES * max(1, more.seen)
                and Sizes(more.seen, fewer.seen).log_p(more.cases(category), fewer.cases(category)) < cutoff
            )

        if exceeds(now, before):
            return "up"
        # More harmless talk around as many cases a day is no fall in hate.
        days_before = len(self.days.keys() & self.period.weeks_before(WEEKS_BEFORE).dates)
        fewer_a_day = now.cases(category) * days_before < before.cases(category) * self.period.days
        if fewer_a_day and exceeds(before, now):
            return "down"
        return "steady" if now.cases(category) >= _FEWEST_CASES else "few"
