"""`amhate eval`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from rich.table import Table

    from amhate.training.evaluation import Figure


def evaluate(
    data: Annotated[
        Path, typer.Argument(help="The folder of public sources, as `amhate data fetch` fills it.")
    ],
    model: Annotated[
        Path | None, typer.Option(envvar="AMHATE_CLASSIFIER__MODEL", help="A model folder.")
    ] = None,
    split: Annotated[Literal["dev", "test"], typer.Option(help="Choose on dev; report on test.")] = "test",
) -> None:
    """Print per-class precision, recall and F1, confusion matrices, and every figure of the model card."""
    from rich.console import Console

    from amhate.classifier import Classifier
    from amhate.training.dataset import load_examples
    from amhate.training.evaluation import Evaluation
    from amhate.training.probes import Probes

    evaluation = Evaluation(Classifier.load(model), Probes(load_examples(data), split))
    console = Console()
    if not console.is_terminal:
        console.width = 140
    for name, confusion in evaluation.confusions().items():
        console.print(confusion.table(f"{name} ({split})"))
    console.print(_table("Figure", evaluation.figures()))
    console.print(_table("Harmless templates flagged, by group", evaluation.by_group()))


def _table(title: str, figures: Iterable["Figure"]) -> "Table":
    """In Markdown, ready for the model card."""
    from rich import box
    from rich.table import Table

    table = Table(title, "Measured", "95% interval", "Rows", "Target", box=box.MARKDOWN)
    for figure in figures:
        form = ".3f" if not figure.is_share else ".2%" if figure.estimate.value < 0.01 else ".1%"
        value, low, high = (format(number, form) for number in figure.estimate)
        table.add_row(figure.name, value, f"{low} to {high}", f"{figure.rows:,}", figure.target)
    return table
