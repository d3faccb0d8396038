"""The days that a digest covers."""

from dataclasses import dataclass
from datetime import date, timedelta

WEEK = 7


@dataclass(frozen=True, slots=True)
class Period:
    """Whole days of a group's time zone, up to but not including `end`."""

    end: date
    days: int = WEEK

    @classmethod
    def through(cls, last: date) -> "Period":
        """The week whose last day is given."""
        return cls(last + timedelta(1))

    @classmethod
    def holding(cls, day: date, weekday: int) -> "Period":
        """The week that holds a day, where weeks start on `weekday` (Monday is 0)."""
        return cls(day + timedelta(WEEK - (day.weekday() - weekday) % WEEK))

    @classmethod
    def read(cls, written: str) -> "Period":
        end, days = written.split()
        return cls(date.fromisoformat(end), int(days))

    @property
    def written(self) -> str:
        return f"{self.end} {self.days}"

    @property
    def start(self) -> date:
        return self.end - timedelta(self.days)

    @property
    def last(self) -> date:
        return self.end - timedelta(1)

    @property
    def dates(self) -> list[date]:
        return [self.start + timedelta(number) for number in range(self.days)]

    def back(self, times: int = 1) -> "Period":
        return Period(self.end - timedelta(self.days * times), self.days)

    def weeks_before(self, weeks: int) -> "Period":
        return Period(self.start, WEEK * weeks)
