"""The miner against brute force, on small seeded inputs."""

import random
from collections import defaultdict
from itertools import pairwise, product

import numpy as np
import pytest

from amhate.analysis import sequences
from amhate.analysis.closure import MAX_STEPS, close
from amhate.analysis.corpus import MAX_GAP, Corpus, Step
from amhate.analysis.sequences import MAX_LENGTH, frequent

FEATURES = {
    "a": ("a", "~a", "<group>"),
    "ya": ("ya", "~a", "<group>"),
    "b": ("b", "<group>"),
    "c": ("c", "<pronoun>"),
    "d": ("d",),
    "e": ("e",),
}
ALL = sorted({feature for features in FEATURES.values() for feature in features})


def sample(seed):
    dice = random.Random(seed)
    texts = [dice.choices(list(FEATURES), k=dice.randint(0, 8)) for _ in range(dice.randint(4, 12))]
    return Corpus(texts, FEATURES.get), dice.randint(1, 4), dice.randint(0, len(texts))


def holds(words, pattern, after=None):
    if not pattern:
        return True
    places = range(len(words)) if after is None else range(after + 1, after + 2 + MAX_GAP * pattern[0].gap)
    return any(
        at < len(words) and pattern[0].feature in FEATURES[words[at]] and holds(words, pattern[1:], at)
        for at in places
    )


def holders(texts, pattern):
    return frozenset(number for number, words in enumerate(texts) if holds(words, pattern))


def every_pattern(texts, gap):
    """Each pattern that occurs at all, with the texts that hold it."""
    found = defaultdict(set)
    for length in range(1, MAX_LENGTH + 1):
        for (number, words), steps in product(
            enumerate(texts), product(range(1, gap + 2), repeat=length - 1)
        ):
            for start in range(len(words) - sum(steps)):
                places = np.cumsum([start, *steps])
                for features in product(*(FEATURES[words[at]] for at in places)):
                    found[features].add(number)
    return found


@pytest.mark.parametrize("phrases", [False, True])
@pytest.mark.parametrize("seed", range(25))
def test_finds_each_frequent_set_of_texts_once_by_a_shortest_pattern(seed, phrases, monkeypatch):
    monkeypatch.setattr(sequences, "_CHUNK", 7 if seed % 2 else 1000)
    corpus, support, split = sample(seed)
    names = list(corpus.features)
    truth = {
        features: frozenset(texts)
        for features, texts in every_pattern(corpus.texts, 0 if phrases else MAX_GAP).items()
        if len(texts) >= support and not (phrases and (len(features) < 2 or "<" in "".join(features)))
    }
    shortest = {texts: len(features) for features, texts in sorted(truth.items(), key=lambda it: -len(it[0]))}

    mined = {}
    words = np.array(["<" not in name for name in names], bool) if phrases else None
    for level in frequent(corpus, support, split, words):
        for row, count, early in zip(*level, strict=True):
            texts = truth[tuple(names[feature] for feature in row)]
            assert (count, early) == (len(texts), sum(number < split for number in texts))
            assert texts not in mined
            mined[texts] = len(row)
    assert mined == shortest


@pytest.mark.parametrize("seed", range(25))
def test_closing_keeps_the_texts_and_leaves_nothing_to_add(seed):
    corpus, _, _ = sample(seed)
    dice = random.Random(seed)
    for _ in range(10):
        start = tuple(Step(dice.choice(ALL), dice.random() < 0.7) for _ in range(dice.randint(1, 2)))
        texts = holders(corpus.texts, start)
        assert corpus.holding(start).tolist() == sorted(texts)
        if not texts:
            continue
        closed = close(start, corpus.subset(texts))
        assert holders(corpus.texts, closed) == texts
        for at, feature in product(range(len(closed) + 1), ALL if len(closed) < MAX_STEPS else ()):
            if at in (0, len(closed)) or closed[at].gap:
                rest = (Step(closed[0].feature), *closed[1:]) if at == 0 else closed[at:]
                assert holders(corpus.texts, (*closed[:at], Step(feature), *rest)) != texts
        for at, (_, step) in enumerate(pairwise(closed), 1):
            tighter = (*closed[:at], Step(step.feature, False), *closed[at + 1 :])
            assert not step.gap or holders(corpus.texts, tighter) != texts


def test_past_its_budget_it_extends_the_rarest_patterns(monkeypatch):
    monkeypatch.setattr(sequences, "MAX_OCCURRENCES", 4)
    corpus = Corpus([["d", "e"]] * 3 + [["e", "d"], ["e"]] + [["e", "e"]] * 9, FEATURES.get)
    _, pairs, *_ = frequent(corpus, 3, 0)
    assert pairs.features.tolist() == [[corpus.features["d"], corpus.features["e"]]]
