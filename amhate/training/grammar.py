"""Sentences composed from model-written parts, so that a word is met in attacks, denials and quotations alike."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from random import Random
from typing import Any

from amhate.text.fidel import is_fidel
from amhate.training.example import NORMAL, Example
from amhate.training.templates import FOLDER, labelled
from amhate.verdict import CATEGORIES

COMPOSED, NAMED = "written from parts", "written name and real ending"
_SHARES = {
    "attack": 40, "praise": 15, "counter": 20, "mention": 8, "negation": 5, "news": 2, "criticism": 5, "insult": 1,
    "everyday": 4,
}  # fmt: skip
_PART = re.compile(r"\[([a-z ]+)(\+?)\]")
# The የ of "of" gives way to another prefix.
_DOUBLE_PREFIX = re.compile(r"\b([ለከበየ])የ")
_SIXTH_ORDER = 5


def composed_examples(count: int, random: Random) -> Iterator[Example]:
    """Unfilled rows, for training only."""
    for kind in random.choices(list(_SHARES), list(_SHARES.values()), k=count):
        category = random.choice(CATEGORIES)
        tag = category if kind == "attack" else kind
        yield labelled(Example(_sentence(kind, category, random), COMPOSED, "train", tag=tag))


def named_examples(harmless: Sequence[str], count: int, random: Random) -> Iterator[Example]:
    """A group's name before the last words of a harmless text, or unknown words after a name would read as hate."""
    for text in random.choices(harmless, k=count):
        name = _sentence("named", random.choice(CATEGORIES), random)
        ending = text.split()[-random.randint(2, 6) :]
        yield Example(" ".join([name, *ending]), NAMED, "train", NORMAL, tag="mention")


@cache
def _grammar() -> dict[str, Any]:
    return tomllib.loads((FOLDER / "grammar.toml").read_text("utf-8"))


def _sentence(kind: str, category: str, random: Random) -> str:
    grammar = _grammar()
    text = _expand(grammar["sentences"][kind], grammar["parts"] | grammar["subjects"][category], random)
    return _DOUBLE_PREFIX.sub(r"\1", " ".join(text.split()))


def _expand(choices: str, parts: Mapping[str, str], random: Random) -> str:
    def part(match: re.Match[str]) -> str:
        text = _expand(parts[match[1]], parts, random)
        return _plural(text) if match[2] else text

    return _PART.sub(part, random.choice(choices.split("|")).strip())


def _plural(noun: str) -> str:
    last = noun[-1]
    if is_fidel(last) and ord(last) % 8 == _SIXTH_ORDER:
        return f"{noun[:-1]}{chr(ord(last) + 1)}ች"
    return f"{noun}ዎች"
