"""One architecture, from a dataset to a model folder."""

import json
import math
import shutil
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np

from amhate import folder
from amhate.errors import AmhateError
from amhate.workbench.calibrating import calibrate
from amhate.workbench.labelled import Dataset, labels_of, same_text, texts_of
from amhate.workbench.reading import Reading
from amhate.workbench.selftraining import Guesses, self_train
from amhate.workbench.settings import Settings
from amhate.workbench.task import Fitted, Task

RECORD = "training.json"
WORK = ".training"
_MODEL_FILES = (folder.LEXICON, folder.LANGUAGES, folder.NGRAMS, folder.TOKENIZER, folder.ENCODER)


def check(settings: Settings, out: Path) -> None:
    """Refuses now what would fail, or do harm, only after the training."""
    for name in (*_MODEL_FILES, folder.MANIFEST):
        if (out / name).exists() and not (out / RECORD).exists():
            raise AmhateError(
                f"{out / name} would be overwritten, and wasn't trained here: choose another --out."
            )
    if settings.arch == "roberta":
        from amhate.workbench.transformer import check_base

        check_base(settings.base)


def train(dataset: Dataset, settings: Settings, out: Path, unlabelled: Sequence[str] = ()) -> dict[str, Any]:
    """Trains into `out`, whose earlier model stays until the new one is whole. Returns the record of the run.

    The same data and settings again resume a broken run, and don't repeat a finished one.
    """
    check(settings, out)
    run = blake2b(_describe(dataset, settings, unlabelled), digest_size=8).hexdigest()
    if record := _finished(out, run):
        print(f"{settings.arch}: {out} already holds this model", file=sys.stderr)
        return record
    work, started = out / WORK / run, time.monotonic()
    staged = work / "model"
    staged.mkdir(parents=True, exist_ok=True)

    texts = texts_of(dataset.train)
    reading = Reading.any_language() if settings.any_language else Reading.suited_to(texts)
    _fit(dataset, settings, reading, unlabelled, work).save(staged)
    reading.save(staged)
    calibrate(staged, dataset, reading)
    record = {
        "run": run,
        "settings": asdict(settings),
        "labels": dataset.scheme.names,
        "rows": {"train": len(dataset.train), "dev": len(dataset.dev), "test": len(dataset.test)},
        "seconds": round(time.monotonic() - started, 1),
    }
    (staged / RECORD).write_text(json.dumps(record, indent=2), "utf-8")

    for name in (RECORD, *_MODEL_FILES, folder.MANIFEST):
        if (staged / name).exists():
            (staged / name).replace(out / name)
        else:
            (out / name).unlink(missing_ok=True)
    shutil.rmtree(out / WORK)
    return record


def _describe(dataset: Dataset, settings: Settings, unlabelled: Sequence[str]) -> bytes:
    """All that decides the result."""
    parts = [[item[:2] for item in part] for part in dataset[1:]]
    base = Path(settings.base)
    edited = sorted(path.stat().st_mtime_ns for path in base.iterdir()) if base.is_dir() else []
    return json.dumps([asdict(settings), dataset.scheme.names, parts, list(unlabelled), edited]).encode()


def _finished(out: Path, run: str) -> dict[str, Any] | None:
    try:
        record: dict[str, Any] = json.loads((out / RECORD).read_bytes())
        folder.Manifest.load(out)
    except (OSError, ValueError, AmhateError):
        return None
    # The work folder goes last, so while it is there the files may be of two runs.
    return record if record.get("run") == run and not (out / WORK / run).exists() else None


def _fit(
    dataset: Dataset, settings: Settings, reading: Reading, unlabelled: Sequence[str], work: Path
) -> Fitted:
    """The model of whichever round of self-training does best on the dev rows."""
    scheme, labels = dataset.scheme, labels_of(dataset.train)
    passages, dev = reading.passages(texts_of(dataset.train)), reading.passages(texts_of(dataset.dev))
    fresh = {same_text(text): text for text in unlabelled if text.strip()}
    for item in (*dataset.train, *dataset.dev, *dataset.test) if fresh else ():
        fresh.pop(same_text(item.text), None)
    pool = reading.passages(list(fresh.values()))
    losses: list[float] = []

    def fit(guesses: Guesses) -> Fitted:
        task = Task(
            settings,
            scheme,
            passages + [pool[row] for row in guesses.rows],
            scheme.targets(labels + [scheme.names[at] for at in guesses.classes]),
            dev,
            labels_of(dataset.dev),
            work / f"round-{len(losses)}.pt",
        )
        fitted = _architecture(settings)(task)
        losses.append(task.dev_loss(fitted.stage))
        return fitted

    counts = Counter(labels)
    rounds = self_train(
        fit,
        lambda fitted: scheme.chances(fitted.stage(pool)),
        np.array([counts[name] for name in scheme.names], np.float32),
        settings.rounds if pool else 0,
    )
    lowest = math.inf
    for number, (fitted, added) in enumerate(rounds):
        if unlabelled:
            print(f"round {number}: {added:,} self-labelled rows, dev loss {losses[-1]:.4f}", file=sys.stderr)
        if losses[-1] < lowest:
            best, lowest = fitted, losses[-1]
    return best


def _architecture(settings: Settings) -> Callable[[Task], Fitted]:
    """Imported here, as transformers alone takes longer than fitting the n-grams."""
    if settings.arch == "tfidf":
        from amhate.workbench.tfidf import fit_tfidf

        return fit_tfidf
    if settings.arch == "roberta":
        from amhate.workbench.transformer import fit_transformer

        return fit_transformer
    from amhate.workbench.recurrent import fit_recurrent

    return fit_recurrent
