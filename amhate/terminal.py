"""What the command lines share: how they fail, and how they print other people's text."""

import io
import json
import re
import sys

import typer

from amhate.errors import AmhateError

# What a terminal would obey or break a line at. JSON escapes only the lowest of these by itself.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_to_json = json.JSONEncoder(ensure_ascii=False).encode


def command_line(summary: str) -> typer.Typer:
    """An app whose tracebacks are Python's own, which show no variable and so no text or token."""
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        # Typer is quiet about a closed pipe, but only if it shows before the command is over.
        result_callback=lambda *_, **__: sys.stdout.flush(),
    )


def run(app: typer.Typer) -> None:
    """Runs a command line. A fault that the user can mend ends in one line and exit status 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app()
    except (AmhateError, OSError) as error:
        sys.exit(f"Error: {one_line(str(error))}")


def one_line(text: str) -> str:
    """The text with nothing in it that could steer a terminal."""
    return _CONTROLS.sub(" ", text)


def json_line(record: object) -> str:
    """JSON that is one line to any reader, with Amharic left legible."""
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", _to_json(record))
