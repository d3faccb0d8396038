"""The eight logits that both models give, and the six scores that follow from them."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from amhate.ngrams import Floats, View, softmax
from amhate.passages import LANGUAGES, Passage
from amhate.text.neutral import neutral, skeleton

KINDS = ("hate", "offensive", "normal")
KIND, CATEGORY, MOOD = HEADS = slice(0, 3), slice(3, 6), slice(6, 8)
"""Hate, offensive or normal; political, religious or racist; positive or not."""
OUTPUTS = 8


def chances(logits: Floats) -> Floats:
    """Each head's probabilities."""
    return np.concatenate([softmax(logits[:, head]) for head in HEADS], axis=1)


def scores(logits: Floats) -> Floats:
    """The six scores, in the order of `LABELS`."""
    shares = chances(logits)
    hate, offensive, normal = shares[:, KIND].T[:, :, None]
    return np.concatenate([hate * shares[:, CATEGORY], offensive, normal * shares[:, MOOD]], axis=1)


def ngram_input(passages: Sequence[Passage]) -> tuple[list[View], list[int]]:
    """What the n-gram stage reads: the text and its script-neutral skeleton, salted by language."""
    texts = [passage.text for passage in passages]
    # Decomposing does for Korean syllables what `neutral` does for Fidel: it spells out their sounds.
    sounds = [unicodedata.normalize("NFD", skeleton(neutral(text))) for text in texts]
    views = [View(texts, range(1, 6)), View(sounds, range(3, 7))]
    return views, [LANGUAGES.index(passage.language) for passage in passages]
