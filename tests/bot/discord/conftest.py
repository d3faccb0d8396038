import pytest

from tests.bot.discord.stage import Stage
from tests.scenarios.discord_driver import DiscordDriver


@pytest.fixture
async def offline(tmp_path, judge, monkeypatch):
    """A server that the bot has been added to, while the bot isn't running."""
    monkeypatch.setattr("bot.discord.client.IDENTIFY_SECONDS", 0.01)
    monkeypatch.setattr("bot.discord.client.GUILDS_SECONDS", 0.2)
    monkeypatch.setattr("bot.discord.rest.FIRST_RETRY", 0.01)
    async with DiscordDriver() as driver:
        yield Stage(driver, tmp_path, judge)


@pytest.fixture
async def stage(offline):
    async with offline.running():
        yield offline
