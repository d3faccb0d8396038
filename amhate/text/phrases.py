"""Finds listed words and phrases in text, across spellings, scripts and Amharic affixes.

An entry is words, with `…` or `...` where a few others may stand between, and classes such as `<group>`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from amhate.errors import AmhateError
from amhate.text.neutral import neutral
from amhate.text.normalise import normalise
from amhate.text.stems import is_fidel, sound, stems
from amhate.text.tokens import CLASSES, PUNCTUATION, WORD, class_of

GAP = "…"
MAX_GAP = 3
MAX_WORDS = 12
MAX_CHARACTERS = 200

# Shorter words in Latin letters sound too much like others: "ass" and "as", "pig" and "peg".
_SHORTEST_BY_SOUND = 4
_LONGEST_WORD = 40
_SYNTAX = re.compile(rf"({GAP}|\.{{3,}}|{'|'.join(CLASSES)})")
_DISGUISE = re.compile(r"(?<=\w)[^\w\s]+(?=\w)|(?<=\b\w)\W+(?=\w\b)")
_EMOJI = re.compile(r"(?<=\w)[\u2600-\u27bf\ufe0f\u200d\U0001f000-\U0001faff_]+(?=\w)")


class _Step(NamedTuple):
    """One word of an entry: the keys that satisfy it, and how many words may be skipped to reach it."""

    keys: frozenset[str]
    skip: int


class PhraseList:
    """A watch or allow list. A search costs one look-up a word, however long the list."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._starts: dict[str, list[tuple[str, list[_Step]]]] = defaultdict(list)
        for entry in entries:
            for steps in _readings(_parse(entry)):
                for first in steps[0].keys:
                    self._starts[first].append((entry, steps[1:]))

    def find(self, text: str) -> list[str]:
        """The entries that a text holds, in the order that they appear."""
        if not self._starts:
            return []
        plain = normalise(text)
        joined = _DISGUISE.sub("", normalise(_EMOJI.sub("", text)) if _EMOJI.search(text) else plain)
        readings = dict.fromkeys((plain, joined))
        return list({entry: None for one in readings for entry, _ in self._matches(WORD.findall(one))})

    def without(self, text: str) -> str:
        """The normalised text, less the words that entries match. Words in a gap stay."""
        plain = normalise(text)
        matched = {at for _, places in self._matches(WORD.findall(plain)) for at in places}
        if not matched:
            return plain
        position = iter(range(len(plain)))
        return " ".join(WORD.sub(lambda word: "" if next(position) in matched else word[0], plain).split())

    def _matches(self, words: Sequence[str]) -> Iterator[tuple[str, tuple[int, ...]]]:
        keys = [_offered(word) if len(word) <= _LONGEST_WORD else (word,) for word in words]
        for start, offered in enumerate(keys):
            for first in offered:
                for entry, rest in self._starts.get(first, ()):
                    if places := _follow(keys, start, rest):
                        yield entry, places


def key(entry: str) -> str:
    """One spelling for the ways of typing an entry. Raises `AmhateError` if it can't be listed."""
    return " ".join(_parse(entry))


def _parse(entry: str) -> list[str]:
    if len(entry) > MAX_CHARACTERS:
        raise AmhateError(f"A listed phrase can have at most {MAX_CHARACTERS} characters.")
    items: list[str] = []
    for part in _SYNTAX.split(entry):
        if not _SYNTAX.fullmatch(part):
            items += WORD.findall(normalise(part))
        elif part in CLASSES and part != PUNCTUATION:
            items.append(part)
        # Punctuation never parts two listed words, so naming it changes nothing.
        elif part != PUNCTUATION and items and items[-1] != GAP:
            items.append(GAP)
    if not any(map(WORD.fullmatch, items)):
        raise AmhateError("A listed phrase needs at least one word.")
    if len(items) - items.count(GAP) > MAX_WORDS:
        raise AmhateError(f"A listed phrase can have at most {MAX_WORDS} words.")
    return items[:-1] if items[-1] == GAP else items


def _readings(items: list[str]) -> Iterator[list[_Step]]:
    yield [
        _Step(_accepted(item), MAX_GAP if before == GAP else 0)
        for before, item in zip(["", *items], items, strict=False)
        if item != GAP
    ]
    # Compounds are typed with and without the space: ቤተ ክርስቲያን, ቤተክርስቲያን.
    if len(items) == 2 and is_fidel(compound := "".join(items)):
        yield [_Step(_accepted(compound), 0)]


def _accepted(item: str) -> frozenset[str]:
    """Fidel tells ጠላ from ተላ and Latin letters don't, so only the latter are matched by sound."""
    if is_fidel(item):
        # A two-letter word has little but its vowel to go by: በግ is "beg", never "big".
        spelt = neutral(item)
        return frozenset((item, f"short {spelt}" if spelt[1:-1] == "e" else f"latin {sound(item)}"))
    if len(neutral(item)) < _SHORTEST_BY_SOUND:
        return frozenset((item, f"fidel {sound(item)}"))
    return frozenset((item, f"fidel {sound(item)}", f"latin {sound(item)}"))


@lru_cache(maxsize=20_000)
def _offered(word: str) -> tuple[str, ...]:
    script = "fidel" if is_fidel(word) else "latin"
    found = stems(word)
    sounds = {f"{script} {sound(stem)}" for stem in found}
    if word.isascii():
        sounds |= {f"short {spelt}" for spelt in map(neutral, found) if spelt[1:-1] == "e"}
    return (*found, *sounds, *filter(None, [class_of(word)]))


def _follow(keys: Sequence[tuple[str, ...]], start: int, steps: list[_Step]) -> tuple[int, ...] | None:
    """Where the steps match after `start`. One path is kept to each word, so gaps can't multiply the work."""
    paths: dict[int, tuple[int, ...]] = {start: (start,)}
    for step in steps:
        paths = {
            at: (*path, at)
            for last, path in paths.items()
            for at in range(last + 1, min(len(keys), last + 2 + step.skip))
            if not step.keys.isdisjoint(keys[at])
        }
        if not paths:
            return None
    return paths[min(paths)]
