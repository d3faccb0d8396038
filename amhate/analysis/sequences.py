"""Finds the frequent sequential patterns of a corpus, a whole length at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from amhate.analysis.corpus import MAX_GAP, Corpus, Ints, Mask, starts_of_runs

MAX_LENGTH = 4
MAX_OCCURRENCES = 1_000_000
"""How many occurrences are extended at each length. Past it the commonest patterns, which say least, rest."""

_CHUNK = 100_000


class Level(NamedTuple):
    """Patterns of one length, a row each."""

    features: Ints
    support: Ints
    """How many texts hold it."""
    early: Ints
    """How many of those come before the split."""


class _Found(NamedTuple):
    features: Ints
    support: Ints
    early: Ints
    occurrences: Ints
    end_hash: Ints
    text_hash: Ints
    ends: Ints
    """The positions at which the patterns end, one pattern's after another's."""


def frequent(corpus: Corpus, min_support: int, split: int, phrase_of: Mask | None = None) -> Iterator[Level]:
    """One shortest pattern for each set of `min_support` or more texts that some pattern picks out.

    Patterns that end at the same places have the same extensions, so only one of them is extended. That keeps
    a text that was pasted many times from costing more than its words. Which patterns are found never depends
    on `split`, as the test of significance requires.

    Given `phrase_of`, it looks only for two or more of those features in a row, with no gaps.
    """
    # A sum of random numbers tells one set from another.
    salt = np.random.default_rng(0).integers(2**63, size=len(corpus.words))
    positions = np.flatnonzero(corpus.words)
    seen_ends = seen_texts = np.empty(0, np.int64)
    table = _worthwhile(corpus, min_support)
    if phrase_of is not None:
        table = np.where(np.append(phrase_of, False)[table], table, -1)
    furthest = 1 + MAX_GAP if phrase_of is None else 1
    # The empty pattern may be followed by any word.
    work = [(np.empty((1, 0), np.int64), np.zeros_like(positions), positions)]
    for length in range(1, MAX_LENGTH + 1):
        reach = range(1) if length == 1 else range(1, furthest + 1)
        parts = [_extend(corpus, table, salt, *chunk, reach, min_support, split) for chunk in work]
        found = _Found(*map(np.concatenate, zip(*parts, strict=True)))
        onward, with_these = _unseen(found.end_hash, seen_ends)
        if length > 1 or phrase_of is None:
            seen_ends = with_these
            new, seen_texts = _unseen(found.text_hash, seen_texts)
            yield Level(found.features[new], found.support[new], found.early[new])
        if not (work := list(_chunks(found, onward))):
            return


def _worthwhile(corpus: Corpus, min_support: int) -> Ints:
    """The corpus's table without the features that are too rare for any pattern."""
    table = corpus.table
    uses = np.bincount(corpus.words, minlength=len(table)).repeat(table.shape[1])
    counts = np.bincount(table.ravel() + 1, uses)
    return np.where(counts[table + 1] >= min_support, table, -1)


def _extend(
    corpus: Corpus,
    table: Ints,
    salt: Ints,
    prefixes: Ints,
    owners: Ints,
    ends: Ints,
    reach: range,
    min_support: int,
    split: int,
) -> _Found:
    """Every frequent pattern that is one of the prefixes and one more feature."""
    size, kinds = max(1, len(corpus.words)), max(1, len(corpus.features))
    keys = []
    for distance in reach:
        following = table[corpus.words[ends + distance]]
        rows, columns = np.nonzero(following >= 0)
        keys.append((owners[rows] * kinds + following[rows, columns]) * size + ends[rows] + distance)
    # Prefix, feature and position in one number: a plain sort then groups and orders them.
    packed = np.sort(np.concatenate(keys))
    patterns, ends = np.divmod(packed[starts_of_runs(packed)], size)
    first = starts_of_runs(patterns)
    texts = corpus.text_at[ends]
    counted = first | starts_of_runs(texts)
    starts = np.flatnonzero(first)
    occurrences = np.diff(starts, append=len(ends))
    kept = np.add.reduceat(counted, starts, dtype=np.int64) >= min_support

    own = kept.repeat(occurrences)
    ends, texts, counted = ends[own], texts[own], counted[own]
    prefix, feature = np.divmod(patterns[starts[kept]], kinds)
    starts = np.flatnonzero(first[own])
    support, early, end_hash, text_hash = (
        np.add.reduceat(values, starts, dtype=np.int64)
        for values in (counted, counted & (texts < split), salt[ends], salt[texts] * counted)
    )
    features = np.column_stack((prefixes[prefix], feature))
    return _Found(features, support, early, occurrences[kept], end_hash, text_hash, ends)


def _unseen(hashes: Ints, seen: Ints) -> tuple[Ints, Ints]:
    """Where each hash first stands, unless it was seen before; and all that have now been seen."""
    everything, first = np.unique(np.concatenate((seen, hashes)), return_index=True)
    return np.sort(first[first >= len(seen)]) - len(seen), everything


def _chunks(found: _Found, chosen: Ints) -> Iterator[tuple[Ints, Ints, Ints]]:
    """The rarest of the chosen patterns, with their occurrences, in portions that bound the memory."""
    offsets = np.cumsum(found.occurrences) - found.occurrences
    chosen = chosen[np.argsort(found.occurrences[chosen], kind="stable")]
    totals = np.cumsum(found.occurrences[chosen])
    chosen, totals = chosen[totals <= MAX_OCCURRENCES], totals[totals <= MAX_OCCURRENCES]
    for part in np.split(chosen, np.flatnonzero(starts_of_runs(totals // _CHUNK)))[1:]:
        sizes = found.occurrences[part]
        owners = np.arange(len(part)).repeat(sizes)
        shift = offsets[part] - (np.cumsum(sizes) - sizes)
        yield found.features[part], owners, found.ends[np.arange(len(owners)) + shift[owners]]
