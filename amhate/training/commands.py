"""`amhate eval`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from amhate.workbench import options

if TYPE_CHECKING:
    from rich.table import Table

    from amhate.training.evaluation import Figure


def evaluate(
    data: Annotated[
        Path,
        typer.Argument(
            help="A file with `text` and `label` columns, or the folder that `amhate data fetch` fills."
        ),
    ],
    model: Annotated[
        Path | None, typer.Option(envvar="AMHATE_CLASSIFIER__MODEL", help="A model folder.")
    ] = None,
    split: Annotated[
        Literal["dev", "test"], typer.Option(help="Of the public sources. Choose on dev; report on test.")
    ] = "test",
    by: Annotated[
        Literal["register"] | None,
        typer.Option(help="Show how much is flagged of casual, neutral and formal text."),
    ] = None,
    sources: Annotated[
        Path,
        typer.Option(help="For a file --by register: the public sources, which registers are learnt from."),
    ] = Path("data"),
    column: options.TextColumn = "text",
    label: options.LabelColumn = "label",
    rename: options.Rename = None,
) -> None:
    """Print per-class figures and the confusion matrix; on the public sources, all of the model card's."""
    from amhate.workbench import evaluation
    from amhate.workbench.labelled import read_items
    from amhate.workbench.report import show

    items = None if data.is_dir() else read_items(data, options.layout(column, label, rename))
    if by:
        options.need_train_extra()
        show(evaluation.by_register(model, items, sources if items else data, split))
    elif items:
        show(*evaluation.by_class(model, items))
    else:
        show(*_model_card(data, model, split))


def _model_card(data: Path, model: Path | None, split: Literal["dev", "test"]) -> Iterator["Table"]:
    from amhate.classifier import Classifier
    from amhate.training.dataset import load_examples
    from amhate.training.evaluation import Evaluation
    from amhate.training.probes import Probes

    evaluation = Evaluation(Classifier.load(model), Probes(load_examples(data), split))
    for name, confusion in evaluation.confusions().items():
        yield confusion.table(f"{name} ({split})")
    yield _table("Figure", evaluation.figures())
    yield _table("Harmless templates flagged, by group", evaluation.by_group())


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
