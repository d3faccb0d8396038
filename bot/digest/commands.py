"""`amhate-bot digest`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from amhate.errors import AmhateError
from bot.options import ConfigFile


def digest(
    out: Annotated[Path, typer.Option("--out", "--report", "-o", help="The page to write.")] = Path(
        "digest.html"
    ),
    group: Annotated[
        str | None, typer.Option(help="A group's chat id or title.", show_default="every group")
    ] = None,
    week: Annotated[
        str,
        typer.Option(help="How many weeks ago, or a date in the week.", show_default="the last seven days"),
    ] = "",
    config: ConfigFile = None,
) -> None:
    """Prints a week's digests, and writes them as a self-contained HTML page. Sends nothing."""
    from bot.config import Config
    from bot.digest import offline, queries
    from bot.digest.ask import named_week
    from bot.digest.page import write_page
    from bot.process import load_judge, open_store
    from bot.store.groups import load_all

    settings = Config.load(config)
    with open_store(settings, existing=True) as store:
        with store.engine.connect() as db:
            groups = load_all(db, store.vault)
            chosen = [
                each for each in groups if group is None or group.strip() in (str(each.chat_id), each.title)
            ]
            firsts = [queries.first_day(db, each) for each in chosen]
        if not chosen:
            known = ", ".join(str(each.chat_id) for each in groups[:20])
            raise AmhateError(
                f"No such group. The chat ids are {known}." if known else "The bot is in no group yet."
            )
        points = load_judge(settings.classifier).operating_points
        digests, refusals = [], []
        for each, first in zip(chosen, firsts, strict=True):
            try:
                period = named_week(week, each.settings, first, each.day(time.time()))
            except AmhateError as error:
                refusals.append(error)
            else:
                digests.append(offline.make(store, each, points, period))
    # A group that the bot joined after that week is left out, unless all are.
    if not digests:
        raise refusals[0]
    write_page(out, digests)
    print("\n\n".join(each.text for each in digests))
    typer.echo(f"Page: {out}", err=True)
