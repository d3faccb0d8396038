"""A replay from start to finish."""

import asyncio
import sys
from pathlib import Path

from amhate.errors import AmhateError
from amhate.operating import OperatingPoints
from bot.config import Config
from bot.process import load_judge
from bot.replay import sources
from bot.replay.output import Summary, print_json
from bot.replay.rehearsal import rehearse
from bot.store.database import Store
from bot.store.groups import Group


def run(
    file: Path,
    config_file: Path | None,
    preset: str | None,
    *,
    as_json: bool,
    report: Path | None,
    picture: Path | None,
    digest: bool = False,
) -> None:
    for out in filter(None, (report, picture)):
        _check_output(out, file)
    config = Config.load(config_file)
    settings = config.policy.for_new_group()
    settings = settings.model_copy(update={"preset": preset or settings.preset})
    judge = load_judge(config.classifier)
    # The moderator would wait for ever for a classifier service that is down. This fails at once.
    points = judge.operating_points
    # A bar and results that share a terminal would overwrite each other.
    entries = sources.read(file, settings.zone, progress=not (as_json and sys.stdout.isatty()))
    summary = Summary(settings.preset)
    with Store.temporary() as store:
        group = asyncio.run(rehearse(store, judge, settings, entries, print_json if as_json else summary.add))
        if not as_json:
            print(summary, flush=True)
        if group and (digest or report or picture):
            _digests(store, group, points, digest, report, picture)
        elif report or picture:
            raise AmhateError(f"{file} holds no messages, so there is no digest to write.")


def _check_output(out: Path, file: Path) -> None:
    """Before the work, which can be long."""
    if out.is_dir() or not out.parent.is_dir():
        raise AmhateError(f"{out}: can't write there; name a file in a folder that exists")
    if out.exists() and file.exists() and out.samefile(file):
        raise AmhateError(f"{out} is the file being replayed; name another to write to")


def _digests(
    store: Store,
    group: Group,
    points: OperatingPoints,
    shown: bool,
    report: Path | None,
    picture: Path | None,
) -> None:
    from bot.digest import offline, page

    digests = offline.weeks(store, group, points) if report else [offline.latest(store, group, points)]
    if shown:
        print(f"\n{digests[0].text}")
    if report:
        page.write_page(report, digests)
        print(f"Page: {report}", file=sys.stderr)
    if picture and digests[0].picture:
        picture.write_bytes(digests[0].picture)
        print(f"Picture: {picture}", file=sys.stderr)
    elif picture:
        print("The last week was quiet, so it has no picture.", file=sys.stderr)
