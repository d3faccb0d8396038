"""`amhate-bot replay` and `amhate-bot demo`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from bot.options import ConfigFile

DEMO_CHAT = Path(__file__).with_name("Neighbours.tsv")


class PresetName(StrEnum):
    review = "review"
    balanced = "balanced"
    strict = "strict"


AsJson = Annotated[bool, typer.Option("--json", help="Print one line of JSON for each message, in order.")]
Report = Annotated[Path | None, typer.Option(help="Write the chat's weekly digests to this HTML page.")]
Picture = Annotated[Path | None, typer.Option(help="Write the last week's picture to this PNG file.")]


def replay(
    file: Annotated[
        Path,
        typer.Argument(
            help="A Telegram Desktop or DiscordChatExporter export (.json), a .txt file with one text a line, "
            "or a .csv, .tsv, .xlsx or .jsonl file with a text column."
        ),
    ],
    preset: Annotated[
        PresetName | None, typer.Option(case_sensitive=False, show_default="a new group's")
    ] = None,
    as_json: AsJson = False,
    report: Report = None,
    picture: Picture = None,
    config: ConfigFile = None,
) -> None:
    """Shows what the bot would have done with a chat. Touches no platform and no live database."""
    from bot.replay.run import run

    run(file, config, preset and preset.value, as_json=as_json, report=report, picture=picture)


def demo(
    preset: Annotated[PresetName, typer.Option(case_sensitive=False)] = PresetName.balanced,
    as_json: AsJson = False,
    report: Report = None,
    picture: Picture = None,
    config: ConfigFile = None,
) -> None:
    """Replays four weeks of a made-up neighbourhood chat, and ends in its digest. Needs no token."""
    from bot.replay.run import run

    run(DEMO_CHAT, config, preset.value, as_json=as_json, report=report, picture=picture, digest=not as_json)
