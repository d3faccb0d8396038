"""Digests made in this process, for commands that have no moderation to hold up."""

from datetime import date

from amhate.operating import OperatingPoints
from bot.digest import queries
from bot.digest.digest import Digest
from bot.digest.findings import examine
from bot.digest.gather import gather, job_for
from bot.digest.period import WEEK, Period
from bot.store.database import Store
from bot.store.groups import Group

MAX_WEEKS = 26


def make(store: Store, group: Group, points: OperatingPoints, period: Period) -> Digest:
    with store.engine.connect() as db:
        digest = gather(db, store.vault, group, points, period)
        job = job_for(db, store.vault, group, digest.figures)
    return digest.with_findings(examine(job))


def latest(store: Store, group: Group, points: OperatingPoints, until: date | None = None) -> Digest:
    """The seven days through `until`, or through the group's last day with a message."""
    return make(store, group, points, Period.through(until or _active_days(store, group)[0]))


def weeks(store: Store, group: Group, points: OperatingPoints, limit: int = MAX_WEEKS) -> list[Digest]:
    """`latest`, and the weeks before it that had messages, newest first."""
    days = _active_days(store, group)
    ages = sorted({(days[0] - day).days // WEEK for day in days})
    return [make(store, group, points, Period.through(days[0]).back(age)) for age in ages[:limit]]


def _active_days(store: Store, group: Group) -> list[date]:
    with store.engine.connect() as db:
        return queries.active_days(db, group.id) or [group.day(group.joined_at)]
