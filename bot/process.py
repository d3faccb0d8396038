"""The running bot: every platform that has a token, the digest's schedule and the housekeeping."""

import asyncio
import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from amhate.batching import Batcher, Judge
from amhate.errors import AmhateError
from bot import digest
from bot.config import ClassifierConfig, Config, PlatformConfig, reveal
from bot.core.app import Core
from bot.core.port import Adapter, TransientError
from bot.store import opening
from bot.store.database import Store

log = logging.getLogger(__name__)

DRAIN_SECONDS = 6
EXIT_SECONDS = 9
_MAX_PAUSE = 60


def missing_database(config: Config) -> Path | None:
    """Where the SQLite file belongs, if it isn't there."""
    path = opening.sqlite_file(opening.locate(config.data_dir, reveal(config.database.url)))
    return path if path and not path.exists() else None


def open_store(config: Config, existing: bool = False) -> Store:
    """With `existing`, refuses to make a new database, which would hide a wrong data folder."""
    if existing and (path := missing_database(config)):
        raise AmhateError(f"There is no database at {path}. Check data_dir, or start the bot first.")
    return Store.open(config.data_dir, reveal(config.database.url), reveal(config.database.key))


def load_judge(config: ClassifierConfig) -> Judge:
    if config.url:
        from amhate.backends.remote import Remote

        return Remote(config.url, reveal(config.key))
    from amhate import Classifier

    return Classifier.load(config.model, config.device)


def make_adapter(name: str, section: PlatformConfig) -> Adapter:
    """Imports a platform's library only if that platform is used."""
    adapter: Adapter = import_module(f"bot.{name}.adapter").create(section)
    return adapter


def require_token(config: Config) -> None:
    if not config.platforms:
        raise AmhateError(
            "No bot token. Set AMHATE_TELEGRAM__TOKEN or AMHATE_DISCORD__TOKEN, "
            "or try `amhate-bot demo` without one."
        )


def run(config: Config) -> None:
    """Runs until SIGTERM or Ctrl-C."""
    require_token(config)

    stop = asyncio.Event()
    # A thread stuck in a call can't be cancelled. Nothing is lost by leaving it: the outbox is on disk.
    deadline = threading.Timer(EXIT_SECONDS, os._exit, [0])
    deadline.daemon = True

    def on_signal() -> None:
        if not stop.is_set():
            log.info("Stopping.")
            stop.set()
            deadline.start()

    async def main(judge: Judge) -> None:
        for each in (signal.SIGTERM, signal.SIGINT):
            with suppress(NotImplementedError):  # Windows
                asyncio.get_running_loop().add_signal_handler(each, on_signal)
        await serve(config, judge, stop)

    asyncio.run(main(load_judge(config.classifier)))


async def serve(
    config: Config, judge: Judge, stop: asyncio.Event, started: Callable[[Core], None] | None = None
) -> None:
    """Runs until `stop` is set, or raises once every platform has failed for good."""
    from bot.digest import schedule

    require_token(config)
    async with AsyncExitStack() as stack:
        # In a thread, so that a database that doesn't answer can't keep the signals from being heard.
        store = stack.enter_context(await asyncio.to_thread(open_store, config))
        if not await _reach(judge, stop):
            return
        core = Core(store, Batcher(judge), config.policy.for_new_group(), digests=digest)
        stack.push_async_callback(core.close)
        platforms = [_Platform(core, name, section, stop) for name, section in config.platforms.items()]
        if config.monitoring.port:
            from bot.monitoring import monitoring

            def checks() -> dict[str, bool]:
                ours = {"database": store.outage is None, "classifier": core.reader.outage is None}
                return ours | {platform.name: platform.connected for platform in platforms}

            await stack.enter_async_context(
                monitoring(config.monitoring.host, config.monitoring.port, checks)
            )
        if started:
            started(core)
        for chore in (core.keep_house_forever(), schedule.run(core)):
            stack.push_async_callback(_cancel, asyncio.create_task(chore))
        failures = await asyncio.gather(*(platform.run(alone=len(platforms) == 1) for platform in platforms))
        if all(failures):
            raise AmhateError(" ".join(map(str, failures)))


async def _reach(judge: Judge, stop: asyncio.Event) -> bool:
    """Waits for a classifier service that isn't up yet. Messages wait on the platforms meanwhile."""
    pause = 0.25
    while not stop.is_set():
        try:
            await asyncio.to_thread(lambda: judge.operating_points)
        except OSError:
            log.error("The classifier at classifier.url doesn't answer. Trying again.")
            await _pause(stop, pause := min(2 * pause, 5))
        else:
            return True
    return False


async def _pause(stop: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(stop.wait(), seconds)


async def _cancel(*tasks: asyncio.Task[Any]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


class _Platform:
    """Keeps one platform running, whatever becomes of the other."""

    def __init__(self, core: Core, name: str, section: PlatformConfig, stop: asyncio.Event) -> None:
        self.name = name
        self._core, self._section, self._stop = core, section, stop
        self._adapter: Adapter | None = None

    @property
    def connected(self) -> bool:
        return self._adapter is not None and self._adapter.connected

    async def run(self, alone: bool) -> AmhateError | None:
        """Gives the error that ended it, if it wasn't stopped."""
        pause = 0.25
        while not self._stop.is_set():
            began = time.monotonic()
            try:
                await self._session()
            except AmhateError as error:
                if not alone:
                    log.error("%s has stopped: %s", self.name, error)
                return error
            except TransientError as error:
                log.warning("Can't reach %s: %s. Trying again.", self.name, error)
            except Exception:
                log.exception("%s broke, and will start again.", self.name)
            pause = min(2 * pause, _MAX_PAUSE) if time.monotonic() - began < _MAX_PAUSE else 0.5
            await _pause(self._stop, pause)
        return None

    async def _session(self) -> None:
        adapter = make_adapter(self.name, self._section)
        async with AsyncExitStack() as stack:
            if not await self._unless_stopped(stack.enter_async_context(adapter)):
                return
            inbox = await self._core.attach(adapter, self._section.allowed_groups)
            stack.push_async_callback(self._core.detach, self.name)
            stack.push_async_callback(_cancel, asyncio.create_task(inbox.outbox.run()))
            stack.callback(setattr, self, "_adapter", None)
            self._adapter = adapter
            log.info("Running on %s.", self.name)
            await self._unless_stopped(adapter.listen(inbox))
            with suppress(TimeoutError):
                await asyncio.wait_for(inbox.drain(), DRAIN_SECONDS)

    async def _unless_stopped(self, work: Coroutine[Any, Any, object]) -> bool:
        """Says whether the work ended before the stop came."""
        task, stopped = asyncio.create_task(work), asyncio.create_task(self._stop.wait())
        try:
            await asyncio.wait([task, stopped], return_when=asyncio.FIRST_COMPLETED)
            if task.done():
                task.result()
            return task.done()
        finally:
            await _cancel(task, stopped)
