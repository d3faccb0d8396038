"""How much of each source a model sees, and the rows drawn accordingly."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

from amhate.training.dataset import is_written, vary
from amhate.training.example import Example
from amhate.training.grammar import COMPOSED, NAMED
from amhate.training.templates import SLOT

Mix = dict[tuple[str, str], float]
"""For a source and language, how many times each row is drawn. `written` stands for all rows written whole."""

MISLEADING = "everyday text that reads like hate"

TWEETS: Mix = {("ranlp", "am"): 1, ("trac", "am"): 1}
WIDE: Mix = TWEETS | {
    ("polar", "am"): 0.2, ("written", "am"): 2, (MISLEADING, "am"): 1, ("afrisenti", "am"): 0.3,
    ("emotion", "am"): 0.05, ("questions", "am"): 0.1, ("religious questions", "am"): 0.3, ("news", "am"): 0.03,
    ("hatexplain", "en"): 0.06, ("news", "en"): 0.02, ("written", "en"): 2,
}  # fmt: skip
NARROW: Mix = WIDE | {
    ("ranlp", "am"): 0.6, ("trac", "am"): 0.8, ("written", "am"): 2.5, (COMPOSED, "am"): 0.45,
    (MISLEADING, "am"): 0.7, ("religious questions", "am"): 0.5,
}  # fmt: skip
FINAL: Mix = NARROW | {
    ("ranlp", "am"): 0.25, ("trac", "am"): 0.45, ("written", "am"): 1.2, (COMPOSED, "am"): 0.14, (NAMED, "am"): 1,
    (MISLEADING, "am"): 0.5, ("polar", "am"): 0.1, ("afrisenti", "am"): 0.15, ("questions", "am"): 0.05,
    ("hatexplain", "en"): 0.04, ("written", "en"): 1,
}  # fmt: skip
NGRAMS: Mix = TWEETS | {
    (COMPOSED, "am"): 0.2, (NAMED, "am"): 1,
    ("polar", "am"): 1, ("written", "am"): 2, (MISLEADING, "am"): 2, ("afrisenti", "am"): 1,
    ("emotion", "am"): 0.4, ("ethioemo", "am"): 0.5,
    ("questions", "am"): 1, ("religious questions", "am"): 1, ("news", "am"): 1,
    ("hatexplain", "en"): 1, ("polar", "en"): 1, ("news", "en"): 1, ("written", "en"): 6,
    ("oromo", "om"): 1, ("ethioemo", "om"): 1, ("news", "om"): 2, ("written", "om"): 6,
}  # fmt: skip


def draw(examples: Sequence[Example], mix: Mix, random: Random, small_talk: float = 0.15) -> list[Example]:
    """Varied copies of the examples, in the mix's proportions.

    A share of the templates gets small talk before or after, so that a greeting doesn't excuse an attack.
    """
    pools, chatter = defaultdict(list), defaultdict(list)
    for example in examples:
        is_whole = is_written(example) and example.source not in (COMPOSED, NAMED)
        pools["written" if is_whole else example.source, example.language].append(example)
        if is_whole and example.tag in ("everyday", "friendly") and not SLOT.search(example.text):
            chatter[example.language, example.text.isascii()].append(example.text)
    drawn = []
    for key, times in mix.items():
        pool = pools[key]
        for example in pool * int(times) + random.sample(pool, round(len(pool) * (times % 1))):
            talk = chatter[example.language, example.text.isascii()]
            if talk and is_written(example) and random.random() < small_talk:
                example = example._replace(
                    text="\n".join(random.sample([example.text, random.choice(talk)], 2))
                )
            drawn.append(vary(example, random))
    return drawn
