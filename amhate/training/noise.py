"""Rewrites that keep a text's meaning: other groups' names, Latin letters, and disguises."""

import re
from collections import defaultdict
from collections.abc import Callable
from random import Random

from amhate.text.fidel import CONSONANTS, HOMOPHONES, ROUNDED, order
from amhate.text.groups import GROUPS, KINDS, NAME
from amhate.text.normalise import normalise

Rewrite = Callable[[str, Random], str]

# How typists spell the rows that the neutral form has one letter for.
_SPELLINGS = {
    "ሸ": ("sh",), "ቸ": ("ch",), "ኘ": ("gn", "gn", "ny", "gn", "g"), "ቀ": ("k", "q"), "ቐ": ("q",),
    "ጠ": ("t", "t", "x"), "ጨ": ("ch", "ch", "c"), "ጸ": ("ts", "ts", "s"), "ዠ": ("zh", "j"),
}  # fmt: skip
_SYLLABLES = {order(row, column): (row, column) for row in CONSONANTS for column in range(8)}
_SYLLABLES |= {order(row, column): (plain, 7) for row, plain in ROUNDED.items() for column in (2, 3, 4)}
_TWINS = defaultdict(list)
for _rare, _usual in HOMOPHONES.items():
    _TWINS[_usual].append(_rare)
_PLURALS = {
    normalise(group.many) for groups in GROUPS.values() for group in groups if group.many != group.one
}
_EMOJI = "😂🔥🙏💚🤔"


def swap_groups(text: str, random: Random) -> str:
    """Replaces each people's or faith's name by another of its kind. A party's name carries too much."""
    swaps: dict[str, str] = {}

    def swap(match: re.Match[str]) -> str:
        name = match["name"]
        if KINDS[name] == "political" or name.isascii():
            return match[0]
        group = random.choice(GROUPS[KINDS[name]])
        other = swaps.setdefault(name, group.many if name in _PLURALS else group.one)
        return match["before"] + other + match["after"]

    return NAME.sub(swap, normalise(text))


def romanise(text: str, random: Random) -> str:
    """Types a text in Latin letters, with one imagined typist's habits."""
    consonants = CONSONANTS | {row: random.choice(options) for row, options in _SPELLINGS.items()}
    sixth, spelt_out, terse = random.choice("iie"), random.choice((0, 0.3, 0.7)), random.choice((0, 0, 0.2))
    vowels = ["e", "u", "i", "a", random.choice(("e", "e", "ie")), "", "o", random.choice(("wa", "ua"))]
    plain = normalise(text)
    typed = []
    for index, letter in enumerate(plain):
        if letter not in _SYLLABLES:
            typed.append(letter)
            continue
        row, column = _SYLLABLES[letter]
        vowel, inside = vowels[column], plain[index + 1 : index + 2] in _SYLLABLES
        if letter in "ሀአ":
            vowel = "a"
        elif letter == "እ":
            vowel = random.choice("eei")
        elif column == 5 and inside and random.random() < spelt_out:
            vowel = sixth
        elif column == 0 and inside and random.random() < terse:
            vowel = ""
        doubled = len(consonants[row]) == 1 and vowel and index and random.random() < 0.03
        typed.append(consonants[row] * (2 if doubled else 1) + vowel)
    return "".join(typed)


def _homophones(text: str, random: Random) -> str:
    return "".join(random.choice(_TWINS[letter]) if letter in _TWINS else letter for letter in text)


def _inside(marks: str, share: float) -> Rewrite:
    def rewrite(text: str, random: Random) -> str:
        return re.sub(
            r"(?<=\w)(?=\w)", lambda _: random.choice(marks) if random.random() < share else "", text
        )

    return rewrite


def _between(marks: str) -> Rewrite:
    return lambda text, random: re.sub(r"\s+", lambda _: random.choice(marks), text)


DISGUISES: dict[str, Rewrite] = {
    "homophone letters": _homophones,
    "invisible characters within words": _inside("\u200b\u200d\u2060\u00ad", 0.5),
    "invisible characters between words": _between("\u200b"),
    "dots within words": _inside(".", 0.3),
    "dots between all letters": _inside(".", 1),
    "dots between words": _between("."),
    "spaces within words": _inside(" ", 0.3),
    "spaces between all letters": _inside(" ", 1),
    "emoji within words": _inside(_EMOJI, 0.3),
    "emoji between words": _between(_EMOJI),
}
