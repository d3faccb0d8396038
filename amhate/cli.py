"""The `amhate` command. Whatever is slow to import is imported by the command that needs it."""

import sys
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from amhate.analysis import commands as analysis
from amhate.classifier import Classifier, chunks
from amhate.errors import AmhateError
from amhate.files import read_texts
from amhate.service.protocol import KEY_VARIABLE, read_key
from amhate.terminal import command_line, json_line, one_line, run
from amhate.training import commands as training
from amhate.verdict import Verdict
from amhate.workbench import commands as workbench

if TYPE_CHECKING:
    from amhate.batching import Judge

app = command_line("Finds political, religious and racist hate in Amharic text.")

Model = Annotated[
    Path | None,
    typer.Option(envvar="AMHATE_CLASSIFIER__MODEL", help="A model folder, in place of the bundled one."),
]
Device = Annotated[str, typer.Option(envvar="AMHATE_CLASSIFIER__DEVICE", help="auto, cpu or cuda.")]

# A long file should outlast a moment in which the service is full.
_PATIENCE_SECONDS = 60


@app.command()
def check(
    texts: Annotated[
        list[str] | None, typer.Argument(metavar="TEXT", help="Each in quotation marks.")
    ] = None,
    file: Annotated[
        Path | None,
        typer.Option("--file", "-f", help=".txt, or .csv, .tsv, .xlsx or .jsonl with a `text` column."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line, with all scores.")] = False,
    model: Model = None,
    device: Device = "auto",
    url: Annotated[
        str | None,
        typer.Option(envvar="AMHATE_CLASSIFIER__URL", help="A running `amhate serve`, to ask instead."),
    ] = None,
) -> None:
    """Classify texts, or a file of them. Prints one line for each, in order."""
    if not texts and not file:
        raise AmhateError('Nothing to check. Give a text, as in `amhate check "ሰላም ነው"`, or --file FILE.')
    line = _json if as_json else _readable
    # Results on the terminal show the progress themselves, and a bar would draw over them.
    rows = read_texts(file, progress=not sys.stdout.isatty()) if file else ()
    with ExitStack() as stack:
        judge: Judge
        if url:
            from amhate.backends.remote import Remote

            judge = stack.enter_context(closing(Remote(url, read_key(), patience=_PATIENCE_SECONDS)))
        else:
            judge = Classifier.load(model, device)
        for chunk in chunks(chain(texts or (), rows)):
            print("\n".join(map(line, chunk, judge.classify(chunk))))


def _json(text: str, verdict: Verdict) -> str:
    return json_line({"text": text} | verdict.as_dict())


def _readable(text: str, verdict: Verdict) -> str:
    if verdict.judged:
        return f"{verdict.label:<14}  hate {verdict.hate:>4.0%}  {one_line(text)}"
    return f"{f'not judged (language: {verdict.language})':<26} {one_line(text)}"


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, typer.Option(help=f"Any but loopback needs a key in {KEY_VARIABLE}.")] = "127.0.0.1",
    model: Model = None,
    device: Device = "auto",
) -> None:
    """Serve the classifier over HTTP, with a page to try it on."""
    from amhate.service.server import bind, serve_on

    key = read_key()
    with bind(host, port, key) as listener:
        serve_on(listener, Classifier.load(model, device), key)


_STUDY, _BUILD = "Study texts", "Build models"
app.command(rich_help_panel=_STUDY)(analysis.patterns)
app.command(rich_help_panel=_STUDY)(analysis.keywords)
app.command(rich_help_panel=_STUDY)(workbench.registers)
app.command(rich_help_panel=_BUILD)(workbench.train)
app.command("eval", rich_help_panel=_BUILD)(training.evaluate)
app.command(rich_help_panel=_BUILD)(workbench.compare)
app.command(rich_help_panel=_BUILD)(workbench.predict)
app.command(rich_help_panel=_BUILD)(workbench.collect)
app.add_typer(workbench.data, name="data", rich_help_panel=_BUILD)


def main() -> None:
    run(app)
