"""What a digest reads from the store. Every query is bound to one group."""

from collections import defaultdict
from datetime import date

from sqlalchemy import ColumnElement, Connection, and_, func, or_, select

from bot.core.questions import NOBODY
from bot.digest import advice
from bot.digest.advice import Outcome
from bot.digest.figures import WEEKS_BEFORE, Actions, Figures, Offender, Tally
from bot.digest.job import Texts
from bot.digest.period import WEEK, Period
from bot.store.cases import IS_HATE, count_open
from bot.store.groups import Group
from bot.store.tables import cases, counts, said
from bot.store.vault import Vault

SAID = "digest:"
MAX_OFFENDERS = 3
MAX_TEXTS = 25_000

# Twice the week's cases are nearly as good a background as all, and cost less.
_BACKGROUND_TIMES, _LEAST_BACKGROUND = 2, 3_000
_MAX_OUTCOMES = 3_000

case = cases.c


def figures(db: Connection, vault: Vault, group_id: int, period: Period) -> Figures:
    whole = Period(period.end, period.days + WEEK * (WEEKS_BEFORE + 1))
    days: dict[date, Tally] = defaultdict(Tally)
    for day, *numbers in db.execute(
        select(counts.c.day, counts.c.messages, counts.c.positive, counts.c.neutral).where(
            counts.c.group_id == group_id, counts.c.day.between(whole.start, whole.last)
        )
    ):
        days[day] = Tally(*numbers)
    for day, category, number in db.execute(
        select(case.day, case.category, func.count())
        .where(_of(group_id, whole), IS_HATE)
        .group_by(case.day, case.category)
    ):
        days[day].hate[category] = number
    return Figures(
        period,
        dict(days),
        _actions(db, group_id, period),
        count_open(db, group_id),
        _offenders(db, vault, group_id, period),
    )


def texts(db: Connection, vault: Vault, group_id: int, period: Period) -> Texts:
    """The hateful cases of the period and of the weeks before it, as far as retention has kept them."""

    def latest(during: Period, limit: int) -> list[tuple[str, int | None]]:
        query = select(case.sealed, case.sender_id).where(
            _of(group_id, during), IS_HATE, case.sealed.is_not(None)
        )
        rows = db.execute(query.order_by(case.day.desc()).limit(limit))
        return [(vault.open(sealed)["text"], sender) for sealed, sender in rows]

    now = latest(period, MAX_TEXTS)
    wanted = min(MAX_TEXTS, max(_LEAST_BACKGROUND, _BACKGROUND_TIMES * len(now)))
    before = latest(period.weeks_before(WEEKS_BEFORE), wanted)
    return Texts([text for text, _ in now], [sender for _, sender in now], [text for text, _ in before])


def outcomes(db: Connection, group_id: int, period: Period) -> list[Outcome]:
    """The model's latest cases that an admin has ruled on, or that the bot removed."""
    query = select(case.category, case.score, case.action != "flag", case.status == "overturned").where(
        _of(group_id, Period(period.end, WEEK * advice.WEEKS)),
        case.source == "model",
        # Retention makes a removal that nobody undid `expired`. Without those, only the undone would be left.
        case.status.in_(("confirmed", "overturned", "handled"))
        | ((case.status == "expired") & (case.removal == "done")),
    )
    return [Outcome(*row) for row in db.execute(query.order_by(case.day.desc()).limit(_MAX_OUTCOMES))]


def active_days(db: Connection, group_id: int) -> list[date]:
    """The days on which the group had messages, latest first."""
    query = select(counts.c.day).where(counts.c.group_id == group_id).order_by(counts.c.day.desc())
    return list(db.scalars(query))


def first_day(db: Connection, group: Group) -> date:
    joined = group.day(group.joined_at)
    return min(
        joined, db.scalar(select(func.min(counts.c.day)).where(counts.c.group_id == group.id)) or joined
    )


def last_sent(db: Connection, group_id: int, today: date) -> date | None:
    """The end of the latest period sent. One in the future came from a wrong clock, and holds nothing up."""
    keys = db.scalars(select(said.c.key).where(said.c.group_id == group_id, said.c.key.startswith(SAID)))
    ends = (date.fromisoformat(key.removeprefix(SAID)) for key in keys)
    return max((end for end in ends if end <= today), default=None)


def _of(group_id: int, period: Period) -> ColumnElement[bool]:
    return and_(case.group_id == group_id, case.day.between(period.start, period.last))


def _actions(db: Connection, group_id: int, period: Period) -> Actions:
    carried_out = ("done", "undoing", "undone")
    conditions = (
        case.action == "flag",
        case.removal.in_(carried_out),
        case.mute.in_(carried_out),
        case.ban.in_(carried_out),
        or_(case.removal == "failed", case.mute == "failed", case.ban == "failed"),
        case.status == "overturned",
        case.appealed_at.is_not(None),
    )
    query = select(func.count(), *(func.count().filter(each) for each in conditions))
    return Actions._make(db.execute(query.where(_of(group_id, period))).one())


def _offenders(db: Connection, vault: Vault, group_id: int, period: Period) -> list[Offender]:
    number = func.count()
    rows = db.execute(
        select(number, func.max(case.id))
        .where(_of(group_id, period), IS_HATE, case.source != "quote", case.sender_id != NOBODY.id)
        .group_by(case.sender_id)
        .having(number > 1)
        .order_by(number.desc(), case.sender_id)
        .limit(MAX_OFFENDERS)
    ).all()
    sealed = (db.scalar(select(case.sealed).where(case.id == latest)) for _, latest in rows)
    return [
        Offender(vault.open(evidence)["name"] if evidence else None, count)
        for (count, _), evidence in zip(rows, sealed, strict=True)
    ]
