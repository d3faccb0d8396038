"""Fine-tunes a pretrained transformer, with checkpoints to resume from."""

import logging
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import AutoConfig, AutoModel, get_linear_schedule_with_warmup

from amhate.backends.batches import by_length, padded
from amhate.backends.network import Network
from amhate.heads import HEADS, OUTPUTS
from amhate.ngrams import Floats

log = logging.getLogger(__name__)

BATCH_TOKENS = 1_100
_HEAD_WEIGHTS = (1.0,) * 3 + (0.6,) * 3 + (0.3,) * 2
_CHECKPOINT_SECONDS = 180


class Lesson(NamedTuple):
    """One epoch's rows."""

    tokens: list[list[int]]
    targets: Floats


class Step(NamedTuple):
    """The step about to be taken, and the epoch that it belongs to. Both count from 0."""

    number: int
    total: int
    epoch: int
    opens_epoch: bool


def pretrained(
    base: str, layers: int | None, rows: Sequence[int] | None, outputs: int = OUTPUTS, seed: int = 0
) -> Network:
    """The first layers of a base model, with only the given rows of its vocabulary. `None` keeps them all."""
    torch.manual_seed(seed)
    config = AutoConfig.from_pretrained(base)
    config.num_hidden_layers = min(layers or config.num_hidden_layers, config.num_hidden_layers)
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[: config.num_hidden_layers]
    # Dropout inside attention rules out the fused kernel, which costs more time than it gains accuracy.
    config.attention_probs_dropout_prob = 0.0
    body = AutoModel.from_pretrained(base, config=config, dtype=torch.float32)
    body.pooler = None
    if rows is not None:
        embeddings = body.get_input_embeddings().weight[list(rows)].detach()
        body.set_input_embeddings(torch.nn.Embedding.from_pretrained(embeddings, freeze=False))
        body.config.vocab_size = len(rows)
    return Network(body, outputs)


def fit_encoder(
    network: Network, lesson: Callable[[int], Lesson], epochs: int, rate: float, checkpoint: Path
) -> None:
    """Trains on `lesson(epoch)` for each epoch. `lesson` must give the same rows when asked again."""
    for _ in training(network, [lesson(epoch) for epoch in range(epochs)], rate, checkpoint):
        pass


def training(
    network: Network,
    lessons: Sequence[Lesson],
    rate: float,
    checkpoint: Path,
    *,
    heads: Sequence[slice] = HEADS,
    weights: Sequence[float] = _HEAD_WEIGHTS,
    batch_tokens: int = BATCH_TOKENS,
    seed: int = 0,
    keep: Mapping[str, Any] = {},
) -> Generator[Step, None, None]:
    """Pauses before each step, where the caller may test the network or stop.

    `keep` names more things with a `state_dict` for the checkpoint to hold.
    """
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device).train()
    # Where the hardware lacks bfloat16, torch emulates it, many times slower than full precision.
    halved = torch.cuda.is_bf16_supported(False) if device.type == "cuda" else _cpu_has_bfloat16()
    steps = [
        (epoch, at, batch)
        for epoch, each in enumerate(lessons)
        for at, batch in enumerate(_shuffled(each.tokens, batch_tokens, Random(1_000 * seed + epoch)))
    ]
    optimiser = torch.optim.AdamW(_groups(network, rate), weight_decay=0.01, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, len(steps) // 20, len(steps))
    parts = {"network": network, "optimiser": optimiser, "schedule": schedule, **keep}
    if checkpoint.exists():
        for name, state in torch.load(checkpoint, device).items():
            parts[name].load_state_dict(state)

    saved, losses = time.monotonic(), []
    for epoch, at, batch in steps[schedule.last_epoch :]:
        yield Step(schedule.last_epoch, len(steps), epoch, opens_epoch=at == 0)
        tokens, targets = lessons[epoch]
        ids, mask = (torch.from_numpy(array).to(device) for array in padded([tokens[row] for row in batch]))
        with torch.autocast(device.type, torch.bfloat16, enabled=halved):
            logits = network(ids, mask)
        likelihood = torch.cat([logits[:, head].float().log_softmax(1) for head in heads], 1)
        wanted = (torch.from_numpy(targets[batch]) * torch.tensor(weights)).to(device)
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


def _cpu_has_bfloat16() -> bool:
    features = torch.cpu.get_capabilities()
    return any(features.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))


def _groups(network: Network, rate: float) -> list[dict[str, object]]:
    """The new head and the rarely touched word embeddings learn faster than the layers."""
    fast = [*network.head.parameters(), network.body.get_input_embeddings().weight]
    slow = [parameter for parameter in network.parameters() if all(parameter is not other for other in fast)]
    return [{"params": slow, "lr": rate}, {"params": fast, "lr": 6 * rate}]


def _shuffled(tokens: list[list[int]], budget: int, random: Random) -> list[list[int]]:
    """Batches of like length, in random order."""
    order = random.sample(range(len(tokens)), len(tokens))
    batches = [[order[at] for at in batch] for batch in by_length([tokens[row] for row in order], budget)]
    return random.sample(batches, len(batches))
