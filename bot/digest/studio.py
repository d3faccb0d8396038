"""Runs the mining and drawing in a short-lived process, so that the bot lends it neither time nor memory."""

import asyncio
import logging
import os
import pickle
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress
from typing import Self

from bot.digest.job import Findings, Job
from bot.digest.worker import LENGTH

TIME_LIMIT = 120

log = logging.getLogger(__name__)


class Studio:
    """Starts its process when first needed and keeps it for the next job, until the context is left."""

    def __init__(self) -> None:
        self._process: Process | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stop()

    async def start(self) -> Process:
        """Calling this early lets the process load its libraries while the job is being read."""
        if self._process is None:
            # It needs no token and no key.
            environment = {
                name: value for name, value in os.environ.items() if not name.startswith("AMHATE_")
            }
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "bot.digest.worker"),
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                env=environment | {"OPENBLAS_NUM_THREADS": "1"},
            )
        return self._process

    async def examine(self, job: Job) -> Findings:
        """Empty findings if the process fails: the figures alone are still worth sending."""
        process = await self.start()
        assert process.stdin and process.stdout
        try:
            async with asyncio.timeout(TIME_LIMIT):
                process.stdin.write(pickle.dumps(job))
                await process.stdin.drain()
                (length,) = LENGTH.unpack(await process.stdout.readexactly(LENGTH.size))
                answer = pickle.loads(await process.stdout.readexactly(length))
        except (OSError, EOFError) as error:
            answer = type(error).__name__
        if isinstance(answer, Findings):
            return answer
        log.error("A digest goes without its picture and phrases: %s", answer)
        await self._stop()
        return Findings()

    async def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate(b"")
