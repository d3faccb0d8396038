"""Digests as one HTML page that loads nothing and runs nothing."""

from base64 import b64encode
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from amhate.analysis.fonts import REGULAR
from amhate.verdict import CATEGORIES
from bot.core.outgoing import line
from bot.digest import dates
from bot.digest.digest import Digest
from bot.digest.figures import Tally
from bot.digest.wording import NAMES


def render(digests: Sequence[Digest]) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(base64=lambda content: b64encode(content).decode(), spans=line)
    template = environment.from_string(files("bot.digest").joinpath("page.html").read_text("utf-8"))
    # Many computers have no Ethiopic font.
    return template.render(digests=digests, font=REGULAR.read_bytes(), details=_details)


def write_page(path: Path, digests: Sequence[Digest]) -> None:
    """The page names members and quotes their words, so a new file can be read only by its owner."""
    page = render(digests)
    path.touch(0o600)
    path.write_text(page, "utf-8", "replace")


def _details(digest: Digest) -> dict[str, object]:
    """What the picture shows, as text."""
    t, figures = digest.t, digest.figures
    rows = []
    for day in figures.period.dates:
        tally = figures.days.get(day, Tally())
        numbers = (tally.messages, *(tally.cases(category) for category in CATEGORIES))
        rows.append([dates.short(day, t.language), *(f"{number:,}" for number in numbers)])
    return {
        "picture": t("A chart of hate by day and by week. The table gives its numbers."),
        "caption": t("Messages and hateful cases, by day"),
        "header": [t("day"), t("messages"), *(t(NAMES[category]) for category in CATEGORIES)],
        "rows": rows,
        "words": t("Words in the cases"),
    }
