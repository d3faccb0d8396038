"""Picks the frequent patterns whose rise chance doesn't explain."""

from collections.abc import Iterator
from math import log
from typing import NamedTuple

import numpy as np

from amhate.analysis.chance import Sizes
from amhate.analysis.corpus import Corpus, Pattern, Step
from amhate.analysis.lexicon import STEM
from amhate.analysis.sequences import Level, frequent
from amhate.text.tokens import WORD

MAX_CANDIDATES = 3_000

# How the allowance for chance is shared out, by length. Short patterns and plain phrases are few, so testing
# them apart from the countless gapped ones lets far fewer uses show a rise.
_ANY_SHARES = (0.4, 0.15, 0.05, 0.025)
_PHRASE_SHARES = (0.25, 0.1, 0.025)
_LEAST_SUPPORT = 3


class Candidate(NamedTuple):
    """A pattern whose `log_p` is under the cutoff for its kind."""

    log_p: float
    pattern: Pattern
    cutoff: float


def significant(corpus: Corpus, sizes: Sizes, growth: float, chance: float) -> list[Candidate]:
    """The patterns that rise in the corpus's first `sizes.first` texts, least likely by chance first."""
    names = list(corpus.features)
    words = np.array([WORD.fullmatch(name.removeprefix(STEM)) is not None for name in names], np.bool_)
    passed: list[Candidate] = []
    for shares, phrase_of, tests in ((_ANY_SHARES, None, sum(sizes) / 20), (_PHRASE_SHARES, words, 1)):
        # A pattern too rare to pass among even this few tests isn't worth counting.
        needed = log(chance / max(1, tests))
        supports = (n for n in range(_LEAST_SUPPORT, sizes.first + 1) if sizes.log_p(n, 0) <= needed)
        if (least := next(supports, None)) is None:
            continue
        for level, share in zip(frequent(corpus, least, sizes.first, phrase_of), shares, strict=False):
            cutoff = sizes.cutoff(level.support, growth, chance * share)
            for log_p, features in _passing(level, sizes, growth, cutoff):
                pattern = tuple(Step(names[feature], phrase_of is None) for feature in features)
                passed.append(Candidate(log_p, pattern, cutoff))
    return sorted(passed, key=lambda each: (each.log_p, len(each.pattern)))[:MAX_CANDIDATES]


def _passing(level: Level, sizes: Sizes, growth: float, cutoff: float) -> Iterator[tuple[float, list[int]]]:
    rows = np.flatnonzero(sizes.grew(level.early, level.support - level.early, growth))
    log_ps = np.empty(len(rows))
    for support in np.unique(level.support[rows]):
        same = level.support[rows] == support
        log_ps[same] = sizes.tails(support)[level.early[rows[same]]]
    for at in np.argsort(log_ps, kind="stable")[: min(MAX_CANDIDATES, int((log_ps < cutoff).sum()))]:
        yield log_ps[at], level.features[rows[at]].tolist()
