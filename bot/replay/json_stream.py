"""Reads one long array out of a JSON object, an item at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

MAX_VALUE = 2_000_000
"""Characters in one item, or in any other field."""

_NOT_SPACE = re.compile(r"\S")
_decode = json.JSONDecoder().raw_decode


class JsonError(Exception):
    """Worded to follow the file's name."""


class JsonStream:
    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._text, self._at, self._lines_before = "", 0, 0

    def fields_before(self, name: str, *, unless: str) -> dict[str, Any] | None:
        """Reads up to the field `name` and gives those before it. None if it is missing, or `unless` is met."""
        fields: dict[str, Any] = {}
        if not self._takes("{") or self._takes("}"):
            return None
        while (key := self._value()) != unless:
            self._expect(":")
            if key == name:
                return fields
            fields[str(key)] = self._value()
            if self._expect(",}") == "}":
                break
        return None

    def items(self) -> Iterator[Any]:
        self._expect("[")
        if not self._takes("]"):
            yield self._value()
            while self._expect(",]") == ",":
                yield self._value()

    def _next(self) -> str:
        """The next character that isn't a space, with at least MAX_VALUE characters in hand from there."""
        while True:
            found = _NOT_SPACE.search(self._text, self._at)
            self._at = found.start() if found else len(self._text)
            if len(self._text) - self._at >= MAX_VALUE or not (more := self._file.read(2 * MAX_VALUE)):
                return found[0] if found else ""
            self._lines_before += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + more, 0

    def _takes(self, marks: str) -> str:
        mark = self._next()
        if not mark or mark not in marks:
            return ""
        self._at += 1
        return mark

    def _expect(self, marks: str) -> str:
        if not (mark := self._takes(marks)):
            raise self._damaged(f"Expecting {' or '.join(marks)}", self._at)
        return mark

    def _value(self) -> Any:
        self._next()
        try:
            value, self._at = _decode(self._text, self._at)
        except RecursionError:
            raise self._damaged("Nested too deeply", self._at) from None
        except json.JSONDecodeError as error:
            overrun = error.msg.startswith("Unterminated") or error.pos >= len(self._text) - 1
            too_long = overrun and len(self._text) - self._at >= MAX_VALUE
            raise self._damaged(
                f"Over {MAX_VALUE:,} characters" if too_long else error.msg, error.pos
            ) from None
        except ValueError:
            raise self._damaged("A number is too long", self._at) from None
        return value

    def _damaged(self, cause: str, at: int) -> JsonError:
        line = self._lines_before + self._text.count("\n", 0, at) + 1
        return JsonError(f"its JSON is damaged or cut short at line {line} ({cause}); export the chat again")
