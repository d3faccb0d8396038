"""What each threshold catches and costs, as measured on held-out data and stored with the model."""

from bisect import bisect_right
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

Sensitivity = Literal["balanced", "strict"]


class Levels(NamedTuple):
    """The hate scores at which a preset flags, deletes and escalates."""

    flag: float
    delete: float
    escalate: float


class Point(NamedTuple):
    """At `threshold`: the share of hateful messages caught, and of everyday ones raised by mistake."""

    threshold: float
    caught: float
    false_alarms: float


@dataclass(frozen=True, slots=True)
class OperatingPoints:
    """The presets' levels, and the curve that they were read from, in rising order of threshold."""

    levels: dict[Sensitivity, Levels]
    curve: list[Point]

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """Reads back what `dataclasses.asdict` gave."""
        levels = {name: Levels(*values) for name, values in stored["levels"].items()}
        return cls(levels, [Point(*values) for values in stored["curve"]])

    def at(self, threshold: float) -> Point:
        """The measured point at or just below a threshold."""
        return self.curve[max(0, bisect_right(self.curve, threshold, key=lambda point: point.threshold) - 1)]
