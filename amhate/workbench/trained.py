"""Opens a model folder with any labels. It needs only the base install."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from amhate import folder
from amhate.backends import load_encoder
from amhate.classifier import Classifier, chunks
from amhate.heads import ngram_input
from amhate.ngrams import Floats, Ngrams, softmax
from amhate.passages import Passage
from amhate.verdict import LABELS
from amhate.workbench.reading import Reading

Stage = Callable[[Sequence[Passage]], Floats]
"""Gives each passage's logits."""


class Prediction(NamedTuple):
    label: str
    scores: dict[str, float]


@dataclass(frozen=True)
class Trained:
    """Where the folder has the product's labels, its predictions are the verdicts that the bot would get."""

    labels: Sequence[str]
    _predict: Callable[[list[str]], list[Prediction]]

    @classmethod
    def load(cls, model: Path) -> Self:
        manifest = folder.Manifest.load(model)
        if tuple(manifest.labels) == LABELS:
            classify = Classifier.load(model, "cpu", cache=False).classify

            def judge(texts: list[str]) -> list[Prediction]:
                return [Prediction(each.label, {**each.scores}) for each in classify(texts)]  # type: ignore[dict-item]

            return cls(LABELS, judge)

        blends = manifest.calibration.together or manifest.calibration.alone
        reading, stage = Reading.load(model, list(blends)), load_stage(model, manifest.files)
        first, second, bias = np.array(blends[reading.languages[0]], np.float32)

        def predict(texts: list[str]) -> list[Prediction]:
            table = softmax(stage(reading.passages(texts)) * (first + second) + bias).tolist()
            rows = (dict(zip(manifest.labels, row, strict=True)) for row in table)
            return [Prediction(max(row, key=row.__getitem__), row) for row in rows]

        return cls(manifest.labels, predict)

    def predict(self, texts: Sequence[str]) -> list[Prediction]:
        return [prediction for chunk in chunks(texts) for prediction in self._predict(chunk)]


def ngram_stage(ngrams: Ngrams) -> Stage:
    return lambda passages: ngrams.logits(*ngram_input(passages))


def load_stage(model: Path, files: Collection[str]) -> Stage:
    """The one stage that a workbench model has, uncalibrated."""
    if folder.NGRAMS in files:
        return ngram_stage(Ngrams.load(model / folder.NGRAMS))
    encoder = load_encoder(model, "cpu")
    return lambda passages: encoder([passage.text for passage in passages])
