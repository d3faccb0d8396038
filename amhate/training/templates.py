"""The model-written contrast sets. Groups are placeholders, so that a name alone predicts nothing."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

from amhate.text.fidel import LETTERS
from amhate.text.groups import BELIEVERS, FAITHS, PARTIES, PEOPLES, Group
from amhate.training.example import (
    NORMAL,
    NOT_POSITIVE,
    OFFENSIVE,
    POSITIVE,
    Example,
    split_by_hash,
    votes,
)
from amhate.training.noise import romanise
from amhate.verdict import CATEGORIES

FOLDER = Path(__file__).with_name("written")
SLOT = re.compile(r"\{([ERFPG])(2?)(s?)\}")
FILLERS = {"E": PEOPLES, "R": BELIEVERS, "F": FAITHS, "P": PARTIES, "G": PEOPLES + BELIEVERS}
_ABROAD = tuple(
    Group("", "", name) for name in ("Black", "White", "African", "Asian", "Indian", "Mexican", "Ethiopian")
)
# Short of certain, or the model would be as sure of any short sentence that names a group and that it misreads.
_ATTACK = (0.95, 0.01, 0.04)
_FIDEL = re.compile(f"[{LETTERS}]")
_LANGUAGES = {"english": "en", "oromo": "om"}


def written_examples() -> Iterator[Example]:
    """Unfilled rows. A file named test_* is only tested on; of the others, whole templates go to dev."""
    for path in sorted(FOLDER.glob("*.tsv")):
        name = path.stem.removeprefix("test_")
        language = _LANGUAGES.get(name.split("_")[0], "am")
        for line in path.read_text("utf-8").splitlines()[1:]:
            tag, text = line.split("\t")
            split = split_by_hash(text, 12, 0) if name == path.stem else "test"
            yield labelled(Example(text, f"written {name}", split, language=language, tag=tag))


def labelled(example: Example) -> Example:
    """A written row with the targets that its tag stands for."""
    if example.tag in CATEGORIES:
        return example._replace(kind=_ATTACK, category=votes(example.tag))
    if example.tag == "insult":
        return example._replace(kind=OFFENSIVE)
    mood = POSITIVE if example.tag in ("praise", "friendly") else NOT_POSITIVE
    return example._replace(kind=NORMAL, mood=mood)


def fill(example: Example, random: Random, subject: Group | None = None) -> Example:
    """Puts groups in a row's placeholders: `subject` where it fits, and otherwise at random."""
    chosen: dict[tuple[str, str], Group] = {}

    def name(slot: re.Match[str]) -> str:
        letter, second, plural = slot.groups()
        if (letter, second) not in chosen:
            taken = {group.english for group in chosen.values()}
            pool = FILLERS[letter] + (_ABROAD if letter == "E" and example.language == "en" else ())
            fits = subject is not None and subject in pool and not second
            free = [group for group in pool if group.english not in taken]
            chosen[letter, second] = subject if subject and fits else random.choice(free)
        group = chosen[letter, second]
        if example.language != "am":
            return group.english + plural
        spelt = group.many if plural else group.one
        return spelt if _FIDEL.search(example.text) else romanise(spelt, random)

    return example._replace(text=SLOT.sub(name, example.text))
