"""One spelling for everything that reads the same."""

import re
import unicodedata

from amhate.text.fidel import HOMOPHONES

_PUNCTUATION = dict(zip("፡።፣፤፥፦፧፨፠«»“”…", ' .,;::?..""""' + ".", strict=True))
# Cyrillic and Greek letters that pass for Latin ones.
_LOOKALIKES = dict(zip("аеорсухіѕјοαι", "aeopcyxisjoai", strict=True))
# Markdown can sit inside a word, and Afaan Oromo is typed with or without its apostrophe.
_DROPPED = dict.fromkeys("*~|`'’‘ʼ\u115f\u1160\u3164\uffa0", "")
_LATIN_END = 0x250
_TABLE_LIMIT = 20_000

# The public corpora write links as URL and mentions as @USER or @<username>.
_ADDRESS = re.compile(
    r"(?:htt+ps?://|www\.|\bt\.me/)[!-~]*|<(?:@[!&]?|#|a?:\w{1,32}:)\d+>|@<username>|(?<![a-z])@[a-z0-9_]+"
)
_SPACES = re.compile(r"[^\S\n]{2,}|[^\S\n ]")
_STRETCHED = re.compile(r"([^\W\d])\1{2,}")


class _Letters(dict[int, str]):
    """What each code point becomes, worked out when it is first met."""

    def __missing__(self, code: int) -> str:
        folded = "".join(map(_fold, unicodedata.normalize("NFKC", chr(code)).casefold()))
        if len(self) < _TABLE_LIMIT:
            self[code] = folded
        return folded


def _fold(character: str) -> str:
    for table in (HOMOPHONES, _PUNCTUATION, _LOOKALIKES, _DROPPED):
        if character in table:
            return table[character]
    category = unicodedata.category(character)
    if character.isspace():
        return "\n" if character in "\n\u2028\u2029" else " "
    if category in ("So", "Sk"):
        return "_"
    if category[0] == "C" or (category in ("Mn", "Me") and not _spells(character)):
        return ""
    return unicodedata.normalize("NFD", character)[0] if ord(character) < _LATIN_END else character


def _spells(mark: str) -> bool:
    """Whether a combining mark is part of the spelling, as in Indic scripts and Thai."""
    return "\u0900" <= mark < "\u1200"


_LETTERS = _Letters()


def clean(text: str) -> str:
    """Like `normalise`, but leaves `_` where an emoji stood: it may part two words or hide inside one."""
    text = _ADDRESS.sub(" ", text.translate(_LETTERS))
    return _STRETCHED.sub(r"\1\1", text)


def normalise(text: str) -> str:
    """Lower-cases, merges homophones, and drops invisible characters, Markdown, links, mentions and emoji."""
    return _SPACES.sub(" ", clean(text).replace("_", " ")).strip()
