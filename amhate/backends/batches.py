"""Batches of like length, so that little work is spent on padding."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor

import numpy as np
from numpy.typing import NDArray

from amhate.ngrams import Floats

Tokens = Sequence[Sequence[int]]
Ids = NDArray[np.int64]


def by_length(tokens: Tokens, budget: int) -> Iterator[list[int]]:
    """Row numbers, shortest rows first, in batches of at most `budget` tokens once padded."""
    batch: list[int] = []
    for row in sorted(range(len(tokens)), key=lambda row: len(tokens[row])):
        if batch and (len(batch) + 1) * len(tokens[row]) > budget:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch


def padded(tokens: Tokens) -> tuple[Ids, Ids]:
    """Token ids and attention mask."""
    lengths = np.array([len(row) for row in tokens])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.zeros(mask.shape, np.int64)
    ids[mask] = np.concatenate(tokens)
    return ids, mask.astype(np.int64)


def in_batches(
    run: Callable[[Ids, Ids], Floats], tokens: Tokens, budget: int, pool: Executor | None = None
) -> Floats:
    """The result of `run` for each row, in the rows' own order."""
    batches = list(by_length(tokens, budget))
    each = pool.map if pool and len(batches) > 1 else map
    results = np.concatenate(list(each(lambda batch: run(*padded([tokens[row] for row in batch])), batches)))
    return results[np.concatenate(batches).argsort()]
