"""Grows a pattern into the longest and most exact one that its texts share."""

from collections import Counter
from collections.abc import Callable, Iterator

from amhate.analysis.corpus import Corpus, Pattern, Step
from amhate.analysis.lexicon import STEM
from amhate.text.tokens import CLASSES

MAX_STEPS = 8

# The share of its texts that a pattern must keep: to gain a rare word next to it, or any other exactness.
_MOST, _NEARLY_ALL, _ALL = 0.7, 0.9, 1.0


def close(pattern: Pattern, holders: Corpus, is_rare: Callable[[str], bool] | None = None) -> Pattern:
    """A closed pattern: unless it has `MAX_STEPS`, any step added or made more exact would lose a text.

    `holders` are the texts that hold the pattern. Given `is_rare`, it may lose some of them on the way, so that
    a few stray uses of one word don't hide the phrase that it usually stands in.
    """
    texts = [{each for word in words for each in holders.describe(word)} for words in holders.texts]
    counts = Counter(each for text in texts for each in text)
    shared = sorted((each for each, count in counts.items() if count >= _MOST * len(texts)), key=_exactness)
    exacter: dict[str, set[str]] = {each: set() for each in shared}
    for word in {word for words in holders.texts for word in words}:
        features = sorted((each for each in holders.describe(word) if each in exacter), key=_exactness)
        for at, feature in enumerate(features):
            exacter[feature].update(features[:at])
    beside = {
        each: _ALL if each in CLASSES else _MOST if is_rare and is_rare(each) else _NEARLY_ALL
        for each in shared
    }
    held = len(texts)
    while True:
        for candidate, share in _refinements(pattern, beside, exacter):
            count = len(holders.holding(candidate))
            if count == held or (is_rare and count >= share * len(texts)):
                pattern, held = candidate, count
                break
        else:
            return pattern


def _refinements(
    pattern: Pattern, beside: dict[str, float], exacter: dict[str, set[str]]
) -> Iterator[tuple[Pattern, float]]:
    """Each pattern that says one thing more, plainest first, and the share of the texts that it must keep."""
    for at, (feature, gap) in enumerate(pattern):
        if at and gap:
            yield (*pattern[:at], Step(feature, False), *pattern[at + 1 :]), _NEARLY_ALL
        for other in sorted(exacter[feature], key=_exactness):
            yield (*pattern[:at], Step(other, gap), *pattern[at + 1 :]), _NEARLY_ALL
    if len(pattern) >= MAX_STEPS:
        return
    for gap in (False, True):
        for feature in beside:
            share = _ALL if gap else beside[feature]
            yield (*pattern, Step(feature, gap)), share
            yield (Step(feature), Step(pattern[0].feature, gap), *pattern[1:]), share
            for at in range(1, len(pattern)):
                if pattern[at].gap:
                    yield (*pattern[:at], Step(feature, gap), *pattern[at:]), share


def _exactness(feature: str) -> tuple[int, int, str]:
    """Words, then stems from the longest, then classes."""
    return 2 if feature in CLASSES else feature.startswith(STEM), -len(feature), feature
