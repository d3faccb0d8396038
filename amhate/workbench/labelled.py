"""Reads a file of labelled texts, checks its labels, and splits it for training."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import NamedTuple

from amhate.errors import AmhateError
from amhate.files import read_rows
from amhate.text.normalise import normalise
from amhate.verdict import LABELS
from amhate.workbench.scheme import HATE_LABELS, Scheme

_HELD_OUT = 0.1
_SPLIT_NAMES = {"train": "train", "test": "test"} | dict.fromkeys(
    ("dev", "val", "valid", "validation"), "dev"
)
_SEPARATORS = re.compile(r"(?<=\w)[\s-]+(?=\w)")


@dataclass(frozen=True)
class Layout:
    """Where a file keeps its texts and labels, and what the labels are."""

    text: str = "text"
    label: str = "label"
    rename: Mapping[str, str] = field(default_factory=dict)
    names: Sequence[str] = ()
    """The labels to expect. Without them, whichever the file has."""


class Item(NamedTuple):
    text: str
    label: str
    split: str
    """Empty if the file doesn't say."""
    place: str
    """The file and row, for messages."""


class Dataset(NamedTuple):
    scheme: Scheme
    train: list[Item]
    dev: list[Item]
    test: list[Item]


def texts_of(items: Sequence[Item]) -> list[str]:
    return [item.text for item in items]


def labels_of(items: Sequence[Item]) -> list[str]:
    return [item.label for item in items]


def read_items(path: Path, layout: Layout) -> list[Item]:
    """Every row, its label renamed but not yet checked."""
    text, label = (name.strip().casefold() for name in (layout.text, layout.label))
    rename = {_key(old): new for old, new in layout.rename.items()}
    items = []
    for line, cells in read_rows(path, (text, label), ("split",), progress=True):
        place = f"{path}: row {line}"
        if not cells[text].strip():
            raise AmhateError(f"{place} has no text")
        if not cells[label]:
            raise AmhateError(f"{place} has no label; label it, or move it to a file for --unlabelled")
        items.append(Item(cells[text], rename.get(_key(cells[label]), cells[label]), cells["split"], place))
    if not items:
        raise AmhateError(f"{path}: it holds no rows under its header")
    return items


def spelt_as(items: Sequence[Item], names: Sequence[str], advice: str = "") -> list[Item]:
    """The items with their labels spelt as in `names`, where each must be, whatever its case."""
    known = {_key(name): name for name in names}
    if stranger := next((item for item in items if _key(item.label) not in known), None):
        raise AmhateError(
            f"{stranger.place} has the unknown label {stranger.label!r}; the labels are {', '.join(names)}{advice}"
        )
    return [item._replace(label=known[_key(item.label)]) for item in items]


def load_dataset(path: Path, layout: Layout, seed: int = 0, test: Path | None = None) -> Dataset:
    """The file's own split if it has a `split` column; a tenth of each class for a dev or test part that it lacks."""
    items = [item._replace(split=_split_of(item)) for item in read_items(path, layout)]
    if test:
        items = [item for item in items if item.split != "test"]
        items += [item._replace(split="test") for item in read_items(test, layout)]
    names = list(dict.fromkeys(layout.names)) or _found_names(items)
    items = spelt_as(items, names, ". Mend it, or use --rename or --labels")
    if not layout.names:
        present = set(labels_of(items))
        names = [name for name in names if name in present]
    if len(names) < 2:
        raise AmhateError(f"{path}: every row has the label {names[0]!r}; training takes two classes or more")
    return Dataset(Scheme(tuple(names)), *_parts(path, items, names, Random(seed)))


def same_text(text: str) -> str:
    """What copies of a text share."""
    return normalise(text) or text


def _key(label: str) -> str:
    return _SEPARATORS.sub("_", label.strip().casefold())


def _split_of(item: Item) -> str:
    split = _SPLIT_NAMES.get(item.split.casefold() or "train")
    if split is None:
        raise AmhateError(f"{item.place} has the unknown split {item.split!r}; write train, dev or test")
    return split


def _found_names(items: Sequence[Item]) -> list[str]:
    """The product's labels if the file means them, or else those of its training rows as most often spelt."""
    counts = Counter(item.label for item in items if item.split == "train") or Counter(labels_of(items))
    spelt = {_key(label): label for label, _ in reversed(counts.most_common())}
    # Beside one of our hate labels, a strange one is a slip that would silently make the model unservable.
    if not HATE_LABELS.isdisjoint(spelt) or set(spelt) <= set(LABELS):
        return list(LABELS)
    return sorted(spelt.values())


def _parts(path: Path, items: list[Item], names: Sequence[str], random: Random) -> list[list[Item]]:
    """Train, dev and test. Copies of a text stay together, so that no model is tested on what it learnt."""
    keys = [same_text(item.text) for item in items]
    given = {key: item.split for key, item in zip(keys, items, strict=True) if item.split != "train"}
    lacking = [split for split in ("dev", "test") if all(item.split != split for item in items)]
    firsts: dict[str, Item] = {}
    for key, item in zip(keys, items, strict=True):
        if key not in given:
            firsts.setdefault(key, item)
    by_label = defaultdict(list)
    for key, item in firsts.items():
        by_label[item.label].append(key)

    drawn: dict[str, str] = {}
    for name in names:
        own = by_label[name]
        if len(own) <= len(lacking):
            place = next((item.place for item in items if item.label == name), None)
            if place is None:
                raise AmhateError(f"{path}: the class {name!r} is empty: no row has that label")
            raise AmhateError(
                f"{place} has the label {name!r}, which has {len(own)} distinct texts to train on and needs "
                f"{len(lacking) + 1}; mend the label or add rows"
            )
        random.shuffle(own)
        size = max(1, round(_HELD_OUT * len(own)))
        for number, split in enumerate(lacking):
            drawn |= dict.fromkeys(own[number * size : (number + 1) * size], split)

    parts: dict[str, list[Item]] = {"train": [], "dev": [], "test": []}
    for key, item in zip(keys, items, strict=True):
        if item.split != "train" or key not in given:
            parts[drawn.get(key, item.split)].append(item)
    return list(parts.values())
