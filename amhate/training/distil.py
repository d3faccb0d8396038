"""A deeper teacher labels the Amharic that no one labelled for hate, for the small models to learn from."""

from collections.abc import Callable, Sequence

from amhate.heads import CATEGORY, KIND
from amhate.ngrams import Floats
from amhate.training.example import Example
from amhate.training.mixes import MISTAKEN, TAUGHT

_EVERYDAY = ("questions", "religious questions", "news")
_SUSPECT = 0.12


def taught(examples: Sequence[Example], teacher: Callable[[Sequence[Example]], Floats]) -> list[Example]:
    """The examples, with the teacher's probabilities where a label was missing.

    Everyday text keeps its label, but what the teacher suspects is set apart to be drawn more often.
    """
    asked = [
        at
        for at, example in enumerate(examples)
        if example.language == "am" and (not any(example.kind) or example.source in _EVERYDAY)
    ]
    result = list(examples)
    for at, shares in zip(asked, teacher([examples[at] for at in asked]), strict=True):
        example = examples[at]
        if example.source in _EVERYDAY:
            result[at] = example._replace(source=MISTAKEN) if shares[0] > _SUSPECT else example
            continue
        category = (
            example.category if any(example.category) else tuple((shares[CATEGORY] * shares[0]).tolist())
        )
        # Rows with a label of their own for another head stay with their source, which is drawn more often.
        source = example.source if example.source in ("polar", "afrisenti") else TAUGHT
        result[at] = example._replace(source=source, kind=tuple(shares[KIND].tolist()), category=category)
    return result
