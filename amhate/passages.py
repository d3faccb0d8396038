"""Turns messages into what the models read: short passages of plain words, each in one known language."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from amhate.ngrams import Ngrams, View, softmax
from amhate.text.fidel import is_fidel
from amhate.text.lexicon import Lexicon
from amhate.text.windows import windows
from amhate.text.words import split_words
from amhate.verdict import JUDGED_LANGUAGES, UNKNOWN_LANGUAGE

LANGUAGES = ("am", "en", "om", "ti", "so", UNKNOWN_LANGUAGE)
# Fewer words than this in one script are borrowings, and take the language of the rest.
_OWN_LANGUAGE_WORDS = 3
# How readily a window goes against the language of the text around it.
_SWITCH_PRIOR = 0.02
# Padding leaves the message at one end, so a window there counts only a few rivals however long the text is.
_EDGE_RIVALS = 4


class Passage(NamedTuple):
    """A window of the text at index `owner`. Amharic is in Fidel, however it was typed."""

    owner: int
    text: str
    language: str
    rivals: int = 1
    """How many windows it was picked from."""


def language_views(texts: Sequence[str]) -> list[View]:
    return [View(texts, range(1, 5))]


def by_script(words: list[str]) -> tuple[list[str], list[str]]:
    """The Fidel words, and the others."""
    return list(filter(is_fidel, words)), [word for word in words if not is_fidel(word)]


@dataclass(frozen=True)
class Reader:
    """Shared by training and serving, so that a model is never shown a form that it didn't learn on."""

    lexicon: Lexicon
    languages: Ngrams

    def passages(self, texts: Sequence[str], *, whole: bool = False) -> list[Passage]:
        """At least one passage per text, in order; exactly one if `whole`."""
        spans = []
        for owner, text in enumerate(texts):
            split = split_words(text, self.lexicon.costs)
            count = len(split.words)
            bounds = [(0, count)] if whole else windows(split)
            for start, end in bounds:
                window = split.words[start:end]
                rivals = len(bounds) if start and end < count else min(len(bounds), _EDGE_RIVALS)
                spans.append((owner, window, by_script(window), rivals))
        runs = [
            (2 * owner + script, part)
            for owner, _, both, _ in spans
            for script, part in enumerate(both)
            if part
        ]
        found = iter(self._identify(runs))
        return [
            Passage(owner, *self._rewrite(window, [(next(found), part) for part in both if part]), rivals)
            for owner, window, both, rivals in spans
        ]

    def _identify(self, parts: list[tuple[int, list[str]]]) -> list[str]:
        """The language of each run of words. Runs with the same key come from one text."""
        if not parts:
            return []
        keys = [key for key, _ in parts]
        shares = softmax(
            self.languages.logits(language_views([" ".join(part) for _, part in parts]), [0] * len(keys))
        )
        around = np.zeros((max(keys) + 1, len(LANGUAGES)), np.float32)
        np.add.at(around, keys, shares)
        around = around[keys] / around[keys].sum(axis=1, keepdims=True)
        best = (shares * (around + _SWITCH_PRIOR)).argmax(axis=1).tolist()
        # Another script is another language, whatever the n-grams make of it.
        return [
            LANGUAGES[index] if is_fidel(part[0]) or any(map(str.isascii, part)) else UNKNOWN_LANGUAGE
            for index, (_, part) in zip(best, parts, strict=True)
        ]

    def _rewrite(self, window: list[str], parts: list[tuple[str, list[str]]]) -> tuple[str, str]:
        """The passage's text and language, from the language of its words in each script."""
        if not parts:
            return "", UNKNOWN_LANGUAGE
        longest = max(len(part) for _, part in parts)
        own = [(language, part) for language, part in parts if len(part) >= min(longest, _OWN_LANGUAGE_WORDS)]
        judged = [(language, part) for language, part in own if language in JUDGED_LANGUAGES]
        if not judged:
            return " ".join(window), own[0][0]
        words = window if len(judged) == len(own) else judged[0][1]
        if parts[-1][0] == "am":
            words = [self.lexicon.respell(word) if word.isascii() else word for word in words]
        return " ".join(words), judged[0][0]
