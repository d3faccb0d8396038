"""Overlapping stretches of a long text, so that harmless padding can't dilute a hateful line."""

import re
from collections.abc import Iterator
from itertools import pairwise

from amhate.text.words import Words

WINDOW_WORDS = 36
_FEWEST_WORDS = 4
_LONGEST_SENTENCE = 24
_PIECE_WORDS = 10
_MOST_PIECES = 3
_SENTENCE_END = re.compile(r"[.!?\n]|::")


def windows(text: Words) -> list[list[str]]:
    """A short text whole; of a long one, every run of up to three sentences that fits a window."""
    if len(text.words) <= WINDOW_WORDS:
        return [text.words]
    cuts = [*_cuts(text), len(text.words)]
    return [
        text.words[start:end]
        for index, start in enumerate(cuts)
        for end in cuts[index + 1 : index + 1 + _MOST_PIECES]
        if end - start <= WINDOW_WORDS
    ]


def _cuts(text: Words) -> Iterator[int]:
    """Where pieces start. They follow sentences, since half a sentence can say the opposite of the whole."""
    count, starts = len(text.words), [0]
    for index, gap in enumerate(text.gaps):
        if gap != " " and starts[-1] + _FEWEST_WORDS <= index < count - 1 and _SENTENCE_END.search(gap):
            starts.append(index)
    for start, end in pairwise([*starts, count]):
        length = end - start
        pieces = 1 if length <= _LONGEST_SENTENCE else -(-length // _PIECE_WORDS)
        yield from (start + length * piece // pieces for piece in range(pieces))
