"""The labelled tables behind the published comparisons, built from the public sources."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from amhate.files import read_rows
from amhate.training.corpora import public_examples
from amhate.verdict import LABELS
from amhate.workbench.labelled import same_text

Line = tuple[str, str, str]
"""Text, label and split. The split is empty where training is to draw one."""

# The size of the study that the five-class set follows.
_FIVE_CLASS_ROWS = 7_590


def five_class(data: Path) -> Iterator[Line]:
    """All of TRAC's hate by its target, filled up with equal parts of AfriSenti's positive and neutral."""
    examples = public_examples(data, ["trac", "afrisenti"])
    lines: dict[str, Line] = {
        same_text(each.text): (each.text, LABELS[each.category.index(1)], "")
        for each in examples
        if each.tag == "hate" and any(each.category)
    }
    random = Random(0)
    for left, label in ((2, "positive"), (1, "neutral")):
        own = {
            same_text(each.text): each.text for each in examples if (each.tag, each.language) == (label, "am")
        }
        keys = random.sample(
            [key for key in own if key not in lines], (_FIVE_CLASS_ROWS - len(lines)) // left
        )
        lines |= {key: (own[key], label, "") for key in keys}
    yield from lines.values()


def ranlp(data: Path) -> Iterator[Line]:
    yield from ((each.text, each.tag, each.split) for each in public_examples(data, ["ranlp"]))


def hatecheck(data: Path) -> Iterator[Line]:
    for row in read_rows(data / "hatecheck-fr/hatecheck_cases_final_french.csv", ("test_case", "label_gold")):
        yield row.cells["test_case"], row.cells["label_gold"], ""


TABLES = {"five-class": five_class, "ranlp": ranlp, "hatecheck-fr": hatecheck}
