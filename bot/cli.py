"""The `amhate-bot` command. Each subcommand imports what it needs."""

from pathlib import Path
from typing import Annotated

import typer

from amhate import terminal
from bot.digest.commands import digest
from bot.options import ConfigFile
from bot.replay.commands import demo, replay

app = terminal.command_line("Protects Amharic-speaking Telegram and Discord groups from hate speech.")


@app.command()
def run(config: ConfigFile = None) -> None:
    """Run the bot on every platform that has a token."""
    from bot import logs, process
    from bot.config import Config

    settings = Config.load(config)
    logs.start(settings.log.level, settings.log.format, settings.secrets)
    process.run(settings)


app.command()(demo)
app.command()(replay)
app.command()(digest)


@app.command()
def doctor(config: ConfigFile = None) -> None:
    """Check the model, the database, the tokens and the bot's rights in each group."""
    from bot import logs
    from bot.config import Config
    from bot.doctor import examine

    settings = Config.load(config)
    logs.start("ERROR", "text", settings.secrets)
    well = True
    for finding in examine(settings):
        mark = typer.style("ok  ", fg="green") if finding.ok else typer.style("FAIL", fg="red", bold=True)
        line = f"{finding.subject}: {finding.detail}"
        typer.echo(f"{mark} {terminal.one_line(line)}")
        well &= finding.ok
    raise typer.Exit(0 if well else 1)


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The new file to write.")], config: ConfigFile = None
) -> None:
    """Copy the database to a file. The bot can keep running."""
    from bot.config import Config, reveal
    from bot.store.backup import back_up

    settings = Config.load(config)
    back_up(settings.data_dir, reveal(settings.database.url), file)
    typer.echo(f"Wrote {file}. The encryption key is not in it: keep a copy of the key somewhere else.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file from `backup`.")], config: ConfigFile = None
) -> None:
    """Put a backup in place of a database that is lost or has been moved away."""
    from bot.config import Config, reveal
    from bot.store import backup

    settings = Config.load(config)
    backup.restore(settings.data_dir, reveal(settings.database.url), reveal(settings.database.key), file)
    typer.echo(f"Restored {file}. Start the bot with `amhate-bot run`.")


def main() -> None:
    terminal.run(app)
