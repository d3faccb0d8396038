"""Fits the n-gram models: logistic regression with several heads and soft, partly missing labels."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.sparse import csr_array

from amhate.ngrams import Floats, Ngrams, View, features, softmax

_BATCH = 512


def fit_ngrams(
    views: Sequence[View],
    salts: Sequence[int],
    targets: Floats,
    heads: Sequence[slice],
    *,
    bits: int,
    epochs: int = 3,
    rate: float = 0.25,
    contrast: bool = False,
) -> Ngrams:
    """Adagrad, stopped early in place of a penalty. Each row of targets sums, per head, to its weight.

    With `contrast`, an n-gram also weighs by how unevenly the classes use it (naive Bayes' log ratio).
    """
    buckets, starts = features(views, salts, bits)
    bounds = np.append(starts, len(buckets))
    frequency = np.bincount(buckets, minlength=1 << bits)
    rarity = np.clip(np.log((len(salts) + 1) / (frequency + 1)) + 1, 1, 15) ** 2
    if contrast:
        counts = csr_array((np.ones(len(buckets)), buckets, bounds), (len(salts), 1 << bits)).T @ targets
        rarity = np.clip(rarity * _contrast(counts, heads), 1, 255)
    rarity = rarity.round().astype(np.uint8)
    idf = np.sqrt(rarity, dtype=np.float32)
    norms = np.sqrt(np.add.reduceat(rarity[buckets], starts, dtype=np.float32))
    matrix = csr_array(
        (idf[buckets] / norms.repeat(np.diff(bounds)), buckets, bounds), (len(salts), 1 << bits)
    )
    weights, bias = _descend(matrix, np.array(salts), targets, heads, epochs, rate)
    weights *= idf[:, None]
    scale = np.maximum(np.quantile(np.abs(weights), 0.99999, axis=0), 1e-6).astype(np.float32) / 127
    return Ngrams((weights / scale).round().clip(-127, 127).astype(np.int8), scale, rarity, bias)


def _contrast(counts: np.ndarray, heads: Sequence[slice]) -> np.ndarray:
    """For each bucket, the widest gap between the logs of its smoothed shares in two classes of one head."""
    gaps = np.zeros(len(counts))
    for head in heads:
        totals = counts[:, head].sum(axis=0)
        if totals.any():
            own, totals = counts[:, head][:, totals > 0], totals[totals > 0]
            gaps = np.maximum(gaps, np.ptp(np.log(own * totals.mean() / totals + 1), axis=1))
    return gaps


def _descend(
    matrix: csr_array, salts: np.ndarray, targets: Floats, heads: Sequence[slice], epochs: int, rate: float
) -> tuple[Floats, Floats]:
    weights = torch.zeros(matrix.shape[1], targets.shape[1])
    bias = torch.zeros(int(salts.max()) + 1, targets.shape[1])
    optimiser = torch.optim.Adagrad([weights, bias], rate, initial_accumulator_value=0.02, fused=True)
    random = np.random.default_rng(0)
    for _ in range(epochs):
        for rows in np.array_split(random.permutation(len(salts)), max(20, len(salts) // _BATCH)):
            batch, wanted = matrix[rows], targets[rows]
            logits = batch @ weights.numpy() + bias.numpy()[salts[rows]]
            shares = [softmax(logits[:, head]) * wanted[:, head].sum(axis=1, keepdims=True) for head in heads]
            error = np.concatenate(shares, axis=1) - wanted
            weights.grad = torch.from_numpy(batch.T @ error)
            bias.grad = torch.zeros_like(bias).index_add(
                0, torch.from_numpy(salts[rows]), torch.from_numpy(error)
            )
            optimiser.step()
    return weights.numpy(), bias.numpy()
