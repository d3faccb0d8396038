"""Emerging sequential patterns: what one set of texts says far more often than another."""

import random
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from amhate.analysis.chance import Sizes
from amhate.analysis.closure import close
from amhate.analysis.corpus import Corpus, Ints, Mask, Pattern, Step
from amhate.analysis.lexicon import STEM, Lexicon, spellings
from amhate.analysis.significant import significant
from amhate.text.phrases import GAP
from amhate.text.tokens import CLASSES, tokens

GROWTH = 3.0
CHANCE = 0.05
MIN_SENDERS = 3
MAX_WORDS = 500_000
"""Of each set. A larger one is sampled."""
MAX_TEXT_WORDS = 1_000

_USES_PER_SENDER = 3
_RARE = 0.01
_OVERLAP = 0.25


@dataclass(frozen=True, slots=True)
class Emerging:
    """A closed pattern, and how many texts of each set hold it."""

    text: str
    """Words as they are most often spelt, `~stem`, `<class>`, and `…` where words may be skipped."""
    count: int
    background: int
    sizes: Sizes
    senders: int

    @property
    def has_word(self) -> bool:
        return any(item not in (*CLASSES, GAP) for item in self.text.split())

    @property
    def growth(self) -> float:
        share, before = self.count / self.sizes.first, self.background / self.sizes.second
        return share / before if before else float("inf")


def emerging(
    texts: Sequence[str],
    background: Sequence[str],
    *,
    senders: Sequence[Hashable] | None = None,
    ordinary: Sequence[str] = (),
    punctuation: bool = True,
    growth: float = GROWTH,
    chance: float = CHANCE,
) -> Iterator[Emerging]:
    """The patterns whose share of `texts` is `growth` times their share of `background`, strongest first.

    If the sets differ only by chance, the probability of finding any is at most `chance`. A pattern needs
    `MIN_SENDERS` senders (each text is its own if none are given), must be rarer in `ordinary` texts, and is
    left out if stronger ones explain its rise.
    """
    own, other = _sample(texts, punctuation), _sample(background, punctuation)
    if not own or not other:
        return
    sizes = Sizes(len(own), len(other))
    sequences = [*own.values(), *other.values()]
    corpus = Corpus(sequences, Lexicon(sequences).features)
    everyday = Corpus(list(_sample(ordinary, punctuation).values()), corpus.describe)
    numbers = list(own)
    sender_of = [senders[number] for number in numbers] if senders else numbers

    def tally(holders: Ints) -> tuple[Counter[Hashable], int]:
        early = holders[holders < sizes.first]
        return Counter([sender_of[number] for number in early.tolist()]), len(holders) - len(early)

    def stands_out(holders: Ints, cutoff: float = 0.0) -> bool:
        uses, before = tally(holders)
        # One member who repeats a phrase all week is not a trend.
        count = sum(min(each, _USES_PER_SENDER) for each in uses.values())
        grew = len(uses) >= MIN_SENDERS and bool(sizes.grew(uses.total(), before, growth))
        return grew and sizes.log_p(count, before) < cutoff

    def is_rare(feature: str) -> bool:
        return int((corpus.holding((Step(feature),)) >= sizes.first).sum()) <= _RARE * sizes.second

    shown: list[Mask] = []
    for _, seed, cutoff in significant(corpus, sizes, growth, chance):
        holders = rest = corpus.holding(seed)
        early = holders[holders < sizes.first]
        for stronger in shown:
            if stronger[early].mean() >= _OVERLAP:
                rest = rest[~stronger[rest]]
        if not (stands_out(rest, cutoff) and stands_out(holders, cutoff)):
            continue
        subset = corpus.subset(early.tolist())
        pattern = close(seed, subset, is_rare)
        if not stands_out(corpus.holding(pattern)):
            pattern = close(seed, subset)
        uses, before = tally(corpus.holding(pattern))
        if ordinary and len(everyday.holding(pattern)) * sizes.first >= uses.total() * len(everyday.texts):
            continue
        shown.append(np.bincount(holders, minlength=sum(sizes)) > 0)
        spelt = spellings(texts[numbers[number]] for number in early[:100])
        yield Emerging(_written(pattern, spelt), uses.total(), before, sizes, len(uses))


def _sample(texts: Sequence[str], punctuation: bool) -> dict[int, list[str]]:
    """The tokens of each text by its number; of a seeded random choice of them if they are too many."""
    sample, room = {}, MAX_WORDS
    for number in random.Random(0).sample(range(len(texts)), len(texts)):
        words = tokens(texts[number], punctuation)[:MAX_TEXT_WORDS]
        # A text costs a little even when it is empty.
        room -= len(words) + 1
        if room < 0:
            break
        sample[number] = words
    return sample


def _written(pattern: Pattern, spelt: dict[str, str]) -> str:
    items: list[str] = []
    for feature, gap in pattern:
        word = feature.removeprefix(STEM)
        mark = STEM if word != feature else ""
        items += [GAP] * (gap and bool(items)) + [mark + spelt.get(word, word)]
    return " ".join(items)
