"""A set of labels, and how a model's logits stand for them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from amhate.heads import HEADS, OUTPUTS, scores
from amhate.ngrams import Floats, softmax
from amhate.verdict import LABELS, Verdict

HATE_LABELS = frozenset[str](LABELS[:3])
HARMLESS_LABELS = frozenset[str](LABELS[-2:])
NEVER = -30.0
"""The logit of an output that no label uses."""

# For each of LABELS, the outputs on the way to it: its kind, then its category or mood.
_PATHS = ((0, 3), (0, 4), (0, 5), (1,), (2, 6), (2, 7))


@dataclass(frozen=True)
class Scheme:
    """The product's labels get the product's eight logits, so that the bot can serve them. Others get one each."""

    names: tuple[str, ...]

    @property
    def moderates(self) -> bool:
        """A model that was never shown a harmless text would act on every message."""
        return set(self.names) <= set(LABELS) and not HARMLESS_LABELS.isdisjoint(self.names)

    @property
    def heads(self) -> Sequence[slice]:
        return HEADS if self.moderates else (slice(None),)

    @property
    def unused(self) -> NDArray[np.bool_]:
        """Which outputs none of the labels needs."""
        return np.asarray(self.targets(self.names).sum(axis=0) == 0)

    def targets(self, labels: Sequence[str]) -> Floats:
        rows = np.eye(len(self.names), dtype=np.float32)
        if self.moderates:
            outputs = np.eye(OUTPUTS, dtype=np.float32)
            rows = np.array([outputs[list(_PATHS[at])].sum(axis=0) for at in self._places()])
        return rows[[self.names.index(label) for label in labels]]

    def chances(self, logits: Floats) -> Floats:
        """Each row's probability of each of `names`."""
        if not self.moderates:
            return softmax(logits)
        return scores(np.where(self.unused, np.float32(NEVER), logits))[:, self._places()]

    def choose(self, chances: Floats) -> list[str]:
        """Each row's label, picked as the product would."""
        if not self.moderates:
            return [self.names[at] for at in chances.argmax(axis=1)]
        table = np.zeros((len(chances), len(LABELS)))
        table[:, self._places()] = chances
        return [Verdict(dict(zip(LABELS, row, strict=True))).label for row in table.tolist()]

    def _places(self) -> list[int]:
        return [LABELS.index(name) for name in self.names]
