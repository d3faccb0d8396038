"""Texts as sequences of words, and each word as a set of features, laid out in arrays."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

MAX_GAP = 2
"""How many words a pattern may skip at a time."""

_PADDING = ("",) * (MAX_GAP + 1)


class Step(NamedTuple):
    """A feature, and whether words may be skipped between it and the step before."""

    feature: str
    gap: bool = True


Pattern = tuple[Step, ...]


class Corpus:
    """All texts end to end, with enough featureless padding between them that no pattern spans two."""

    def __init__(self, texts: Sequence[Sequence[str]], describe: Callable[[str], Iterable[str]]) -> None:
        self.texts = texts
        self.describe = describe
        flat = list(chain.from_iterable(chain.from_iterable((words, _PADDING) for words in texts)))
        kinds = {word: number for number, word in enumerate(dict.fromkeys(["", *flat]))}
        self.features: dict[str, int] = {}
        rows = [
            [self.features.setdefault(each, len(self.features)) for each in describe(word)] if word else []
            for word in kinds
        ]
        width = max(1, *map(len, rows))
        self.table: Ints = np.array([row + [-1] * (width - len(row)) for row in rows], np.int64)
        """The features of each distinct word, filled out with -1."""
        self.words: Ints = np.fromiter(map(kinds.__getitem__, flat), np.int64, len(flat))
        """The row of `table` at each position."""
        self.text_at: Ints = np.repeat(np.arange(len(texts)), [len(words) + len(_PADDING) for words in texts])

        self._positions: dict[str, Ints] = {}

    def subset(self, numbers: Iterable[int]) -> "Corpus":
        return Corpus([self.texts[number] for number in numbers], self.describe)

    def holding(self, pattern: Pattern) -> Ints:
        """The numbers of the texts that hold a pattern, in rising order."""
        ends = self._where(pattern[0].feature)
        for feature, gap in pattern[1:]:
            if not ends.size:
                break
            following = self._where(feature)
            previous = ends[np.searchsorted(ends, following) - 1]
            ends = following[(previous < following) & (following - previous <= 1 + gap * MAX_GAP)]
        numbers = self.text_at[ends]
        return numbers[starts_of_runs(numbers)]

    def _where(self, feature: str) -> Ints:
        if feature not in self._positions:
            has = np.zeros(len(self.table), np.bool_)
            has[np.flatnonzero(self.table == self.features.get(feature, -2)) // self.table.shape[1]] = True
            self._positions[feature] = np.flatnonzero(has[self.words])
        return self._positions[feature]


def starts_of_runs(values: Ints) -> Mask:
    """True where a value differs from the one before."""
    starts = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts
