"""The seed: references to training tweets, each with its model-labelled shares of the registers."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np

from amhate.errors import AmhateError
from amhate.files import read_rows
from amhate.ngrams import Floats
from amhate.training.example import Example

REGISTERS = ("casual", "neutral", "formal")
SEED = Path(__file__).with_name("seed.tsv")


class Seed(NamedTuple):
    texts: list[str]
    shares: Floats


def reference(example: Example) -> str:
    """Names a row by its source and the start of its text's SHA-256, which gives nothing of the text away."""
    return f"{example.source}:{sha256(example.text.encode()).hexdigest()[:12]}"


def load_seed(training: Sequence[Example]) -> Seed:
    texts = {reference(example): example.text for example in training}
    rows = [row.cells for row in read_rows(SEED, ("row", *REGISTERS))]
    if lost := [row["row"] for row in rows if row["row"] not in texts]:
        raise AmhateError(f"The sources lack the seed's row {lost[0]}: check them with `amhate data fetch`.")
    shares = np.array([[float(row[name]) for name in REGISTERS] for row in rows], np.float32)
    return Seed([texts[row["row"]] for row in rows], shares)
