import subprocess
import sys

import pytest

from bot.digest import live, offline, studio
from bot.digest.period import Period
from bot.digest.studio import Studio
from tests.support.history import MONDAY
from tests.support.judge import POINTS


@pytest.fixture
def make(history):
    history.weeks(1)
    return lambda room: live.make(history.store, history.group, POINTS, Period.holding(MONDAY, 0), room)


async def test_gives_what_this_process_would_and_recovers_from_its_death(history, make, caplog):
    async with Studio() as room:
        (await room.start()).kill()
        bare = await make(room)
        assert (bare.picture, bare.figures.now.cases()) == (None, 14)
        assert "without its picture" in caplog.text
        assert await make(room) == offline.latest(history.store, history.group, POINTS)
        process = await room.start()
    assert process.returncode is not None


async def test_gives_up_at_the_time_limit(make, monkeypatch, caplog):
    monkeypatch.setattr(studio, "TIME_LIMIT", 0)
    async with Studio() as room:
        assert (await make(room)).picture is None
    assert "TimeoutError" in caplog.text


async def test_the_process_ends_when_the_bot_is_gone():
    async with Studio() as room:
        process = await room.start()
        process.stdin.close()
        assert await process.wait() == 0


def test_the_running_bot_loads_no_drawing_library():
    probe = "import sys, bot.digest.schedule, bot.digest.ask; print({'matplotlib', 'PIL'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"
