"""Copies of a SQLite database, taken while the bot runs."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from amhate.errors import AmhateError
from bot.store import opening
from bot.store.database import Store


def _file(data_dir: Path, url: str | None) -> Path:
    if path := opening.sqlite_file(opening.locate(data_dir, url)):
        return path
    raise AmhateError("This is for SQLite. Use pg_dump and pg_restore for PostgreSQL.")


def _copy(source: Path, target: Path, check: Callable[[Path], None] = lambda _: None) -> None:
    """Writes one consistent moment of a database to a new file, which appears whole or not at all."""
    if not source.is_file():
        raise AmhateError(f"There is no database at {source}.")
    if target.exists():
        raise AmhateError(f"{target} exists already, and is left as it is. Move it away first.")
    try:
        with TemporaryDirectory(dir=target.parent) as folder:
            (draft := Path(folder, target.name)).touch(0o600)
            with closing(sqlite3.connect(source)) as db:
                db.execute("SELECT sealed FROM key_check")
                db.execute("VACUUM INTO ?", [str(draft)])
            check(draft)
            with draft.open("r+b") as stream:
                os.fsync(stream.fileno())
            draft.replace(target)
    except (sqlite3.Error, OSError) as error:
        raise AmhateError(
            f"Can't copy {source} to {target}: {getattr(error, 'strerror', None) or error}."
        ) from None


def back_up(data_dir: Path, url: str | None, target: Path) -> None:
    _copy(_file(data_dir, url), target)


def restore(data_dir: Path, url: str | None, key: str | None, source: Path) -> None:
    """Puts a backup where there is no database, once the key has been seen to open it."""
    target = _file(data_dir, url)
    if (log := target.with_name(f"{target.name}-wal")).exists():
        raise AmhateError(f"{log} belongs to another database. Stop the bot, and move {target}* away first.")

    def check(draft: Path) -> None:
        with Store.open(data_dir, f"sqlite:///{draft}", key):
            pass

    target.parent.mkdir(0o700, parents=True, exist_ok=True)
    _copy(source, target, check)
