"""Self-training: a model labels the unlabelled rows that it is surest of, and is fitted again with them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from amhate.ngrams import Floats

Model = TypeVar("Model")

# Below an even chance, a guess is likelier wrong than right.
_SURE = 0.5


class Guesses(NamedTuple):
    """Rows of the unlabelled pool, and the class that a model gave each."""

    rows: NDArray[np.intp]
    classes: NDArray[np.intp]


def self_train(
    fit: Callable[[Guesses], Model], guess: Callable[[Model], Floats], counts: Floats, rounds: int
) -> Iterator[tuple[Model, int]]:
    """The model of each round from 0 on, and how many guessed rows it learnt from.

    `fit` trains on the labelled rows and the guesses; `guess` scores the whole pool. Each round may add as many
    rows of a class as it has labelled ones (`counts`), so that the easiest class doesn't swamp the rest. Guesses
    are made afresh each round, so that an early mistake can be undone.
    """
    model = fit(Guesses(np.empty(0, np.intp), np.empty(0, np.intp)))
    yield model, 0
    for number in range(1, rounds + 1):
        chances = guess(model)
        surest = []
        for column, count in zip(chances.T, counts, strict=True):
            best = (-column).argsort(kind="stable")[: round(number * count)]
            surest.append(best[column[best] > _SURE])
        rows = np.concatenate(surest)
        if not rows.size:
            return
        model = fit(Guesses(rows, chances[rows].argmax(axis=1)))
        yield model, len(rows)
