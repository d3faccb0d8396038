"""Known words with how common they are, and the Fidel word behind a Latin spelling."""

import json
import math
import re
from collections import Counter, defaultdict
from functools import lru_cache
from pathlib import Path
from typing import Self

from amhate.text.fidel import CONSONANTS, is_fidel, order
from amhate.text.neutral import neutral, skeleton

# Costs are negative log probabilities. This one is for typing the second vowel where Fidel has the first.
_VOWEL_COST = {
    ("", "i"): 0.6,
    ("", "e"): 1.6,
    ("e", ""): 2.5,
    ("e", "i"): 3.5,
    ("i", "e"): 2.0,
    ("i", ""): 3.0,
}
_MISMATCH_COST = 4.0
_ENGLISH_COST = 2.5
_CANDIDATES = 6
_SLOT = re.compile(r"([^ei]|^)([ei]*)")

_ROWS = {sound: row for row, sound in reversed(CONSONANTS.items())}
_COLUMNS = {"e": 0, "u": 1, "i": 2, "a": 3, "": 5, "o": 6, "wa": 7}
_SYLLABLE = re.compile(r"(?=[a-z])(ts|[^aeiou\W]|)((?<=[lmrsxbtcnqzdjf])wa|[aeiou]|)")
_IRREGULAR = {"ha": "ሀ", "he": "ሄ", "a": "አ", "e": "እ", "i": "ኢ"}


class Lexicon:
    """Word costs, and for each skeleton the commonest Fidel words that have it."""

    def __init__(self, costs: dict[str, float], sounds: dict[str, str]) -> None:
        self.costs = costs
        self._sounds = sounds
        self.respell = lru_cache(50_000)(self._respell)

    @classmethod
    def count(cls, *languages: Counter[str]) -> Self:
        """Builds one from each language's word counts."""
        costs: dict[str, float] = {}
        for counts in languages:
            total = counts.total()
            for word, count in counts.items():
                # A word seen once is as likely a typing slip or someone's name.
                if count > 1:
                    costs[word] = min(costs.get(word, math.inf), round(math.log(total / count), 1))
        alike = defaultdict(list)
        for word in sorted(filter(is_fidel, costs), key=costs.__getitem__):
            alike[skeleton(neutral(word))].append(word)
        return cls(costs, {key: " ".join(words[:_CANDIDATES]) for key, words in alike.items()})

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**json.loads(path.read_bytes()))

    def save(self, path: Path) -> None:
        stored = {"costs": self.costs, "sounds": self._sounds}
        path.write_text(json.dumps(stored, ensure_ascii=False, separators=(",", ":")), "utf-8")

    def _respell(self, word: str) -> str:
        """The likeliest Fidel for a word of Amharic typed in Latin letters. An English word stays."""
        typed = neutral(word)
        options = [
            (self.costs[known] + _distance(neutral(known), typed), known)
            for known in self._sounds.get(skeleton(typed), "").split()
        ]
        if word in self.costs:
            options.append((self.costs[word] + _ENGLISH_COST, word))
        return min(options)[1] if options else _SYLLABLE.sub(_letter, typed)


def _distance(known: str, typed: str) -> float:
    expected, seen = _SLOT.findall(known), _SLOT.findall(typed)
    if len(expected) != len(seen):
        return _MISMATCH_COST
    pairs = zip(expected, seen, strict=True)
    return sum(_VOWEL_COST.get((a, b), _MISMATCH_COST) for (_, a), (_, b) in pairs if a != b)


def _letter(syllable: re.Match[str]) -> str:
    consonant, vowel = syllable.groups()
    if consonant not in _ROWS:
        return syllable[0]
    return _IRREGULAR.get(syllable[0]) or order(_ROWS[consonant], _COLUMNS[vowel])
