"""What the service and its client agree on. Light to import."""

import os
from collections.abc import Iterable, Iterator

from amhate.errors import AmhateError

KEY_VARIABLE = "AMHATE_CLASSIFIER__KEY"

MAX_TEXTS = 1000
MAX_CHARACTERS = 100_000
"""In all the texts of one request."""
MAX_BODY_BYTES = 2_000_000
"""Above what the other two limits can come to, with each character escaped to 12 bytes."""

CLASSIFIER_FAILED = "classifier_failed"
"""The error code of a 500 that the same request would meet again."""


def runs(texts: Iterable[str], characters: int) -> Iterator[list[str]]:
    """The texts in order, at most MAX_TEXTS and `characters` at a time. A longer text is a run by itself."""
    run: list[str] = []
    size = 0
    for text in texts:
        if run and (len(run) == MAX_TEXTS or size + len(text) > characters):
            yield run
            run, size = [], 0
        run.append(text)
        size += len(text)
    if run:
        yield run


def read_key() -> str | None:
    """From the environment only: an option would show in the list of processes."""
    return os.environ.get(KEY_VARIABLE, "").strip() or None


def check_key(key: str | None) -> None:
    """Refuses a key that can't go in a header."""
    if key and not (key.isascii() and key.isprintable()):
        raise AmhateError(
            f"The classifier's key ({KEY_VARIABLE}) may hold only ASCII letters, digits and signs."
        )
