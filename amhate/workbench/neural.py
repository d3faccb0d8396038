"""Trains a network with the product's loop, and keeps the epoch that does best on the dev rows."""

import math
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from copy import deepcopy
from pathlib import Path
from typing import Any

import torch
from rich.console import Console
from rich.progress import Progress
from tokenizers import Tokenizer

from amhate import folder
from amhate.backends.batches import Tokens, in_batches
from amhate.backends.network import Network
from amhate.errors import AmhateError
from amhate.ngrams import Floats
from amhate.passages import Passage
from amhate.training.encoder import BATCH_TOKENS, Lesson, training
from amhate.workbench.task import Fitted, Task

MAX_TOKENS = 128
Export = Callable[[Network, Tokens, Path], None]

_PATIENCE = 2
# A small set gets small batches, or it would be over in too few steps to learn from.
_FEWEST_STEPS = 20
_EXPORT_SAMPLES = 200


class _Best:
    """The best weights so far, which the checkpoint also holds."""

    def __init__(self) -> None:
        self.loss, self.epoch = math.inf, 0
        self.weights: dict[str, Any] = {}

    def state_dict(self) -> dict[str, Any]:
        return vars(self)

    def load_state_dict(self, state: dict[str, Any]) -> None:
        vars(self).update(state)


def fit_network(
    task: Task, network: Network, tokenizer: Tokenizer, export: Export, *, epochs: int, rate: float
) -> Fitted:
    """`epochs` and `rate` hold unless the user chose others."""
    settings, best = task.settings, _Best()
    epochs = settings.epochs or epochs

    def encode(passages: Sequence[Passage]) -> list[list[int]]:
        return [each.ids for each in tokenizer.encode_batch([passage.text for passage in passages])]

    def stage(passages: Sequence[Passage]) -> Floats:
        return in_batches(network.eval().predict, encode(passages), 2 * BATCH_TOKENS)

    def review(epoch: int) -> None:
        loss = task.dev_loss(stage)
        print(f"{settings.arch}: epoch {epoch} of at most {epochs}, dev loss {loss:.4f}", file=sys.stderr)
        if loss < best.loss:
            best.loss, best.epoch, best.weights = loss, epoch, deepcopy(network.state_dict())
        network.train()

    tokens = encode(task.passages)
    steps = training(
        network,
        [Lesson(tokens, task.targets)] * epochs,
        settings.rate or rate,
        task.checkpoint,
        heads=task.scheme.heads,
        weights=[1.0] * task.targets.shape[1],
        batch_tokens=min(BATCH_TOKENS, sum(map(len, tokens)) // _FEWEST_STEPS),
        seed=settings.seed,
        keep={"best": best},
    )
    if task.checkpoint.exists():
        print(f"{settings.arch}: resuming from {task.checkpoint}", file=sys.stderr)
    progress = Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    with progress, closing(steps):
        bar = progress.add_task(settings.arch)
        for step in steps:
            if step.opens_epoch and step.epoch:
                review(step.epoch)
                if step.epoch - best.epoch >= _PATIENCE:
                    break
            # Dropout then falls the same way in a resumed run as in an unbroken one.
            torch.manual_seed(hash((settings.seed, step.number)))
            progress.update(bar, completed=step.number, total=step.total)
        else:
            review(epochs)
    if not best.weights:
        raise AmhateError("Training diverged: try a lower --rate.")
    network.load_state_dict(best.weights)

    def save(model: Path) -> None:
        tokenizer.save(str(model / folder.TOKENIZER))
        export(network.cpu().eval(), tokens[:: 1 + len(tokens) // _EXPORT_SAMPLES], model / folder.ENCODER)

    return Fitted(stage, save)
