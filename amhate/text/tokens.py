"""Splits text in any language into words and punctuation, and names their classes."""

import re

from amhate.text.groups import group_of
from amhate.text.normalise import normalise

GROUP, PRONOUN, NUMBER, PUNCTUATION = CLASSES = ("<group>", "<pronoun>", "<number>", "<punctuation>")

# The ranges add the vowel signs of Indic scripts and Thai, which \w leaves out.
WORD = re.compile(r"[\w\u0900-\u0963\u0966-\u0fff]+")
_MARKS = ".,;:!?"
_TOKEN = re.compile(rf"{WORD.pattern}|(?<![{_MARKS}])[{_MARKS}]")

_AMHARIC_PRONOUNS = "እኔ አንተ አንቺ እሱ እርሱ እሷ እርሷ እኛ እናንተ እነሱ እነርሱ እሳቸው እርስዎ እነዚህ እነዚያ"
_LATIN_PRONOUNS = """ene ine ante anchi esu isu eswa esua egna enya igna enante inante enesu inesu enezih
    i me you he him she her we us they them"""
_FUSED = dict(zip("የለበከ", "ያላባካ", strict=True))

PRONOUNS = frozenset(_LATIN_PRONOUNS.split()) | {
    form + suffix
    for pronoun in _AMHARIC_PRONOUNS.split()
    for prefix, fused in _FUSED.items()
    for form in (pronoun, prefix + pronoun, (fused if pronoun[0] == "አ" else prefix) + pronoun[1:])
    for suffix in ("", "ን", "ም", "ማ", "ስ", "ንም")
}


def tokens(text: str, punctuation: bool = True) -> list[str]:
    """The normalised words of a text, and the first mark of each run of punctuation."""
    return (_TOKEN if punctuation else WORD).findall(normalise(text))


def class_of(token: str) -> str | None:
    """Which of `CLASSES` a token belongs to. Groups and pronouns are known in Amharic and English."""
    if token in _MARKS:
        return PUNCTUATION
    if token in PRONOUNS:
        return PRONOUN
    if token.isnumeric():
        return NUMBER
    return GROUP if group_of(token) else None
