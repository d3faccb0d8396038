"""Grows the seed by self-training, and measures each round on seed texts that it never saw."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from amhate.ngrams import Floats
from amhate.training.corpora import public_examples
from amhate.training.example import Example
from amhate.workbench.registers.features import embeddings, linguistic, plain
from amhate.workbench.registers.seed import REGISTERS, Seed, load_seed
from amhate.workbench.selftraining import Guesses, self_train

FEATURE_SETS = ("linguistic", "embeddings", "both")
ROUNDS = 5

_FOLDS = 3
_INVERSE_PENALTY = 0.03


def tweets(data: Path) -> list[Example]:
    return public_examples(data, ["ranlp", "trac"])


class Study:
    """The seed, the unlabelled pool and the texts of interest, in one space of features."""

    def __init__(self, seed: Seed, pool: Sequence[str], texts: Sequence[str]) -> None:
        self._shares = seed.shares
        groups = [list(map(plain, group)) for group in (seed.texts, pool, texts)]
        # A seed text left in the pool would be learnt from in the fold that tests on it.
        seeded = set(groups[0])
        groups[1] = [text for text in dict.fromkeys(groups[1]) if text not in seeded]
        places = {
            text: at for at, text in enumerate(dict.fromkeys(text for group in groups for text in group))
        }
        self._seed, self._pool, self._texts = (
            np.array([places[text] for text in group], np.intp) for group in groups
        )
        tables = linguistic(list(places)), embeddings(list(places))
        self._tables = dict(zip(FEATURE_SETS, (*tables, np.hstack(tables)), strict=True))

    @classmethod
    def of(cls, examples: Sequence[Example], texts: Sequence[str]) -> Self:
        """With the bundled seed, and the training tweets as the pool."""
        training = [example for example in examples if example.split == "train"]
        return cls(load_seed(training), [example.text for example in training], texts)

    @property
    def baseline(self) -> float:
        """The error of giving every text the seed's mean shares."""
        return float(self._shares.var(axis=0).mean())

    def errors(self, features: str, rounds: int = ROUNDS) -> list[float]:
        """For each round from 0, the mean squared error of the three shares, over three folds of the seed."""
        table = self._tables[features]
        folds = StratifiedKFold(_FOLDS, shuffle=True, random_state=0).split(
            self._seed, self._shares.argmax(1)
        )
        errors = [
            [
                np.mean((model.predict_proba(table[self._seed[held]]) - self._shares[held]) ** 2)
                for model in self._models(table, learnt, rounds)
            ]
            for learnt, held in folds
        ]
        return [float(np.mean(each)) for each in zip(*errors, strict=False)]

    def shares(self, rounds: int = ROUNDS) -> Floats:
        """Each text's shares of the registers, from the whole seed and both kinds of feature."""
        table = self._tables["both"]
        *_, model = self._models(table, np.arange(len(self._seed)), rounds)
        return np.asarray(model.predict_proba(table[self._texts]), np.float32)

    def _models(self, table: Floats, learnt: NDArray[np.intp], rounds: int) -> Iterator[LogisticRegression]:
        pool, kinds = table[self._pool], len(REGISTERS)
        known = self._shares[learnt]
        leading = known.argmax(axis=1)
        # A guess gets its register's usual shares. Given the model's own scores, it would teach it nothing.
        usual = np.array([known[leading == kind].mean(axis=0) for kind in range(kinds)])

        def fit(guesses: Guesses) -> LogisticRegression:
            rows = np.vstack([table[self._seed[learnt]], pool[guesses.rows]])
            shares = np.vstack([known, usual[guesses.classes]])
            # A text stands once for each register, weighted by its share of it.
            return LogisticRegression(C=_INVERSE_PENALTY, max_iter=1_000).fit(
                rows.repeat(kinds, axis=0), np.tile(np.arange(kinds), len(rows)), shares.ravel()
            )

        for model, _ in self_train(fit, lambda model: model.predict_proba(pool), known.sum(axis=0), rounds):
            yield model
