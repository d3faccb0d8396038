import signal

import httpx
import pytest

from amhate import AmhateError
from amhate.service.server import bind
from tests.support.service import FRIENDLY, HATEFUL, serve_command


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "0", "192.0.2.1"])
def test_beyond_loopback_needs_a_key(host):
    with pytest.raises(AmhateError, match="AMHATE_CLASSIFIER__KEY"):
        bind(host, 0, None)


def test_localhost_is_loopback():
    with bind("localhost", 0, None) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


def test_a_port_in_use_is_named():
    with bind("127.0.0.1", 0, None) as taken, pytest.raises(AmhateError, match="already in use"):
        bind("127.0.0.1", taken.getsockname()[1], None)


def test_a_key_that_no_client_could_send_is_refused():
    with pytest.raises(AmhateError, match="ASCII"):
        bind("127.0.0.1", 0, "ቁልፍ")


def test_the_command_serves_the_real_model_and_logs_no_text():
    with serve_command(key="right-key") as (url, process):
        assert url.startswith("http://127.0.0.1:")
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
            assert client.post("/v1/classify", params={"text": HATEFUL}, json={}).status_code == 401
            client.headers["Authorization"] = "Bearer right-key"
            hateful, friendly = client.post("/v1/classify", json={"texts": [HATEFUL, FRIENDLY]}).json()[
                "results"
            ]
            words = client.post("/v1/explain", json={"text": HATEFUL}).json()["words"]
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30)[1] == ""
    assert hateful["hate"] > 0.5 > friendly["hate"]
    assert words
    assert set(words) <= set(HATEFUL.split())
