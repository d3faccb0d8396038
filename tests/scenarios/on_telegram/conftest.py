import pytest

from tests.scenarios.telegram_driver import TelegramDriver


@pytest.fixture
async def driver():
    async with TelegramDriver() as driver:
        yield driver


@pytest.fixture
def server(driver):
    return driver.server


@pytest.fixture
def chat(stage, server):
    return server.chats[stage.group]


@pytest.fixture
def owner(bare, server):
    return server.users[bare.admin.id]


@pytest.fixture
def member(bare, server):
    return server.users[bare.member.id]
