import pytest

from bot.config import TelegramConfig
from bot.telegram.adapter import create
from tests.servers.telegram import TelegramServer


@pytest.fixture
async def server():
    async with TelegramServer() as server:
        yield server


@pytest.fixture
def owner(server):
    return server.user("Almaz")


@pytest.fixture
def member(server):
    return server.user("Kebede")


@pytest.fixture
def group(server, owner, member):
    """A forum in which the bot has every right."""
    group = server.chat("Neighbours", owner, is_forum=True)
    server.set_member(group, member)
    server.add_bot(group)
    return group


@pytest.fixture
def config(server):
    return TelegramConfig(token=server.token, api_url=server.url)


@pytest.fixture
async def adapter(config):
    async with create(config) as adapter:
        yield adapter
