"""A linear model over hashed character n-grams, computed for a whole batch at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

Floats = NDArray[np.float32]

_MIX = np.uint64(0x9E3779B97F4A7C15)
# Bounds the working memory, and keeps the sort inside the processor's cache.
_CHUNK = 256


class View(NamedTuple):
    """One spelling of each text, and the lengths of the n-grams taken from it."""

    texts: Sequence[str]
    sizes: range


class Features(NamedTuple):
    """The distinct buckets of all texts, end to end, and the index at which each text's begin."""

    buckets: NDArray[np.int32]
    starts: NDArray[np.intp]


def features(views: Sequence[View], salts: Sequence[int], bits: int) -> Features:
    """Hashes n-grams into 2**bits buckets. Texts with different salts share no feature."""
    chunks = [_chunk(*part, bits) for part in _parts(views, salts)]
    counts = np.concatenate([count for _, count in chunks])
    return Features(np.concatenate([buckets for buckets, _ in chunks]), counts.cumsum() - counts)


def _parts(views: Sequence[View], salts: Sequence[int]) -> Iterator[tuple[list[View], Sequence[int]]]:
    for at in range(0, len(salts), _CHUNK):
        yield [View(view.texts[at : at + _CHUNK], view.sizes) for view in views], salts[at : at + _CHUNK]


def _chunk(
    views: Sequence[View], salts: Sequence[int], bits: int
) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    firsts = np.arange(len(salts) + 1, dtype=np.int32) << bits
    # Each text also has its salt as a feature, so that none is without.
    keys = [firsts[:-1] | np.array(salts, np.int32)]
    for number, (texts, sizes) in enumerate(views):
        codes = np.frombuffer(f" {'  '.join(texts)} ".encode("utf-32-le"), np.uint32)
        lengths = [len(text) + 2 for text in texts]
        owners = firsts[:-1].repeat(lengths)
        seeds = np.array([(salt * len(views) + number) << 32 for salt in salts], np.uint64)
        hashes: np.ndarray = seeds.repeat(lengths)
        for size in range(1, sizes.stop):
            tail = codes[size - 1 :]
            hashes = (hashes[: len(tail)] + tail) * _MIX
            if size in sizes:
                owner = owners[: len(tail)]
                keys.append((owner | (hashes >> (64 - bits)).astype(np.int32))[owner == owners[size - 1 :]])
    ordered = np.concatenate(keys)
    ordered.sort()
    distinct = ordered[np.concatenate(([True], ordered[1:] != ordered[:-1]))]
    return distinct & ((1 << bits) - 1), np.diff(distinct.searchsorted(firsts))


@dataclass(frozen=True)
class Ngrams:
    """Logistic regression on length-normalised, IDF-weighted n-grams, stored in eight bits."""

    weights: NDArray[np.int8]
    """Buckets by outputs, with the IDF multiplied in."""
    scale: Floats
    rarity: NDArray[np.uint8]
    """Each bucket's squared IDF."""
    bias: Floats
    """Salts by outputs."""

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**load_file(path))

    def save(self, path: Path) -> None:
        # `save_file` would make it readable by its owner alone.
        path.write_bytes(save(vars(self)))

    def logits(self, views: Sequence[View], salts: Sequence[int]) -> Floats:
        return np.concatenate([self.bias[:0], *(self._logits(*part) for part in _parts(views, salts))])

    def _logits(self, views: Sequence[View], salts: Sequence[int]) -> Floats:
        buckets, starts = features(views, salts, len(self.rarity).bit_length() - 1)
        sums = np.add.reduceat(self.weights.take(buckets, axis=0), starts, dtype=np.float32)
        norms = np.sqrt(np.add.reduceat(self.rarity.take(buckets), starts, dtype=np.float32))
        return np.asarray(sums * self.scale / norms[:, None] + self.bias.take(salts, axis=0), np.float32)


def softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares: Floats = powers / powers.sum(axis=1, keepdims=True)
    return shares
