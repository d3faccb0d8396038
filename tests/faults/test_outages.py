"""The database or the classifier can't be used for a while."""

import asyncio
import resource
import sqlite3
from contextlib import closing, contextmanager
from unittest import mock

from tests.faults.site import CLEAN, HATE, soon
from tests.scenarios.running import COMMAND, environment


@contextmanager
def locked(site):
    with closing(sqlite3.connect(site.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def disk_full(process):
    """Every write to a file fails, the log's too."""
    usual = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, usual[1]))
    try:
        yield
    finally:
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, usual)


async def test_an_outage_shows_in_health_and_is_waited_out(site, judge):
    async with site.running() as process:
        rooms = await site.rooms()
        for part, outage in [
            ("database", locked(site)),
            ("database", disk_full(process)),
            ("classifier", mock.patch.object(judge, "classify", side_effect=RuntimeError("the GPU is gone"))),
        ]:

            async def named(part=part):
                return await site.failing() == [part]

            with outage:
                waiting = [(room, await room.say(score)) for room in rooms for score in (HATE, CLEAN)]
                await soon(named)
                assert not any(message in room.deleted for room, message in waiting)
                assert site.telegram.server.updates
            for room in rooms:
                await room.settled()
            await soon(site.is_well)
    assert "database is locked" in site.log


async def test_a_backup_taken_while_it_runs_is_restored_and_only_with_its_key(site):
    async def command(*arguments):
        variables = environment(site.servers, site.folder)
        process = await asyncio.create_subprocess_exec(COMMAND, *arguments, cwd=site.folder, env=variables)
        assert await process.wait() == 0

    async with site.running():
        rooms = await site.rooms()
        for room in rooms:
            await room.say(HATE)
            await room.settled()
        await command("backup", "backup.db")
    for path in site.database.parent.glob("amhate.db*"):
        path.unlink()
    await command("restore", "backup.db")

    key = site.database.with_suffix(".key")
    aside = key.rename(site.folder / "aside")
    async with site.started() as process:
        assert await process.wait() != 0
    assert "key is missing" in site.log
    assert not key.exists()
    aside.rename(key)
    async with site.running():
        for room in rooms:
            await room.say(HATE)
            await room.settled()
