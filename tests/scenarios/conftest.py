import pytest

from tests.scenarios.discord_driver import DiscordDriver
from tests.scenarios.stage import Stage
from tests.scenarios.telegram_driver import TelegramDriver


@pytest.fixture(params=[TelegramDriver, DiscordDriver], ids=["telegram", "discord"])
async def driver(request):
    async with request.param() as driver:
        yield driver


@pytest.fixture
async def bare(driver, tmp_path, judge):
    """The bot is running, and is in no group."""
    stage = Stage(driver, tmp_path, judge)
    try:
        await stage.start()
        yield stage
    finally:
        await stage.stop()


@pytest.fixture
async def stage(bare):
    """A `balanced` group whose admin gets its cards."""
    bare.group = await bare.add_group("Neighbours", bare.admin, "balanced")
    return bare
