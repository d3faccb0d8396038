"""What every architecture is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from amhate.ngrams import Floats
from amhate.passages import Passage
from amhate.workbench.scheme import Scheme
from amhate.workbench.settings import Settings
from amhate.workbench.trained import Stage

_SHARPNESS = np.geomspace(0.25, 4, 17, dtype=np.float32)


class Fitted(NamedTuple):
    stage: Stage
    save: Callable[[Path], None]
    """Writes the stage's files into a model folder."""


@dataclass(frozen=True)
class Task:
    settings: Settings
    scheme: Scheme
    passages: Sequence[Passage]
    targets: Floats
    dev: Sequence[Passage]
    dev_labels: Sequence[str]
    checkpoint: Path

    def dev_loss(self, stage: Stage) -> float:
        """The log loss once calibrated: steadier than F1, and blind to overconfidence, which calibrating mends."""
        logits = stage(self.dev)
        right = np.arange(len(logits)), [self.scheme.names.index(label) for label in self.dev_labels]
        return min(
            float(-np.log(self.scheme.chances(logits * sharpness)[right] + 1e-9).mean())
            for sharpness in _SHARPNESS
        )
