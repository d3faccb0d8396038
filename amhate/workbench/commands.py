"""The workbench's commands. Whatever is slow to import is imported by the command that needs it."""

import logging
import sys
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import typer

from amhate.classifier import chunks
from amhate.errors import AmhateError
from amhate.files import read_texts
from amhate.terminal import json_line, one_line
from amhate.workbench import options
from amhate.workbench.settings import ARCHITECTURES, DEFAULT_BASE, Architecture, Settings

data = typer.Typer(
    help="Download the public sources, and build labelled tables from them.", no_args_is_help=True
)


def train(
    context: typer.Context,
    data: Annotated[
        Path,
        typer.Argument(help="With --arch, a file with `text` and `label` columns; else the public sources."),
    ],
    out: Annotated[Path, typer.Option(file_okay=False, help="The model folder to write.")],
    arch: Annotated[
        Architecture | None, typer.Option(help="Leave it out to rebuild the bundled model.")
    ] = None,
    base: options.Base = DEFAULT_BASE,
    layers: options.Layers = None,
    epochs: options.Epochs = None,
    rate: Annotated[float | None, typer.Option(min=1e-9, max=10, help="The learning rate.")] = None,
    seed: options.Seed = 0,
    unlabelled: Annotated[
        Path | None, typer.Option(help="More texts, to learn from by self-training.")
    ] = None,
    rounds: Annotated[int, typer.Option(min=1, help="Rounds of self-training.")] = Settings.rounds,
    test: options.Test = None,
    column: options.TextColumn = "text",
    label: options.LabelColumn = "label",
    rename: options.Rename = None,
    labels: options.Labels = "",
    any_language: options.AnyLanguage = False,
) -> None:
    """Train a model on your own labelled texts, or rebuild the bundled one. Run it again to resume."""
    options.need_train_extra()
    if arch is None:
        _rebuild(context, data, out)
        return
    if arch != "roberta" and (base != DEFAULT_BASE or layers):
        raise AmhateError(f"--base and --layers are for --arch roberta; {arch} starts from nothing.")
    from amhate.workbench import report, training
    from amhate.workbench.labelled import load_dataset

    dataset = load_dataset(data, options.layout(column, label, rename, labels), seed, test)
    extra = list(read_texts(unlabelled, progress=True)) if unlabelled else []
    report.say_split(dataset)
    settings = Settings(arch, base, layers, epochs, rate, seed, rounds, any_language)
    result = report.measure(arch, out, dataset, training.train(dataset, settings, out, extra)["seconds"])
    report.show(result.confusion.table("Test rows"), report.summary([result]))
    print(*report.how_to_use(out, dataset), sep="\n")


def _rebuild(context: typer.Context, data: Path, out: Path) -> None:
    if not data.is_dir():
        raise AmhateError(
            f"{data} is not a folder of public sources. To train on a file, add --arch {'|'.join(ARCHITECTURES)}."
        )
    for each in context.command.params:
        if not each.required and context.params[str(each.name)] not in (each.default, None, ()):
            raise AmhateError(f"{each.opts[0]} goes with --arch: the bundled model has its own recipe.")
    from amhate.training.recipe import build

    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("amhate").setLevel(logging.INFO)
    build(data, out, out.resolve().with_name(f"{out.resolve().name}.work"))


def compare(
    data: Annotated[Path, typer.Argument(help="A file with `text` and `label` columns.")],
    out: Annotated[Path, typer.Option(file_okay=False, help="Where the models and the chart go.")] = Path(
        "comparison"
    ),
    arch: Annotated[
        list[str] | None,
        typer.Option(help=f"One of {', '.join(ARCHITECTURES)}; repeat it.", show_default="all"),
    ] = None,
    base: options.Base = DEFAULT_BASE,
    layers: options.Layers = None,
    epochs: options.Epochs = None,
    seed: options.Seed = 0,
    test: options.Test = None,
    column: options.TextColumn = "text",
    label: options.LabelColumn = "label",
    rename: options.Rename = None,
    labels: options.Labels = "",
    any_language: options.AnyLanguage = False,
) -> None:
    """Train the architectures on one split, and compare them in a table and a chart."""
    options.need_train_extra()
    chosen = [name.strip() for names in arch or ARCHITECTURES for name in names.split(",")]
    if unknown := [name for name in chosen if name not in ARCHITECTURES]:
        raise AmhateError(f"There is no architecture {unknown[0]!r}: choose from {', '.join(ARCHITECTURES)}.")
    from amhate.workbench import compare as comparison
    from amhate.workbench import report
    from amhate.workbench.labelled import load_dataset

    dataset = load_dataset(data, options.layout(column, label, rename, labels), seed, test)
    report.say_split(dataset)
    runs = [
        Settings(name, base, layers, epochs, seed=seed, any_language=any_language)
        if name == "roberta"
        else Settings(name, epochs=epochs, seed=seed, any_language=any_language)
        for name in ARCHITECTURES
        if name in chosen
    ]
    results = comparison.compare(dataset, runs, out)
    report.show(report.summary(results), report.by_class(results))
    print(f"Chart: {out / comparison.CHART}", file=sys.stderr)


