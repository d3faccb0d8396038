"""Two stages: n-grams settle what is plainly normal, and the transformer also reads the rest."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from amhate.folder import Blend, Calibration
from amhate.heads import CATEGORY, KIND, OUTPUTS, ngram_input
from amhate.ngrams import Floats, Ngrams, softmax
from amhate.passages import Passage

Encoder = Callable[[Sequence[str]], Floats]

# Of a long text, only the windows that the n-grams like least go on. This bounds the cost of one message.
_WINDOWS_READ = 4


@dataclass(frozen=True)
class Cascade:
    ngrams: Ngrams | None
    encoder: Encoder | None
    calibration: Calibration

    def worst(self, passages: Sequence[Passage]) -> dict[int, tuple[Passage, Floats]]:
        """For each text, its most hateful passage and that passage's calibrated logits."""
        first = self.first_logits(passages)
        several = len(passages) > len({passage.owner for passage in passages})
        if self.ngrams and several:
            rows = _top(passages, self._blend(passages, first), _WINDOWS_READ)
            passages, first = [passages[row] for row in rows], first[rows]
        logits = self._blend(passages, first)
        if self.encoder:
            unsure = softmax(logits[:, KIND])[:, 2] < self.calibration.settled
            rows = [
                row
                for row in unsure.nonzero()[0].tolist()
                if passages[row].language in self.calibration.together
            ]
            if read := [passages[row] for row in rows]:
                logits[rows] = self._blend(
                    read, first[rows], self.encoder([passage.text for passage in read])
                )
        if several:
            logits[:, CATEGORY] = _shared_category(passages, logits)
        return {passages[row].owner: (passages[row], logits[row]) for row in _top(passages, logits, 1)}

    def first_logits(self, passages: Sequence[Passage]) -> Floats:
        if self.ngrams is None:
            return np.zeros((len(passages), OUTPUTS), np.float32)
        return self.ngrams.logits(*ngram_input(passages))

    def _blend(self, passages: Sequence[Passage], first: Floats, second: Floats | None = None) -> Floats:
        blends: dict[str, Blend] = self.calibration.alone if second is None else self.calibration.together
        languages = list(blends)
        terms = np.array(list(blends.values()), np.float32)[
            [languages.index(each.language) for each in passages]
        ]
        logits: Floats = terms[:, 0] * first + terms[:, 2]
        rivals = np.array([passage.rivals for passage in passages], np.float32)
        logits[:, 0] -= self.calibration.window_penalty * np.log(rivals)
        return logits if second is None else logits + terms[:, 1] * second


def _top(passages: Sequence[Passage], logits: Floats, most: int) -> list[int]:
    """The rows of each text's most hateful passages."""
    taken = Counter[int]()
    rows = []
    for row in (-softmax(logits[:, KIND])[:, 0]).argsort(kind="stable").tolist():
        owner = passages[row].owner
        taken[owner] += 1
        if taken[owner] <= most:
            rows.append(row)
    return rows


def _shared_category(passages: Sequence[Passage], logits: Floats) -> Floats:
    """A text's hateful windows settle its category together: the worst one may have cut off the group's name."""
    owners = [passage.owner for passage in passages]
    weights = softmax(logits[:, KIND])[:, :1] + np.float32(1e-6)
    sums = np.zeros((max(owners) + 1, 4), np.float32)
    np.add.at(sums, owners, np.concatenate([logits[:, CATEGORY] * weights, weights], axis=1))
    mean: Floats = sums[owners, :3] / sums[owners, 3:]
    return mean
