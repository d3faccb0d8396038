import httpx
import pytest

from tests.support.judge import ScriptedJudge
from tests.support.service import serving


@pytest.fixture(scope="module")
def url():
    with serving(ScriptedJudge()) as url:
        yield url


@pytest.fixture(scope="module")
def locked_url():
    with serving(ScriptedJudge(), key="right-key") as url:
        yield url


@pytest.fixture(scope="module")
def client(url):
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        yield client
