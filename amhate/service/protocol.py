"""What the service and its client agree on. Light to import."""

import os
from collections.abc import Iterable

KEY_VARIABLE = "AMHATE_CLASSIFIER__KEY"

MAX_TEXTS = 1000
MAX_CHARACTERS = 100_000
"""In all the texts of one request."""
MAX_BODY_BYTES = 2_000_000
"""Above what the other two limits can come to, with each character escaped to 12 bytes."""
QUEUE_CHARACTERS = 500_000
"""The `weight` of all the texts that may wait at once."""

CLASSIFIER_FAILED = "classifier_failed"
"""The error code of a 500 that the same request would meet again."""


def weight(texts: Iterable[str]) -> int:
    """Characters, and some for each text, since even an empty one takes time."""
    return sum(len(text) + 20 for text in texts)


def read_key() -> str | None:
    """From the environment only: an option would show in the list of processes."""
    return os.environ.get(KEY_VARIABLE, "").strip() or None
