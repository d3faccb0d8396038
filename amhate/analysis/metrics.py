"""Classification figures, and how far chance could move them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from rich.markup import escape
from rich.table import Table

Vector = NDArray[np.float64]
_Z = 1.96
_RESAMPLES = 1_000


class Estimate(NamedTuple):
    """A figure with its 95% confidence interval."""

    value: float
    low: float
    high: float


def proportion(share: float, count: int) -> Estimate:
    """Wilson's interval, which holds near 0 and 1."""
    spread = _Z * math.sqrt(share * (1 - share) / count + (_Z / (2 * count)) ** 2)
    middle, scale = share + _Z**2 / (2 * count), 1 + _Z**2 / count
    return Estimate(share, max(0.0, (middle - spread) / scale), min(1.0, (middle + spread) / scale))


def bootstrap(figure: Callable[[NDArray[np.intp]], float], count: int) -> Estimate:
    """`figure` of all rows, and its spread over rows drawn again with replacement."""
    random = np.random.default_rng(0)
    again = [figure(random.integers(count, size=count)) for _ in range(_RESAMPLES)]
    return Estimate(figure(np.arange(count)), *np.quantile(again, (0.025, 0.975)).tolist())


def auc(truth: Sequence[bool], scores: Sequence[float]) -> Estimate:
    """The chance that a true row outscores a false one."""
    flags, values = np.array(truth), np.array(scores)

    def figure(rows: NDArray[np.intp]) -> float:
        true, false = values[rows][flags[rows]], np.sort(values[rows][~flags[rows]])
        return float(
            (false.searchsorted(true, "left") + false.searchsorted(true, "right")).mean() / 2 / len(false)
        )

    return bootstrap(figure, len(flags))


def calibration_error(truth: Sequence[bool], scores: Sequence[float]) -> Estimate:
    """The mean gap between score and observed rate, over ten bands of score."""
    gaps, bands = np.array(scores) - np.array(truth), np.minimum(np.array(scores) * 10, 9).astype(int)
    return bootstrap(
        lambda rows: float(np.abs(np.bincount(bands[rows], gaps[rows])).sum() / len(rows)), len(gaps)
    )


@dataclass(frozen=True)
class Confusion:
    """How often each true class (row) was given each label (column)."""

    classes: Sequence[str]
    counts: NDArray[np.int64]

    @classmethod
    def of(cls, truth: Sequence[str], predicted: Sequence[str], classes: Sequence[str] = ()) -> Self:
        classes = classes or sorted({*truth, *predicted})
        index = {name: at for at, name in enumerate(classes)}
        counts = np.zeros((len(classes), len(classes)), np.int64)
        np.add.at(counts, ([index[name] for name in truth], [index[name] for name in predicted]), 1)
        return cls(classes, counts)

    @property
    def support(self) -> NDArray[np.int64]:
        return np.asarray(self.counts.sum(1))

    @property
    def precision(self) -> Vector:
        return np.asarray(self.counts.diagonal() / np.maximum(self.counts.sum(0), 1))

    @property
    def recall(self) -> Vector:
        return np.asarray(self.counts.diagonal() / np.maximum(self.support, 1))

    @property
    def f1(self) -> Vector:
        return np.asarray(2 * self.counts.diagonal() / np.maximum(self.counts.sum(0) + self.support, 1))

    def accuracy(self) -> Estimate:
        total = int(self.counts.sum())
        return proportion(int(self.counts.trace()) / total, total)

    def weighted_f1(self) -> Estimate:
        return self._resampled(lambda each: float(np.average(each.f1, weights=each.support)))

    def macro_f1(self) -> Estimate:
        """Over the classes that have true rows."""
        return self._resampled(lambda each: float(each.f1[self.support > 0].mean()))

    def table(self, title: str) -> Table:
        """Per-class precision, recall and F1, beside the confusion matrix."""
        names = [escape(name) for name in self.classes]
        table = Table(
            "true class", "precision", "recall", "F1", *(f"said {name}" for name in names), title=title
        )
        for name, *figures, counts in zip(
            names, self.precision, self.recall, self.f1, self.counts, strict=True
        ):
            table.add_row(name, *(f"{figure:.3f}" for figure in figures), *map(str, counts))
        return table

    def _resampled(self, figure: Callable[["Confusion"], float]) -> Estimate:
        cells = np.arange(self.counts.size).repeat(self.counts.ravel())

        def of_rows(rows: NDArray[np.intp]) -> float:
            counts = np.bincount(cells[rows], minlength=self.counts.size)
            return figure(Confusion(self.classes, counts.reshape(self.counts.shape)))

        return bootstrap(of_rows, len(cells))
