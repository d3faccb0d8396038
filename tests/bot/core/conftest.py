import pytest

from bot.store.database import Store
from tests.support.rig import rigged


@pytest.fixture
async def rig(tmp_path, judge):
    with Store.open(tmp_path) as store:
        async with rigged(store, judge) as rig:
            yield rig
