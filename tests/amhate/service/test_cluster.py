import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import pytest

from amhate.backends.remote import Remote
from tests.support.service import FRIENDLY, HATEFUL, environment, free_port

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="the `ray` extra isn't installed")

CLIENTS, REQUESTS = 4, 200
PATIENCE_SECONDS = 120


@pytest.fixture
def cluster():
    """Its address, and a function that gives its replicas' process ids. Nothing leaves loopback."""
    port = free_port()
    # Ray keeps sockets here, and pytest's own folders have too long a name for those.
    with TemporaryDirectory() as home:
        # Without this file, Ray asks the clouds' metadata addresses where it is, even with usage stats off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        settings = {
            name: value for name, value in environment(key="right-key").items() if not name.startswith("RAY_")
        }
        settings |= {
            "HOME": home,
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            # On any system, this makes Ray take loopback for its address, and not probe for another.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        }
        command = [sys.executable, Path(__file__).with_name("ray_cluster.py"), str(port)]
        with subprocess.Popen(
            command, env=settings, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as ray:

            def replicas():
                print(file=ray.stdin, flush=True)
                state = json.loads(next(line for line in ray.stdout if line.startswith('{"replicas"')))
                assert {address.removeprefix("::ffff:") for address in state["addresses"]} == {"127.0.0.1"}
                return set(state["replicas"])

            yield f"http://127.0.0.1:{port}", replicas


def eventually(attempt):
    """Its first true result. An outage is tried again, as a bot does."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(ConnectionError):
            if result := attempt():
                return result
        time.sleep(0.2)
    pytest.fail("the cluster didn't recover")


def test_every_text_is_judged_though_a_replica_is_killed_under_load(cluster):
    url, replicas = cluster
    victim, survivor = replicas()

    def ask(number):
        if number == REQUESTS // 4:
            os.kill(victim, signal.SIGKILL)
        text = HATEFUL if number % 2 else FRIENDLY
        return eventually(lambda: remote.classify([f"{text} {number}"]))[0].hate > 0.5

    with closing(Remote(url, "right-key")) as remote, ThreadPoolExecutor(CLIENTS) as clients:
        assert list(clients.map(ask, range(REQUESTS))) == [False, True] * (REQUESTS // 2)
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        assert client.post("/v1/classify", json={"texts": ["a"]}).status_code == 401
        assert "<title>amhate" in client.get("/").text
    assert eventually(lambda: len(replicas() - {victim}) == 2)
    assert survivor in replicas()


def test_a_cluster_is_never_served_without_a_key():
    script = "from amhate.service.cluster import Options, build; build(Options())"
    done = subprocess.run([sys.executable, "-c", script], env=environment(), capture_output=True, text=True)
    assert "always needs a key" in done.stderr
