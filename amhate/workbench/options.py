"""The options that several of the workbench's commands take, and its check for the `train` extra."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from amhate.errors import AmhateError

if TYPE_CHECKING:
    from amhate.workbench.labelled import Layout

_TRAIN_EXTRA = ("torch", "transformers", "onnx", "onnxscript", "sklearn", "bs4", "protego")

Sources = Annotated[
    Path, typer.Argument(help="The folder of public sources, as `amhate data fetch` fills it.")
]
TextColumn = Annotated[str, typer.Option("--column", help="The column that holds the texts.")]
LabelColumn = Annotated[str, typer.Option("--label", help="The column that holds the labels.")]
Rename = Annotated[
    list[str] | None, typer.Option(metavar="OLD=NEW", help="Read one label as another. May be repeated.")
]
Labels = Annotated[
    str, typer.Option(metavar="A,B,...", help="The labels to expect.", show_default="those in the file")
]
Test = Annotated[Path | None, typer.Option(help="Labelled rows to test on, in place of a tenth of DATA.")]
Base = Annotated[str, typer.Option(help="For roberta: a Hugging Face encoder, or a local folder with one.")]
Layers = Annotated[int | None, typer.Option(min=1, help="Keep only so many of the base's first layers.")]
Epochs = Annotated[
    int | None,
    typer.Option(min=1, max=1_000, help="The most to run.", show_default="32 tfidf, 10 recurrent, 3 roberta"),
]
Seed = Annotated[int, typer.Option(min=0, max=2**31, help="Decides the split, and a network's chance draws.")]
AnyLanguage = Annotated[
    bool, typer.Option("--any-language", help="Judge every text, without telling languages apart.")
]


def need_train_extra() -> None:
    if not all(map(find_spec, _TRAIN_EXTRA)):
        raise AmhateError('This command needs the `train` extra: pip install "amhate[train]".')


def layout(column: str, label: str, rename: list[str] | None, labels: str = "") -> "Layout":
    from amhate.workbench.labelled import Layout

    pairs = {}
    for each in rename or ():
        old, _, new = map(str.strip, each.partition("="))
        if not (old and new):
            raise AmhateError(f"--rename takes OLD=NEW, as in hate=racist_hate, not {each!r}.")
        pairs[old] = new
    return Layout(column, label, pairs, [name.strip() for name in labels.split(",") if name.strip()])
