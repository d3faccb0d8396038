"""What the bot says. Text is a run of spans, never markup, so that members' words stay words."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

# The tighter of the platforms' limits. Text is counted in UTF-16 units, and leaves room to escape it all.
MAX_TEXT = 1900
MAX_ROWS = 5
MAX_ROW_BUTTONS = 5
MAX_LABEL = 60
MAX_DATA_BYTES = 64
MAX_FILE_BYTES = 9_000_000
MAX_TOAST = 190


@dataclass(frozen=True, slots=True)
class Span:
    """Literal text, which an adapter escapes."""

    text: str
    style: Literal["plain", "bold", "code"] = "plain"
    quote: bool = False
    """Neighbouring quoted spans make one block, of whole lines."""
    url: str | None = None
    mention: int | None = None
    """The one member to notify. `text` stands in for their name, which must not be shown."""


Text = tuple[Span, ...]
Piece = str | Span | Text


@dataclass(frozen=True, slots=True)
class Button:
    """Has either `data`, which comes back in a press, or a `url`."""

    label: str
    data: str | None = None
    url: str | None = None
    danger: bool = False


Rows = tuple[tuple[Button, ...], ...]


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    content: bytes
    picture: bool = False


@dataclass(frozen=True, slots=True)
class Outgoing:
    """One message. `compose` makes one that is within the limits above."""

    text: Text
    buttons: Rows = ()
    attachment: Attachment | None = None

    @property
    def plain(self) -> str:
        return "".join(span.text for span in self.text)


def bold(text: str) -> Span:
    return Span(text, "bold")


def code(text: str) -> Span:
    return Span(text, "code")


def line(*pieces: Piece) -> Text:
    """The pieces, one after another."""
    spans: list[Span] = []
    for piece in pieces:
        spans += piece if isinstance(piece, tuple) else [Span(piece) if isinstance(piece, str) else piece]
    return tuple(span for span in spans if span.text)


def units(text: str) -> int:
    """A text's length as the platforms count it."""
    return len(text.encode("utf-16-le", "replace")) // 2


def shorten(text: str, limit: int) -> str:
    """The text within `limit` units, with an ellipsis if it was cut, and with no half of a character."""
    encoded = text.encode("utf-16-le", "replace")
    if len(encoded) <= 2 * limit:
        return encoded.decode("utf-16-le")
    return encoded[: 2 * max(0, limit - 1)].decode("utf-16-le", "ignore") + "…"


def compose(
    *lines: Piece | None, buttons: Iterable[Iterable[Button]] = (), attachment: Attachment | None = None
) -> Outgoing:
    """A message of these lines, cut to fit. A line that is None and a row that is empty are left out."""
    spans = [span for piece in lines if piece is not None for span in line("\n", piece)][1:]
    fitted, room = [], MAX_TEXT
    for span in spans:
        if room > 0:
            fitted.append(replace(span, text=shorten(span.text, room)))
            room -= units(span.text)
    rows = (tuple(replace(each, label=shorten(each.label, MAX_LABEL)) for each in row) for row in buttons)
    return Outgoing(tuple(fitted), tuple(filter(None, rows)), attachment)