def predict(
    model: Annotated[Path, typer.Argument(help="A folder that `amhate train` wrote.")],
    texts: Annotated[list[str] | None, typer.Argument(metavar="[TEXT]...")] = None,
    file: Annotated[Path | None, typer.Option("--file", "-f", help="A file of texts.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line, with all scores.")] = False,
) -> None:
    """Label texts with a model that has your own labels. Prints one line for each, in order."""
    if not texts and not file:
        raise AmhateError("Nothing to label. Give a text, or --file FILE.")
    from amhate.workbench.trained import Trained

    trained = Trained.load(model)
    for chunk in chunks(
        chain(texts or (), read_texts(file, progress=not sys.stdout.isatty()) if file else ())
    ):
        for text, (label, scores) in zip(chunk, trained.predict(chunk), strict=True):
            if as_json:
                print(json_line({"text": text, "label": label, "scores": scores}))
            else:
                print(f"{one_line(label)}\t{scores[label]:.2f}\t{one_line(text)}")


def collect(
    url: Annotated[str, typer.Argument(help="The first page.")],
    selector: Annotated[str, typer.Option(help="The CSS selector of each text, such as .comment.")],
    out: Annotated[Path | None, typer.Option(help="A new CSV file.", show_default="standard output")] = None,
    next_link: Annotated[
        str | None,
        typer.Option("--next", help="The CSS selector of the link to the next page, if it isn't found."),
    ] = None,
    pages: Annotated[int, typer.Option(min=1, help="The most pages to read.")] = 20,
    delay: Annotated[
        float, typer.Option(min=0, max=3_600, help="Seconds between requests; robots.txt may ask for more.")
    ] = 1,
) -> None:
    """Collect a site's texts into a CSV file, ready for labelling."""
    options.need_train_extra()
    from amhate.workbench.collect import crawl, write_for_labelling

    if out and out.exists():
        raise AmhateError(f"{out} exists, and may hold labels: choose another --out.")
    found = crawl(url, selector, next_link, pages, delay)
    first = next(found)
    with ExitStack() as stack:
        # The byte order mark tells Excel that it is UTF-8.
        file = stack.enter_context(out.open("x", encoding="utf-8-sig", newline="")) if out else sys.stdout
        write_for_labelling(chain([first], found), file)


def registers(
    data: options.Sources,
    file: Annotated[
        Path | None,
        typer.Option(help="Your own texts to describe.", show_default="the hateful training tweets"),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Write each text's shares here, one JSON object a line.")
    ] = None,
    rounds: Annotated[int, typer.Option(min=0, help="Rounds of self-training.")] = 5,
    top: Annotated[int, typer.Option(min=1, help="Patterns for each pair of registers.")] = 5,
) -> None:
    """Give texts their shares of casual, neutral and formal Amharic, and mine what sets the registers apart."""
    options.need_train_extra()
    from amhate.workbench.registers import report
    from amhate.workbench.registers.seed import REGISTERS
    from amhate.workbench.registers.study import Study, tweets
    from amhate.workbench.report import show

    texts = list(read_texts(file, progress=True)) if file else []
    if file and (not texts or (out and out.exists() and out.samefile(file))):
        raise AmhateError(f"{file}: --out would overwrite it" if texts else f"{file}: it holds no texts")
    examples = tweets(data)
    texts = texts or [each.text for each in examples if (each.split, each.tag) == ("train", "hate")]
    study = Study.of(examples, texts)
    shares = study.shares(rounds)
    show(
        report.errors_table(study, rounds),
        report.shares_table(shares),
        report.patterns_table(texts, shares, top),
    )
    if out:
        rows = (dict(zip(REGISTERS, row, strict=True)) for row in shares.astype(float).round(3).tolist())
        lines = (f"{json_line({'text': text} | row)}\n" for text, row in zip(texts, rows, strict=True))
        out.write_text("".join(lines), "utf-8")


@data.command()
def fetch(
    data: Annotated[Path, typer.Argument(file_okay=False, help="The folder to fill.")] = Path("data"),
    source: Annotated[list[str] | None, typer.Option(help="Only this source. May be repeated.")] = None,
    server: Annotated[
        str, typer.Option(envvar="AMHATE_SOURCES_URL", help="A mirror that has the same paths.")
    ] = "https://raw.githubusercontent.com",
) -> None:
    """Download the public sources by pinned address and checksum. They hold real hate speech."""
    from amhate.workbench.fetch import fetch as download

    download(data, server, source or ())


@data.command()
def table(
    name: Annotated[Literal["five-class", "ranlp", "hatecheck-fr"], typer.Argument()],
    data: options.Sources,
    label: Annotated[str | None, typer.Option(help="Only the rows with this label.")] = None,
) -> None:
    """Print a labelled table, built from the public sources, as JSON Lines."""
    from amhate.workbench.tables import TABLES

    lines = list(TABLES[name](data))
    if label and label not in (found := sorted({line[1] for line in lines})):
        raise AmhateError(f"{name} has no label {label!r}: choose from {', '.join(found)}.")
    for line in lines:
        if label in (None, line[1]):
            print(json_line(dict(zip(("text", "label", "split"), line, strict=True))))
