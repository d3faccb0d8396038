import json
import logging
import subprocess
import sys

import pytest

from bot.logs import Formatter

TOKEN = "123456789:" + "a-B_" * 9


def logged(name, message, *args, error=None):
    record = logging.LogRecord(name, logging.ERROR, "", 0, message, args, error)
    return json.loads(Formatter(True, ["hunter2", ""]).format(record))


def test_secrets_are_hidden():
    assert (
        logged("bot.x", "POST /bot%s/getMe with %s", TOKEN, "hunter2")["message"]
        == "POST /bot[hidden]/getMe with [hidden]"
    )


@pytest.mark.parametrize(
    ("message", "args"),
    [
        ("Can't parse %s", [{"text": "ምስጢር"}]),
        ("Task failed\nfuture: ምስጢር", []),
        ("Exception in callback f('ምስጢር')", []),
    ],
)
def test_a_librarys_line_keeps_its_wording_and_loses_its_values(message, args):
    said = logged("discord.gateway", message, *args)["message"]
    assert said
    assert message.startswith(said)
    assert "ምስጢር" not in said


def test_a_traceback_says_where_and_what_kind_but_quotes_nothing():
    try:
        try:
            raise KeyError("ምስጢር")
        except KeyError as cause:
            raise ValueError(TOKEN) from cause
    except ValueError:
        error = logged("bot.x", "Broke.", error=sys.exc_info())["error"]
    assert all(part in error for part in ("ValueError", "KeyError", "test_logs.py:"))
    assert "ምስጢር" not in error
    assert TOKEN not in error


def test_a_line_that_cannot_be_logged_is_not_dumped_with_its_values():
    script = (
        "import logging, bot.logs; bot.logs.start('info', 'json', []); log = logging.getLogger('bot');"
        "log.error('%d', 'hunter2'); log.error('Next.')"
    )
    written = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stderr
    assert json.loads(written)["message"] == "Next."
