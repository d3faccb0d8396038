import pytest

from tests.faults.site import Site
from tests.scenarios.discord_driver import DiscordDriver
from tests.scenarios.telegram_driver import TelegramDriver
from tests.support.service import serving


@pytest.fixture
async def site(tmp_path, judge):
    """Whatever the fault, it leaves no text, name or token in the data folder or the DEBUG log."""
    with serving(judge) as classifier:
        async with TelegramDriver(checked=False) as telegram, DiscordDriver(checked=False) as discord:
            yield (site := Site(telegram, discord, tmp_path, classifier))
    assert site.leaks() == []
