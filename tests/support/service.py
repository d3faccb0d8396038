"""The real HTTP service on loopback, in a thread of the test's process or as `amhate serve`."""

import os
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

from amhate.service.server import bind, create_server
from tests.support.judge import ScriptedJudge

AMHATE = Path(sys.executable).with_name("amhate")
HATEFUL = "እነዚህ አህዛብ ሙስሊሞች አሸባሪ ናቸው ከሀገር መጥፋት አለባቸው"
FRIENDLY = "እንኳን አደረሳችሁ፣ መልካም በዓል ይሁንላችሁ"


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


def free_port():
    with bind("127.0.0.1", 0, None) as listener:
        return listener.getsockname()[1]


class HeldJudge(ScriptedJudge):
    """Answers only once `go` is set, and notes each batch."""

    def __init__(self):
        self.go, self.batches = threading.Event(), []

    def classify(self, texts):
        self.batches.append(list(texts))
        assert self.go.wait(60)
        return super().classify(texts)
