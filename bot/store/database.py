"""The database, used from the event loop without blocking it."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Concatenate, NamedTuple, ParamSpec, Self, TypeVar

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError, OperationalError

from amhate.errors import AmhateError
from bot.core import metrics
from bot.store import opening
from bot.store.vault import Vault

log = logging.getLogger(__name__)
P = ParamSpec("P")
T = TypeVar("T")

_READERS = 4
_WRITES_PER_COMMIT = 200
_MAX_PAUSE = 5.0
_SQLITE_OUTAGES = (
    "BUSY",
    "LOCKED",
    "FULL",
    "IOERR",
    "CANTOPEN",
    "READONLY",
    "NOMEM",
    "CORRUPT",
    "NOTADB",
    "PROTOCOL",
)
# Read-only, as after a failover or on a host whose disk is full; and a privilege that was taken away.
_POSTGRES_OUTAGES = ("25006", "42501")


class _Write(NamedTuple):
    work: Callable[[Connection], Any]
    answer: asyncio.Future[Any]


def _is_outage(error: Exception) -> bool:
    """Whether the database is at fault, and not the statement."""
    cause = getattr(error, "orig", error)
    if isinstance(cause, sqlite3.Error):
        return getattr(cause, "sqlite_errorname", "").removeprefix("SQLITE_").startswith(_SQLITE_OUTAGES)
    return (
        isinstance(error, OperationalError)
        or getattr(error, "connection_invalidated", False)
        or getattr(cause, "sqlstate", None) in _POSTGRES_OUTAGES
    )


def _cause(error: Exception) -> str:
    return str(getattr(error, "orig", error)).partition("\n")[0]


class Store:
    """Runs functions of a connection in threads, and waits out a database that is locked, full or away."""

    def __init__(self, engine: Engine, vault: Vault) -> None:
        self.engine, self.vault = engine, vault
        self.outage: str | None = None
        """Why the database can't be used, while it can't."""
        self.on_jobs: Callable[[set[tuple[int, str]]], None] = lambda _: None
        """Told the group and kind of each outbox job that a commit has made ready."""
        self._readers = ThreadPoolExecutor(_READERS, "reader")
        self._writer = ThreadPoolExecutor(1, "writer")
        self._writes: list[_Write] = []
        self._committer: asyncio.Task[None] | None = None

    @classmethod
    def open(cls, data_dir: Path, url: str | None = None, key: str | None = None) -> Self:
        """Opens the database, making or upgrading it as needed."""
        try:
            engine = opening.connect(opening.locate(data_dir, url))
            try:
                with engine.begin() as db:
                    opening.begin_write(db)
                    opening.migrate(db)
                    return cls(engine, opening.unlock(db, data_dir, key))
            except BaseException:
                engine.dispose()
                raise
        except (DBAPIError, sqlite3.Error, OSError) as error:
            raise AmhateError(f"Can't open the database: {_cause(error)}") from None

    @classmethod
    @contextmanager
    def temporary(cls) -> Iterator[Self]:
        """A store in a folder that is gone afterwards."""
        with TemporaryDirectory(prefix="amhate-") as folder, cls.open(Path(folder)) as store:
            yield store

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._committer:
            self._committer.cancel()
        for threads in (self._readers, self._writer):
            threads.shutdown(cancel_futures=True)
        self.engine.dispose()

    async def read(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        def run() -> T:
            with self.engine.connect() as db:
                return work(db, *args, **kwargs)

        return await self._patiently(self._readers, run)

    async def write(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Returns once `work` is committed. It may run more than once, so it changes only the database."""
        answer: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._writes.append(_Write(lambda db: work(db, *args, **kwargs), answer))
        if self._committer is None or self._committer.done():
            self._committer = asyncio.create_task(self._drain())
        return await answer

    async def _drain(self) -> None:
        # Writes that arrive during a commit share the next one, and so its wait for the disk.
        while self._writes:
            writes, self._writes = self._writes[:_WRITES_PER_COMMIT], self._writes[_WRITES_PER_COMMIT:]
            await self._commit(writes)

    async def _commit(self, writes: list[_Write]) -> None:
        try:
            results, jobs = await self._patiently(self._writer, lambda: self._transact(writes))
        except Exception as error:
            for write in writes:
                if len(writes) > 1:
                    await self._commit([write])
                elif not write.answer.done():
                    write.answer.set_exception(error)
            return
        for write, result in zip(writes, results, strict=True):
            if not write.answer.done():
                write.answer.set_result(result)
        self.on_jobs(jobs)

    def _transact(self, writes: list[_Write]) -> tuple[list[Any], set[tuple[int, str]]]:
        jobs: set[tuple[int, str]] = set()
        with self.engine.begin() as db:
            opening.begin_write(db)
            info = db.info
            info.update(jobs=jobs, lock_rows=db.dialect.name == "postgresql")
            try:
                return [write.work(db) for write in writes], jobs
            finally:
                del info["jobs"], info["lock_rows"]

    async def _patiently(self, threads: ThreadPoolExecutor, work: Callable[[], T]) -> T:
        pause, failed = 0.1, False
        try:
            while True:
                try:
                    return await asyncio.wrap_future(threads.submit(work))
                except Exception as error:
                    if not _is_outage(error):
                        raise
                    self.outage, failed = _cause(error), True
                metrics.FAILURES.labels("database").inc()
                log.error("The database can't be used (%s). Trying again.", self.outage)
                await asyncio.sleep(pause := min(2 * pause, _MAX_PAUSE))
                if self.engine.dialect.name == "postgresql":
                    # A session that began read-only stays so.
                    self.engine.dispose()
        finally:
            if failed:
                self.outage = None
