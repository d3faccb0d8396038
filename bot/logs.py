"""Logging that can't carry a member's words, a name or a secret."""

import json
import logging
import re
import sys
import traceback
from collections.abc import Iterable
from datetime import UTC, datetime
from types import TracebackType

_OURS = ("bot", "amhate")
_HIDDEN = "[hidden]"
_TELEGRAM_TOKEN = r"\d{5,}(?::|%3[aA])[\w-]{30,}"


def _trace(error: BaseException | None) -> str:
    """Where an error and its causes arose. Their messages are left out, since any may quote the input."""
    lines, seen = [], set()
    while error and id(error) not in seen:
        seen.add(id(error))
        frames = traceback.extract_tb(error.__traceback__)
        lines += [
            type(error).__name__,
            *(f"  {frame.filename}:{frame.lineno} {frame.name}" for frame in frames),
        ]
        error = error.__cause__ or error.__context__
    return "\n".join(lines)


class Formatter(logging.Formatter):
    def __init__(self, as_json: bool, secrets: Iterable[str]) -> None:
        super().__init__()
        self._as_json = as_json
        self._secrets = re.compile("|".join([*map(re.escape, filter(None, secrets)), _TELEGRAM_TOKEN]))

    def format(self, record: logging.LogRecord) -> str:
        # A library's arguments can be anything, such as a whole update, so only its own wording is kept.
        ours = record.name.partition(".")[0] in _OURS
        message = record.getMessage() if ours else str(record.msg).partition("\n")[0].partition("(")[0]
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": self._secrets.sub(_HIDDEN, message),
        }
        if record.exc_info and record.exc_info[1]:
            entry["error"] = _trace(record.exc_info[1])
        return json.dumps(entry, ensure_ascii=False) if self._as_json else " ".join(entry.values())


def start(level: str, form: str, secrets: Iterable[str]) -> None:
    """Sends our logs at `level`, and libraries' warnings, to standard error."""
    level, handler = level.upper(), logging.StreamHandler()
    handler.setFormatter(Formatter(form == "json" or (form == "auto" and not sys.stderr.isatty()), secrets))
    handler.addFilter(
        lambda record: record.levelno >= logging.WARNING or record.name.partition(".")[0] in _OURS
    )
    logging.basicConfig(
        level=max(logging.WARNING, logging.getLevelNamesMapping()[level]), handlers=[handler], force=True
    )
    for name in _OURS:
        logging.getLogger(name).setLevel(level)
    sys.excepthook = _log_crash
    # Otherwise a line that can't be written, as on a full disk, is dumped with its values and its error's message.
    logging.raiseExceptions = False


def _log_crash(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    logging.getLogger("bot").critical("The bot has crashed.", exc_info=(kind, error, trace))
