"""One labelled text."""

from typing import Literal, NamedTuple
from zlib import crc32

from amhate.heads import KINDS
from amhate.verdict import CATEGORIES

Split = Literal["train", "dev", "test"]
SPLITS: tuple[Split, ...] = ("train", "dev", "test")
Target = tuple[float, ...]
"""A head's soft label. Its sum is the weight that the row has for that head: 0 where unlabelled."""


class Example(NamedTuple):
    text: str
    source: str
    split: Split
    kind: Target = (0, 0, 0)
    category: Target = (0, 0, 0)
    mood: Target = (0, 0)
    language: str = "am"
    tag: str = ""
    """The source's own label, which evaluation uses."""

    @property
    def targets(self) -> Target:
        return self.kind + self.category + self.mood


HATE, OFFENSIVE, NORMAL = (1, 0, 0), (0, 1, 0), (0, 0, 1)
POSITIVE, NOT_POSITIVE = (1, 0), (0, 1)


def votes(*names: str, weight: float = 1.0) -> Target:
    """The share of the names that each kind, or each category, has."""
    classes = CATEGORIES if set(names) & set(CATEGORIES) else KINDS
    counts = [names.count(name) for name in classes]
    return tuple(weight * count / max(1, sum(counts)) for count in counts)


def split_by_hash(key: str, dev: int, test: int) -> Split:
    """A stable split, in percent, for a source that was published without one."""
    bucket = crc32(key.encode()) % 100
    return "test" if bucket < test else "dev" if bucket < test + dev else "train"
