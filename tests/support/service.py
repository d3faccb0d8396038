"""The real HTTP service on loopback, in a thread of the test's process or as `amhate serve`."""

import os
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

from amhate.service.server import bind, create_server

AMHATE = Path(sys.executable).with_name("amhate")


def environment(**settings):
    """Without a developer's own settings. One is named like its variable's end, as in `key` or `url`."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("AMHATE_")}
    return inherited | {f"AMHATE_CLASSIFIER__{name.upper()}": str(value) for name, value in settings.items()}


@contextmanager
def serving(judge, key=None, port=0):
    """Gives the address. The socket listens from the start, so there is nothing to wait for."""
    with bind("127.0.0.1", port, key) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = create_server(judge, key)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def serve_command(**settings):
    """Gives the address and the process, with the rest of its standard error unread."""
    command = [AMHATE, "serve", "--port", "0"]
    with subprocess.Popen(command, env=environment(**settings), stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline()
            assert line.startswith("Serving on"), line
            yield re.search(r"http://\S+", line)[0], process
        finally:
            process.terminate()
