"""Options that several of `amhate-bot`'s commands take."""

from pathlib import Path
from typing import Annotated

import typer

ConfigFile = Annotated[
    Path | None, typer.Option("--config", help="The settings file. Default: config.toml, if there is one.")
]
