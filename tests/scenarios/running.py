"""Two ways to run the whole bot against a loopback server."""

import asyncio
import os
import sys
from contextlib import asynccontextmanager
from pathlib import Path
from unittest import mock

from bot.config import Config
from bot.process import serve

COMMAND = Path(sys.executable).with_name("amhate-bot")


def environment(servers, folder, **settings):
    """Only what points at the loopback `servers`: a developer's own tokens are left out."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("AMHATE_")}
    own = {f"AMHATE_{name.upper()}": str(value) for name, value in settings.items()}
    return inherited | servers | own | {"AMHATE_DATA_DIR": str(folder / "data")}


@asynccontextmanager
async def in_process(servers, folder, judge, **settings):
    """Gives the bot's core. A setting is named like its variable, as in `policy__default_preset`."""
    with mock.patch.dict(os.environ, environment(servers, folder, **settings), clear=True):
        config = Config()
    stop, started = asyncio.Event(), asyncio.get_running_loop().create_future()
    task = asyncio.create_task(serve(config, judge, stop, started=started.set_result))
    try:
        await asyncio.wait([task, started], return_when=asyncio.FIRST_COMPLETED)
        yield started.result()
    finally:
        stop.set()
        await task


@asynccontextmanager
async def as_process(servers, folder, **settings):
    """Gives `amhate-bot run`, with the bundled model, logging to bot.log. Leaving sends it SIGTERM."""
    with (folder / "bot.log").open("ab") as log:
        process = await asyncio.create_subprocess_exec(
            COMMAND, "run", cwd=folder, env=environment(servers, folder, **settings), stdout=log, stderr=log
        )
    try:
        yield process
    finally:
        if process.returncode is None:
            process.terminate()
        await process.wait()
