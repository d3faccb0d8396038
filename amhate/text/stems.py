"""What an Amharic word may be without its affixes, in Fidel or in Latin letters.

With no lexicon, ከበሮ (drum) can't be told from ከ-በሮ. So a word has several possible stems, and the caller,
who knows which words matter, picks among them.
"""

import re
from collections.abc import Iterator
from functools import cache

from amhate.text.fidel import CONSONANTS, HOMOPHONES, LETTERS, order
from amhate.text.neutral import neutral

_FIDEL = re.compile(f"[{LETTERS}]+")
_SHORTEST_FIDEL, _SHORTEST_LATIN = 2, 3

_PREFIX = re.compile("እንደ|እስከ|ስለ|ወደ|[የለበከ]|[ybkl]e|[ei]nde|[ei]ske|s[ei]?le|wede")
_DOUBLE_PREFIX = re.compile("[የለበከእ]ነ|[በከለ]የ|[bkl]eye")
# A prefix swallows the አ that follows it: የ-አማራ is ያማራ.
_FUSED_PREFIX = re.compile("እንዳ|ስላ|ወዳ|[ያላባካ]|[ybkl]a")

# Suffixes in the order that they attach: plural, owner or article, object, particle.
# A Latin vowel before Fidel replaces the vowel of the letter before it: ቤት + oች is ቤቶች.
_FIDEL_SLOTS = (
    "oች ዎች ወች ዮች ነት",
    "u ው w ዋ iቱ ይቱ ዪቱ e ዬ ህ ሽ ዎ aችን aችሁ aቹ aቸው ያችን ያችሁ ያቸው",
    "ን",
    "ም ና ስ ማ ኮ",
)
_LATIN_SLOTS = (
    "och woch wech yoch net s",
    "u w wa itu ye h ih eh sh ish esh achn achin achen achu achihu achehu achew",
    "n in en",
    "m im em na ina",
)
_COLUMNS = {"u": 1, "i": 2, "a": 3, "e": 4, "": 5, "o": 6, "w": 7}
_PARTS = {order(row, column): (row, vowel) for row in CONSONANTS for vowel, column in _COLUMNS.items()}
# The last vowels that a suffix's own may have replaced: ውሻ + oች is ውሾች.
_REPLACED = {"o": ("", "a", "e", "i", "o"), "a": ("", "a")}

_INNER_VOWELS = re.compile(r"(?<=[^aeou])e(?=[^aeou])|(?<=w)u")


def is_fidel(word: str) -> bool:
    return _FIDEL.fullmatch(word) is not None


def stems(word: str) -> set[str]:
    """A normalised word and all that it could be an inflection of, in its own script."""
    if word.isascii():
        peel, shortest, first_vowel = _latin_bases, _SHORTEST_LATIN, "a"
    else:
        peel, shortest, first_vowel = _fidel_bases, _SHORTEST_FIDEL, "አ"
    bases = {word, *peel(word)}
    found = set(bases)
    for pattern in (_PREFIX, _DOUBLE_PREFIX):
        if prefix := pattern.match(word):
            cut = prefix.end()
            found.update(base[cut:] for base in bases if len(base) - cut >= shortest)
    if prefix := _FUSED_PREFIX.match(word):
        cut = prefix.end()
        found.update(first_vowel + base[cut:] for base in bases if len(base) - cut >= shortest)
    return found


def sound(word: str) -> str:
    """A key that a word shares with its spellings in the other script. Other alphabets keep their own."""
    if not (is_fidel(word) or (word.isascii() and word.isalpha())):
        return word
    return _INNER_VOWELS.sub("", neutral(word).replace("i", "e"))


def _fidel_bases(word: str) -> Iterator[str]:
    endings, tails = _endings(_FIDEL_SLOTS)
    for at in range(len(word) - 1, _SHORTEST_FIDEL - 2, -1):
        row, vowel = _PARTS.get(word[at], ("", ""))
        ending = vowel + word[at + 1 :]
        # Too many short words end in -e by themselves: በሬ (ox) is not "my door".
        if vowel and ending in endings and (vowel != "e" or at >= _SHORTEST_FIDEL):
            for replaced in _REPLACED.get(vowel, ("",)):
                letter = order(row, _COLUMNS[replaced])
                yield word[:at] + HOMOPHONES.get(letter, letter)
        ending = word[at:]
        if ending not in tails:
            return
        if ending in endings and at >= _SHORTEST_FIDEL:
            yield word[:at]


def _latin_bases(word: str) -> Iterator[str]:
    endings, tails = _endings(_LATIN_SLOTS)
    for at in range(len(word) - 1, _SHORTEST_LATIN - 1, -1):
        ending = word[at:]
        if ending not in tails:
            return
        # One letter more makes another word of most short English ones: war, warm, warn.
        if ending in endings and (at > _SHORTEST_LATIN or len(ending) > 1 or ending in "su"):
            yield from (word[:at] + replaced for replaced in _REPLACED.get(ending[0], ("",)))


@cache
def _endings(slots: tuple[str, ...]) -> tuple[frozenset[str], frozenset[str]]:
    """Every chain of suffixes, and every tail of one, at which a search from the word's end can stop."""
    endings = {""}
    for slot in slots:
        endings |= {_attach(ending, suffix) for ending in endings for suffix in slot.split()}
    tails = {ending[at:] for ending in endings for at in range(len(ending))}
    return frozenset(endings - {""}), frozenset(tails)


def _attach(ending: str, suffix: str) -> str:
    if ending.isascii() or not suffix[0].isascii():
        return ending + suffix
    row, _ = _PARTS[ending[-1]]
    return ending[:-1] + order(row, _COLUMNS[suffix[0]]) + suffix[1:]
