"""A phonetic spelling that is the same whether Amharic was typed in Fidel or in Latin letters.

It has one letter a sound: x for sh, c for ch, q for the ny of ኘ. Doubled letters are single.
"""

import re

from amhate.text.fidel import CONSONANTS, ROUNDED, VOWELS, order

_DIGRAPHS = {"sh": "x", "ch": "c", "gn": "q", "ny": "q", "zh": "j", "kh": "h", "ph": "f", "tz": "ts"}
_DIGRAPHS |= {"q": "k", "c": "k", "x": "t", "ua": "wa", "ie": "e", "ee": "i", "ou": "u"}
_DIGRAPH = re.compile("|".join(_DIGRAPHS))
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_DOUBLED = re.compile(r"(.)(?=\1)")
_UNSTEADY = str.maketrans("", "", "ei")


def _sounds() -> dict[int, str]:
    sounds = {
        order(row, column): consonant + vowel
        for row, consonant in CONSONANTS.items()
        for column, vowel in enumerate(VOWELS)
    }
    for rounded, plain in ROUNDED.items():
        sounds |= {order(rounded, column): f"{CONSONANTS[plain]}w{VOWELS[column]}" for column in (2, 3, 4)}
    return str.maketrans(sounds | {"ሀ": "ha", "አ": "a", "እ": "e"})


_SOUNDS = _sounds()


def neutral(normalised: str) -> str:
    """The words of a normalised text as they sound, separated by single spaces."""
    spelt = _DIGRAPH.sub(lambda match: _DIGRAPHS[match[0]], normalised).translate(_SOUNDS)
    # Typists can't tell ኝ from ግን or ንይ, so neither does this form.
    spelt = spelt.replace("gn", "q").replace("ny", "q")
    return _DOUBLED.sub("", _NOT_LETTERS.sub(" ", spelt)).strip()


def skeleton(neutral_form: str) -> str:
    """A neutral form without e and i, which typists add and leave out at will."""
    bare = neutral_form.translate(_UNSTEADY).replace("gn", "q").replace("ny", "q")
    return _DOUBLED.sub("", bare).strip()
