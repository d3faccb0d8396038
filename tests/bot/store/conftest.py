"""The store's tests run on SQLite and on a real PostgreSQL."""

import uuid

import pytest
from sqlalchemy import create_engine

from bot.store.database import Store
from tests.support.postgres import postgres_server
from tests.support.rig import rigged


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as folder:
        yield folder


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request):
    """An empty database."""
    if request.param == "sqlite":
        return None
    folder, name = request.getfixturevalue("postgres"), f"test_{uuid.uuid4().hex}"
    engine = create_engine(
        f"postgresql+psycopg://amhate@/postgres?host={folder}", isolation_level="AUTOCOMMIT"
    )
    with engine.connect() as db:
        db.exec_driver_sql(f"CREATE DATABASE {name}")
    engine.dispose()
    return f"postgresql://amhate@/{name}?host={folder}"


@pytest.fixture
async def store(tmp_path, url):
    with Store.open(tmp_path, url) as store:
        yield store


@pytest.fixture
async def rig(store, judge):
    async with rigged(store, judge) as rig:
        yield rig
