"""Grows a pattern into the longest and most exact one that its texts share."""

from collections import Counter
from collections.abc import Iterator

from amhate.analysis.corpus import Corpus, Pattern, Step
from amhate.analysis.lexicon import STEM
from amhate.text.tokens import CLASSES

MAX_STEPS = 8


def close(pattern: Pattern, holders: Corpus, most: float = 1.0) -> Pattern:
    """A closed pattern: unless it has `MAX_STEPS`, any step added or made more exact would lose a text.

    `holders` are the texts that hold the pattern. Words are also filled in where the share `most` of them
    agree, so that a few stray uses of one word don't hide the phrase that it usually stands in.
    """
    features = [{each for word in words for each in holders.describe(word)} for words in holders.texts]
    enough = most * len(features)
    counts = Counter(each for text in features for each in text)
    shared = sorted((each for each, count in counts.items() if count >= enough), key=_exactness)
    descriptions = [set(holders.describe(word)) for word in {word for text in holders.texts for word in text}]
    exacter = {
        each: sorted(
            {
                other
                for description in descriptions
                if each in description
                for other in description
                if counts[other] >= enough and _exactness(other) < _exactness(each)
            },
            key=_exactness,
        )
        for each in shared
    }
    held = len(features)
    while True:
        for candidate, may_lose in _refinements(pattern, shared, exacter):
            count = len(holders.holding(candidate))
            if count >= (enough if may_lose else held):
                pattern, held = candidate, count
                break
        else:
            return pattern


def _refinements(
    pattern: Pattern, shared: list[str], exacter: dict[str, list[str]]
) -> Iterator[tuple[Pattern, bool]]:
    """Each pattern that says one thing more, plainest first, and whether it is worth losing a few texts."""
    for at, (feature, gap) in enumerate(pattern):
        if at and gap:
            yield (*pattern[:at], Step(feature, False), *pattern[at + 1 :]), True
        for other in exacter[feature]:
            yield (*pattern[:at], Step(other, gap), *pattern[at + 1 :]), True
    if len(pattern) >= MAX_STEPS:
        return
    for gap in (False, True):
        for feature in shared:
            may_lose = not gap and feature not in CLASSES
            yield (*pattern, Step(feature, gap)), may_lose
            yield (Step(feature), Step(pattern[0].feature, gap), *pattern[1:]), may_lose
            for at in range(1, len(pattern)):
                if pattern[at].gap:
                    yield (*pattern[:at], Step(feature, gap), *pattern[at:]), may_lose


def _exactness(feature: str) -> tuple[int, int, str]:
    """Words, then stems from the longest, then classes."""
    return 2 if feature in CLASSES else feature.startswith(STEM), -len(feature), feature
