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
_TAIL_WORDS = (5, 9, 14, 20, 27)
_SENTENCE_END = re.compile(r"[.!?\n]|::")


def windows(text: Words) -> list[tuple[int, int]]:
    """Start and end of each: a short text whole; of a long one, every run of up to three sentences that fits."""
    count = len(text.words)
    if count <= WINDOW_WORDS:
        return [(0, count)]
    cuts = [*_cuts(text), count]
    runs = ((start, end) for at, start in enumerate(cuts) for end in cuts[at + 1 : at + 1 + _MOST_PIECES])
    # Padding needn't end in a full stop. An Amharic sentence ends in its verb, so a tail keeps any "not".
    tails = ((count - length, count) for length in _TAIL_WORDS)
    return sorted({(start, end) for start, end in (*runs, *tails) if end - start <= WINDOW_WORDS})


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
