"""Finds the words of a text, also when dots, spaces or emoji were put inside them to hide them."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

from amhate.text.fidel import LETTERS, is_fidel
from amhate.text.normalise import clean

_FRAGMENT = re.compile(rf"([{LETTERS}]+|[^\W\d_{LETTERS}]+)")


class _Script(NamedTuple):
    longest: int
    letter_cost: float


# Costs are negative log probabilities, like the lexicon's.
_FIDEL, _OTHER = _Script(11, 3.8), _Script(18, 2.3)
_UNKNOWN_COST = 2.5
_SPACE_COST = 3.0
_WIDE_COST = 12.0


class Words(NamedTuple):
    """A text's words, and what stood before each."""

    words: list[str]
    gaps: list[str]


def split_words(text: str, costs: Mapping[str, float]) -> Words:
    """The likeliest reading of a text as words, given each known word's cost."""
    parts = _FRAGMENT.split(clean(text))
    fragments, gaps = parts[1::2], parts[:-1:2]
    if not costs or not fragments:
        return Words(fragments, gaps)
    if max(map(len, fragments)) > _FIDEL.longest:
        fragments, gaps = _loosen(fragments, gaps, costs)
    starts = _word_starts(fragments, gaps, costs)
    ends = [*starts[1:], len(fragments)]
    words = ["".join(fragments[start:end]) for start, end in zip(starts, ends, strict=True)]
    return Words(words, [gaps[start] for start in starts])


def _loosen(fragments: list[str], gaps: list[str], costs: Mapping[str, float]) -> Words:
    """Breaks runs too long to be one word into letters, to be joined again where words are found."""
    loose = Words([], [])
    for fragment, gap in zip(fragments, gaps, strict=True):
        script = _FIDEL if is_fidel(fragment) else _OTHER
        pieces = list(fragment) if len(fragment) > script.longest and fragment not in costs else [fragment]
        loose.words.extend(pieces)
        loose.gaps.extend([gap] + [""] * (len(pieces) - 1))
    return loose


def _word_starts(fragments: list[str], gaps: list[str], costs: Mapping[str, float]) -> list[int]:
    """Viterbi search over the ways to join neighbouring fragments."""
    count = len(fragments)
    spaced_out = count > 3 and sum(map(len, fragments)) < 1.7 * count and gaps.count(" ") > 0.6 * count
    space = 0.0 if spaced_out else _SPACE_COST
    joins = [space if gap == " " else _join_cost(gap) for gap in gaps]
    best, back = [0.0] + [math.inf] * count, [0] * (count + 1)
    unknown, unknown_start, previous = math.inf, 0, _OTHER
    for start, word in enumerate(fragments):
        script = _FIDEL if is_fidel(word) else _OTHER
        cost = best[start]

        # An unknown word either begins here, or goes on from a fragment too short to stand alone.
        short = script is previous and (len(word) < 3 or len(fragments[start - 1]) < 3)
        unknown += 3 * joins[start] if short else math.inf
        if cost + _UNKNOWN_COST < unknown:
            unknown, unknown_start = cost + _UNKNOWN_COST, start
        unknown += script.letter_cost * len(word)
        end, previous = start + 1, script
        if unknown < best[end]:
            best[end], back[end] = unknown, unknown_start

        while True:
            known = costs.get(word)
            if known is not None and cost + known < best[end]:
                best[end], back[end] = cost + known, start
            if end == count or len(word := word + fragments[end]) > script.longest:
                break
            cost += joins[end]
            end += 1
    starts = [back[count]]
    while starts[-1]:
        starts.append(back[starts[-1]])
    return starts[::-1]


def _join_cost(gap: str) -> float:
    """The cost of reading a gap, other than one space, as lying inside a word."""
    if gap.isspace():
        return _WIDE_COST
    return _SPACE_COST if " " in gap or "\n" in gap else 0.0
