"""Reads a digest from the store, in two steps, since a quiet period needs only the first."""

from sqlalchemy import Connection

from amhate.operating import OperatingPoints
from bot.digest import queries
from bot.digest.advice import advise
from bot.digest.digest import Digest
from bot.digest.figures import Figures
from bot.digest.job import Job
from bot.digest.period import Period
from bot.store.groups import Group
from bot.store.vault import Vault


def gather(db: Connection, vault: Vault, group: Group, points: OperatingPoints, period: Period) -> Digest:
    """The figures and the advice, without findings."""
    figures = queries.figures(db, vault, group.id, period)
    advice = [] if figures.quiet else advise(queries.outcomes(db, group.id, period), group.settings, points)
    return Digest(group.title, group.settings, figures, advice)


def job_for(db: Connection, vault: Vault, group: Group, figures: Figures) -> Job:
    settings = group.settings
    texts = queries.texts(db, vault, group.id, figures.period)
    return Job(figures, texts, settings.language, (*settings.watch, *settings.allow))
