"""All examples, with nothing that is held out left in training, and fresh variants of them to learn from."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random

import numpy as np

from amhate.ngrams import Floats
from amhate.passages import Passage, Reader
from amhate.text.normalise import normalise
from amhate.training.corpora import public_examples
from amhate.training.example import Example
from amhate.training.grammar import composed_examples
from amhate.training.noise import DISGUISES, romanise, swap_groups
from amhate.training.templates import fill, written_examples

# The same tweet is cut at different lengths in different sources.
_KEY_LETTERS = 50
_COMPOSED_ROWS = 60_000
_DISGUISES = list(DISGUISES.values())


def load_examples(data: Path) -> list[Example]:
    """Drops training rows that match a dev or test row of any source, and a source's own repeats."""
    examples = [*public_examples(data), *written_examples(), *composed_examples(_COMPOSED_ROWS, Random(0))]
    keys = [_key(example.text) for example in examples]
    held_out = {key for key, example in zip(keys, examples, strict=True) if example.split != "train"}
    kept, seen, seen_anywhere = [], set(), set()
    for key, example in zip(keys, examples, strict=True):
        repeated = (example.source, key) in seen if any(example.kind) else key in seen_anywhere
        if example.split != "train" or (key and key not in held_out and not repeated):
            kept.append(example)
        seen.add((example.source, key))
        seen_anywhere.add(key)
    return kept


def _key(text: str) -> str:
    return "".join(filter(str.isalpha, normalise(text))).removesuffix("url")[:_KEY_LETTERS]


def is_written(example: Example) -> bool:
    return example.source.startswith("written")


def vary(example: Example, random: Random) -> Example:
    """The example as someone else might have written it."""
    text = fill(example, random).text if is_written(example) else example.text
    if example.language == "am":
        if not is_written(example) and random.random() < 0.35:
            text = swap_groups(text, random)
        if random.random() < 0.15:
            return example._replace(text=romanise(text, random))
    if random.random() < 0.08:
        text = random.choice(_DISGUISES)(text, random)
    return example._replace(text=text)


def as_passages(examples: Sequence[Example], reader: Reader) -> list[Passage]:
    """One passage per example, in the language that its source gives."""
    passages = reader.passages([example.text for example in examples], whole=True)
    return [
        passage._replace(language=example.language)
        for passage, example in zip(passages, examples, strict=True)
    ]


def targets(examples: Iterable[Example]) -> Floats:
    return np.array([example.targets for example in examples], np.float32)
