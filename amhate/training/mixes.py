"""How much of each source a model sees, and the rows drawn accordingly."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

from amhate.training.dataset import is_written, vary
from amhate.training.example import Example

Mix = dict[tuple[str, str], float]
"""For a source and language, how many times each row is drawn. `written` stands for every written set."""

NGRAMS: Mix = {
    ("ranlp", "am"): 1, ("trac", "am"): 1, ("polar", "am"): 1, ("written", "am"): 2, ("afrisenti", "am"): 1,
    ("emotion", "am"): 0.4, ("ethioemo", "am"): 0.5, ("questions", "am"): 1, ("religious questions", "am"): 1,
    ("news", "am"): 1, ("hatexplain", "en"): 1, ("polar", "en"): 1, ("news", "en"): 1, ("written", "en"): 6,
    ("oromo", "om"): 1, ("ethioemo", "om"): 1, ("news", "om"): 2, ("written", "om"): 6,
}  # fmt: skip
TEACHER: Mix = {
    ("ranlp", "am"): 1, ("trac", "am"): 1, ("polar", "am"): 0.4, ("written", "am"): 1, ("afrisenti", "am"): 0.3,
    ("emotion", "am"): 0.05, ("questions", "am"): 0.15, ("religious questions", "am"): 0.4, ("news", "am"): 0.2,
}  # fmt: skip


def draw(examples: Sequence[Example], mix: Mix, random: Random) -> list[Example]:
    """Varied copies of the examples, in the mix's proportions."""
    pools = defaultdict(list)
    for example in examples:
        pools["written" if is_written(example) else example.source, example.language].append(example)
    drawn = []
    for key, times in mix.items():
        pool = pools[key]
        drawn += pool * int(times) + random.sample(pool, round(len(pool) * (times % 1)))
    return [vary(example, random) for example in drawn]
