import pytest

from bot.store.database import Store
from tests.support.history import History


@pytest.fixture
def store():
    with Store.temporary() as store:
        yield store


@pytest.fixture
def history(store):
    return History(store)
