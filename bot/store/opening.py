"""Connecting to the database, bringing its schema up to date, and finding its key."""

import os
import threading
from importlib.resources import files
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidTag
from sqlalchemy import URL, Connection, Engine, create_engine, event, insert, make_url, select, text
from sqlalchemy.exc import ArgumentError

from amhate.errors import AmhateError
from bot.store.tables import key_check
from bot.store.vault import Vault, new_key

DATABASE_FILE = "amhate.db"
KEY_FILE = "amhate.key"
_PRAGMAS = ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON")
BUSY_SECONDS = 2
_MIGRATION_LOCK = 0x616D68617465
# Alembic keeps the connection that it is migrating in a global.
_ALEMBIC = threading.Lock()


def locate(data_dir: Path, url: str | None) -> URL:
    """The database's address: the operator's, or a file in the data folder."""
    try:
        address = make_url(url) if url else URL.create("sqlite", database=str(data_dir / DATABASE_FILE))
    except (ArgumentError, ValueError):
        address = URL.create("unknown")
    if address.get_backend_name() in {"postgres", "postgresql"}:
        return address.set(drivername="postgresql+psycopg")
    if address.get_backend_name() == "sqlite" and address.database not in {None, "", ":memory:"}:
        return address.set(drivername="sqlite")
    raise AmhateError("database.url must look like sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME.")


def sqlite_file(address: URL) -> Path | None:
    return Path(address.database or "") if address.drivername == "sqlite" else None


def connect(address: URL) -> Engine:
    path = sqlite_file(address)
    if path is None:
        try:
            return create_engine(address, hide_parameters=True, pool_pre_ping=True)
        except ImportError:
            raise AmhateError("PostgreSQL needs its driver: pip install 'amhate[postgres]'") from None
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    path.touch(0o600)
    engine = create_engine(address, hide_parameters=True, connect_args={"timeout": BUSY_SECONDS})

    @event.listens_for(engine, "connect")
    def prepare(connection: Any, _: object) -> None:
        # Transactions are begun by begin_write, not guessed at by the driver.
        connection.isolation_level = None
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    return engine


def begin_write(db: Connection) -> None:
    """Takes SQLite's write lock up front: a transaction that reads first can't wait for it later."""
    if db.dialect.name == "sqlite":
        db.exec_driver_sql("BEGIN IMMEDIATE")


def migrate(db: Connection, revision: str = "head") -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    if db.dialect.name == "postgresql":
        db.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": _MIGRATION_LOCK})
    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
    try:
        with _ALEMBIC:
            command.upgrade(config, revision)
    except CommandError:
        raise AmhateError("The database was written by a newer amhate. Upgrade amhate to open it.") from None


def unlock(db: Connection, data_dir: Path, key: str | None) -> Vault:
    """The vault of this database. A key is made only for a database that has never had one."""
    path, proof = data_dir / KEY_FILE, db.scalar(select(key_check.c.sealed))
    if key is None and not path.exists():
        if proof:
            raise AmhateError(f"The encryption key is missing. Put back {path}, or set AMHATE_DATABASE__KEY.")
        _write_key(path)
    vault = Vault(key or path.read_text("utf-8-sig", "replace"))
    if proof is None:
        db.execute(insert(key_check).values(sealed=vault.seal("amhate")))
        return vault
    try:
        vault.open(proof)
    except InvalidTag:
        source = "database.key" if key else path
        raise AmhateError(
            f"The encryption key in {source} is not the one this database was made with."
        ) from None
    return vault


def _write_key(path: Path) -> None:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    draft = path.with_suffix(".new")
    with open(draft, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
        stream.write(new_key() + "\n")
        stream.flush()
        os.fsync(stream.fileno())
    draft.replace(path)
