"""The features of each word in a body of text, which serves as its own dictionary."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from amhate.text.normalise import normalise
from amhate.text.stems import is_fidel, sound, stems
from amhate.text.tokens import WORD, class_of

STEM = "~"

_MOST_STEMS = 3
_COMMON = 3
_SHORTEST_SOUND = 3
TYPED = re.compile(rf"{WORD.pattern}(?:['’]{WORD.pattern})*")


class Lexicon:
    """A possible stem counts only if it also stands alone somewhere, which rules out most false ones."""

    def __init__(self, texts: Iterable[Sequence[str]]) -> None:
        self.uses = Counter(chain.from_iterable(texts))
        self._features: dict[str, tuple[str, ...]] = {}
        common = sorted((uses, word) for word, uses in self.uses.items() if uses >= _COMMON)
        by_sound = {sound(word): word for _, word in common if is_fidel(word)}
        self._in_fidel = {key: word for key, word in by_sound.items() if len(key) >= _SHORTEST_SOUND}

    def stems(self, word: str) -> list[str]:
        """The likeliest stems, commonest first. A word in Latin letters takes those that it has in Fidel."""
        found = stems(word)
        if self._in_fidel and word.isascii():
            found = {self._in_fidel.get(sound(stem), stem) for stem in found}
        known = [stem for stem in found if stem in self.uses]
        if len(known) > 1:
            known.sort(key=lambda stem: (-self.uses[stem], stem))
        return known[:_MOST_STEMS]

    def features(self, word: str) -> tuple[str, ...]:
        """The word itself, its stems marked with `~`, and its class in angle brackets."""
        if word not in self._features:
            found = [word, *[STEM + stem for stem in self.stems(word)]]
            self._features[word] = (*found, kind) if (kind := class_of(word)) else tuple(found)
        return self._features[word]


def spellings(texts: Iterable[str]) -> dict[str, str]:
    """How the texts most often spell each normalised word, to show it as people know it."""
    typed = Counter(word for text in texts for word in TYPED.findall(text.lower()))
    return {normalise(word): word for word, _ in reversed(typed.most_common())}
