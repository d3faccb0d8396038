"""Fine-tunes a pretrained transformer, with checkpoints to resume from."""

import logging
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from transformers import AutoModel, get_linear_schedule_with_warmup

from amhate.backends.batches import by_length, padded
from amhate.backends.network import Network
from amhate.heads import HEADS, OUTPUTS
from amhate.ngrams import Floats

log = logging.getLogger(__name__)

_BATCH_TOKENS = 1_100
_HEAD_WEIGHTS = torch.tensor([1.0] * 3 + [0.6] * 3 + [0.3] * 2)
_CHECKPOINT_SECONDS = 180


class Lesson(NamedTuple):
    """One epoch's rows."""

    tokens: list[list[int]]
    targets: Floats


def pretrained(base: str, layers: int, rows: Sequence[int]) -> Network:
    """The first layers of a base model, with only the given rows of its vocabulary."""
    torch.manual_seed(0)
    # Dropout inside attention rules out the fused kernel, which costs more time than it gains accuracy.
    body = AutoModel.from_pretrained(
        base, num_hidden_layers=layers, add_pooling_layer=False, attention_probs_dropout_prob=0.0
    )
    embeddings = body.get_input_embeddings().weight[list(rows)].detach()
    body.set_input_embeddings(torch.nn.Embedding.from_pretrained(embeddings, freeze=False))
    body.config.vocab_size = len(rows)
    return Network(body, OUTPUTS)


def fit_encoder(
    network: Network, lesson: Callable[[int], Lesson], epochs: int, rate: float, checkpoint: Path
) -> None:
    """Trains on `lesson(epoch)` for each epoch. `lesson` must give the same rows when asked again."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device).train()
    lessons = [lesson(epoch) for epoch in range(epochs)]
    steps = [
        (each, batch) for seed, each in enumerate(lessons) for batch in _shuffled(each.tokens, Random(seed))
    ]
    optimiser = torch.optim.AdamW(_groups(network, rate), weight_decay=0.01, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, len(steps) // 20, len(steps))
    parts = {"network": network, "optimiser": optimiser, "schedule": schedule}
    if checkpoint.exists():
        for name, state in torch.load(checkpoint, device).items():
            parts[name].load_state_dict(state)

    saved, losses = time.monotonic(), []
    for (tokens, targets), batch in steps[schedule.last_epoch :]:
        ids, mask = (torch.from_numpy(array).to(device) for array in padded([tokens[row] for row in batch]))
        with torch.autocast(device.type, torch.bfloat16):
            logits = network(ids, mask)
        likelihood = torch.cat([logits[:, head].float().log_softmax(1) for head in HEADS], 1)
        wanted = (torch.from_numpy(targets[batch]) * _HEAD_WEIGHTS).to(device)
        # Summed, so that a row counts the same in a batch of many short rows as among few long ones.
        loss = -(likelihood * wanted).sum() / 32
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        losses.append(loss.item())
        if time.monotonic() - saved > _CHECKPOINT_SECONDS or schedule.last_epoch == len(steps):
            partial = checkpoint.with_suffix(".partial")
            torch.save({name: part.state_dict() for name, part in parts.items()}, partial)
            partial.replace(checkpoint)
            log.info(
                "%s: step %d of %d, loss %.3f",
                checkpoint.stem,
                schedule.last_epoch,
                len(steps),
                np.mean(losses),
            )
            saved, losses = time.monotonic(), []
    network.eval()


def _groups(network: Network, rate: float) -> list[dict[str, object]]:
    """The new head and the rarely touched word embeddings learn faster than the layers."""
    fast = [*network.head.parameters(), network.body.get_input_embeddings().weight]
    slow = [parameter for parameter in network.parameters() if all(parameter is not other for other in fast)]
    return [{"params": slow, "lr": rate}, {"params": fast, "lr": 6 * rate}]


def _shuffled(tokens: list[list[int]], random: Random) -> list[list[int]]:
    """Batches of like length, in random order."""
    order = random.sample(range(len(tokens)), len(tokens))
    batches = [
        [order[at] for at in batch] for batch in by_length([tokens[row] for row in order], _BATCH_TOKENS)
    ]
    return random.sample(batches, len(batches))
