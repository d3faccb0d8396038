"""A model's figures on the test rows, and the tables that show them."""

import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rich import box
from rich.console import Console, RenderableType
from rich.markup import escape
from rich.table import Table

from amhate import folder
from amhate.analysis.metrics import Confusion, Estimate
from amhate.terminal import one_line
from amhate.verdict import LABELS, UNKNOWN_LANGUAGE
from amhate.workbench.labelled import Dataset, labels_of, texts_of
from amhate.workbench.trained import Trained

_WARM_UP = 32


class Result(NamedTuple):
    name: str
    confusion: Confusion
    texts_a_second: float
    megabytes: float
    """Of the weights and tokenizer, without the reader that all architectures share."""
    training_seconds: float


def measure(name: str, model: Path, dataset: Dataset, training_seconds: float) -> Result:
    """Tests the saved folder on the CPU, from raw text to label."""
    trained, texts = Trained.load(model), texts_of(dataset.test)
    trained.predict(texts[:_WARM_UP])
    started = time.perf_counter()
    said = [prediction.label for prediction in trained.predict(texts)]
    speed = len(texts) / (time.perf_counter() - started)
    paths = (model / file for file in (folder.NGRAMS, folder.TOKENIZER, folder.ENCODER))
    size = sum(path.stat().st_size for path in paths if path.exists())
    confusion = confusion_of(labels_of(dataset.test), said, dataset.scheme.names)
    return Result(name, confusion, speed, size / 1e6, training_seconds)


def confusion_of(truth: Sequence[str], said: Sequence[str], order: Sequence[str]) -> Confusion:
    """Over the labels that occur. A text in a language that the model doesn't judge is said to be neutral."""
    present = dict.fromkeys([*truth, *said])
    classes = [name for name in dict.fromkeys([*order, *present]) if name in present]
    return Confusion(list(map(one_line, classes)), Confusion.of(truth, said, classes).counts)


def show(*parts: RenderableType) -> None:
    console = Console(highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    for part in parts:
        console.print(part)


def interval(estimate: Estimate, form: str = ".3f") -> str:
    return f"{estimate.value:{form}} ({estimate.low:{form}} to {estimate.high:{form}})"


def overall(confusion: Confusion) -> list[str]:
    return [interval(each) for each in (confusion.accuracy(), confusion.weighted_f1(), confusion.macro_f1())]


OVERALL = ("Accuracy", "Weighted F1", "Macro-F1")


def summary(results: Sequence[Result]) -> Table:
    table = Table("Model", *OVERALL, "Texts a second", "MB", "Training, s", box=box.MARKDOWN)
    for each in results:
        costs = f"{each.texts_a_second:,.0f}", f"{each.megabytes:.1f}", f"{each.training_seconds:,.0f}"
        table.add_row(each.name, *overall(each.confusion), *costs)
    return table


def by_class(results: Sequence[Result]) -> Table:
    """Each cell is precision / recall / F1."""
    first = results[0].confusion
    names = [name for name, rows in zip(first.classes, first.support, strict=True) if rows]
    table = Table("Precision / recall / F1", *map(escape, names), box=box.MARKDOWN)
    for each in results:
        found = each.confusion
        figures = dict(
            zip(found.classes, zip(found.precision, found.recall, found.f1, strict=True), strict=True)
        )
        table.add_row(each.name, *(" / ".join(f"{value:.2f}" for value in figures[name]) for name in names))
    return table


def say_split(dataset: Dataset) -> None:
    names = one_line(", ".join(dataset.scheme.names))
    sizes = f"{len(dataset.train):,} to train on, {len(dataset.dev):,} dev, {len(dataset.test):,} test"
    print(f"Rows: {sizes}. Labels: {names}.", file=sys.stderr)


def how_to_use(model: Path, dataset: Dataset) -> Iterator[str]:
    manifest = folder.Manifest.load(model)
    if not dataset.scheme.moderates:
        yield f"Label texts with `amhate predict {model} TEXT`."
        yield f"The bot can't use it: that takes labels among {', '.join(LABELS)}, with neutral or positive."
        return
    languages = list(manifest.calibration.alone)
    judged = "every text, whatever its language" if UNKNOWN_LANGUAGE in languages else ", ".join(languages)
    yield f'Serve it with classifier.model = "{model}". It judges {judged}.'
    points = manifest.operating_points
    for preset, levels in points.levels.items():
        point = points.at(levels.flag)
        yield (
            f"{preset} flags from {levels.flag:.2f} and deletes from {levels.delete:.2f}. Of the held-out rows it "
            f"flags {point.caught:.0%} of the hateful and {point.false_alarms:.1%} of the harmless."
        )
