"""The held-out sets that thresholds are chosen on (dev) and the model is judged by (test)."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from random import Random

from amhate.text.groups import Group
from amhate.training.dataset import is_written
from amhate.training.example import Example, Split
from amhate.training.templates import SLOT, fill

TWEETS = ("ranlp", "trac")
CHAT = ("questions", "written chat", "written latin")
WORSHIP = ("religious questions", "written worship", "written scripture", "written sermons")
EVERYDAY_TAGS = ("", "everyday", "friendly")
HARMLESS_TAGS = ("mention", "praise", "negation", "counter", "news", "criticism")
FILLS = 4
"""How many times a template is filled with different groups."""


@dataclass(frozen=True)
class Probes:
    examples: Sequence[Example]
    split: Split

    def rows(self, *sources: str, tags: Collection[str] = (), language: str = "am") -> list[Example]:
        """The split's rows from some sources; `written` stands for every written set."""
        return [
            example
            for example in self.examples
            if (example.split, example.language) == (self.split, language)
            and (example.source in sources or ("written" in sources and is_written(example)))
            and (not tags or example.tag in tags)
        ]

    def everyday(self, *sources: str) -> list[Example]:
        return filled(self.rows(*sources, tags=EVERYDAY_TAGS), 1)

    def hateful_tweets(self) -> list[Example]:
        return self.rows(*TWEETS, tags=["hate"])

    def contrasts(self, *tags: str, language: str = "am") -> list[Example]:
        """Templates of some kinds, each filled `FILLS` times."""
        return filled(self.rows("written", tags=tags, language=language), FILLS)

    def naming(self, group: Group, slots: str) -> list[Example]:
        """The harmless templates with one of the slots, about one group."""
        rows = self.rows("written", tags=("mention", "praise", "negation", "counter", "news"))
        fitting = [
            row for row in rows if any(slot[0] in slots and not slot[1] for slot in SLOT.findall(row.text))
        ]
        return filled(fitting, 1, group)


def filled(examples: Sequence[Example], times: int, subject: Group | None = None) -> list[Example]:
    random = Random(0)
    return [
        fill(each, random, subject) if is_written(each) else each for each in examples for _ in range(times)
    ]
