"""`amhate patterns` and `amhate keywords`."""

import random
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from amhate.errors import AmhateError
from amhate.files import Row, read_rows
from amhate.terminal import json_line, one_line

if TYPE_CHECKING:
    from amhate.analysis.keywords import Keyword

MAX_ROWS = 50_000
_MAX_CHARACTERS = 8_000

Column = Annotated[str, typer.Option(help="The column that holds the texts.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


def patterns(
    a: Annotated[Path, typer.Argument(help="The texts in which to look for rising patterns.")],
    b: Annotated[Path, typer.Argument(help="The texts to compare them with.")],
    column: Column = "text",
    top: Annotated[int, typer.Option(min=1, help="How many patterns at most.")] = 30,
    growth: Annotated[float, typer.Option(min=1, help="How many times commoner in A.")] = 3,
    chance: Annotated[
        float, typer.Option(min=1e-9, help="How many patterns chance alone may add, on average.")
    ] = 0.05,
    as_json: AsJson = False,
) -> None:
    """Prints the sequential patterns that rise in A against B, strongest first."""
    from amhate.analysis.patterns import emerging

    (texts, senders), (background, _) = _read(a, _named(column)), _read(b, _named(column))
    found = list(islice(emerging(texts, background, senders=senders, growth=growth, chance=chance), top))
    for each in found:
        if as_json:
            counts = {
                "a": each.count,
                "of_a": each.sizes.first,
                "b": each.background,
                "of_b": each.sizes.second,
            }
            print(json_line({"pattern": each.text, **counts, "senders": each.senders}))
        else:
            print(f"{each.text}\t{each.count}/{each.sizes.first}\t{each.background}/{each.sizes.second}")
    if not found:
        typer.echo("Nothing rises beyond chance. A larger --chance, such as 5, shows weaker leads.", err=True)


def keywords(
    file: Annotated[Path, typer.Argument(help="Texts, with a `label` column if they are in classes.")],
    column: Column = "text",
    label: Annotated[str | None, typer.Option(help="The column that holds the classes.")] = None,
    top: Annotated[int, typer.Option(min=1, help="How many terms a class.")] = 20,
    cloud: Annotated[
        Path | None, typer.Option(help="Where to save the word cloud.", show_default="FILE-keywords.png")
    ] = None,
    font: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="The cloud's font, if none is found for the script."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Prints the TF-IDF keywords of each class, and draws them as a word cloud."""
    from amhate.analysis.keywords import keywords as best_terms

    text, kind = _named(column), _named(label or "label")
    rows = read_rows(file, (text, kind) if label else (text,), () if label else (kind,), progress=True)
    found = best_terms(((row.cells[kind] or "all", row.cells[text]) for row in rows), max(top, 40))
    if not any(found.values()):
        raise AmhateError(f"{file}: no word stands out; a keyword must be in two or more texts of a class")
    for name, terms in found.items():
        if as_json:
            listed = [each._asdict() for each in terms[:top]]
            print(json_line({"label": name, "terms": listed}))
        else:
            print(f"{one_line(name)}\t{', '.join(each.term for each in terms[:top])}")
    _draw(found, cloud or Path(f"{file.stem}-keywords.png"), font)


def _draw(found: dict[str, list["Keyword"]], path: Path, font: Path | None) -> None:
    from amhate.analysis.cloud import clouds
    from amhate.analysis.fonts import alphabet, font_for

    font = font or font_for([each.term for terms in found.values() for each in terms])
    try:
        letters = alphabet(font)
    except RuntimeError:
        raise AmhateError(f"{font}: it is not a TrueType or OpenType font") from None
    if left_out := sum(not letters.issuperset(each.term) for terms in found.values() for each in terms):
        typer.echo(f"The font can't draw {left_out} of the terms. Name one that can with --font.", err=True)
    if figure := clouds(found, font):
        figure.savefig(path, format="png")
        typer.echo(f"Word cloud: {path}", err=True)


def _named(column: str) -> str:
    return column.strip().casefold()


def _read(path: Path, column: str) -> tuple[list[str], list[str | int]]:
    """A file's texts and their senders. A row with no sender is its own."""
    rows = read_rows(path, (column,), ("sender",), progress=True)
    sample = _reservoir(
        Row(line, {"text": cells[column][:_MAX_CHARACTERS], "sender": cells["sender"]})
        for line, cells in rows
        if cells[column].strip()
    )
    if not sample:
        raise AmhateError(f"{path}: it holds no texts")
    return [row.cells["text"] for row in sample], [row.cells["sender"] or row.line for row in sample]


def _reservoir(rows: Iterable[Row]) -> list[Row]:
    """All the rows, or a seeded random `MAX_ROWS` of them."""
    chosen: list[Row] = []
    dice = random.Random(0)
    for seen, row in enumerate(rows):
        if seen < MAX_ROWS:
            chosen.append(row)
        elif (at := dice.randrange(seen + 1)) < MAX_ROWS:
            chosen[at] = row
    return chosen
