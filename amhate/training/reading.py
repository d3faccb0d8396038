"""Learns what the reader needs: the lexicon, and how to tell languages apart."""

from collections import Counter
from collections.abc import Sequence
from random import Random

import numpy as np

from amhate.passages import LANGUAGES, Reader, by_script, language_views
from amhate.text.fidel import is_fidel
from amhate.text.lexicon import Lexicon
from amhate.text.words import split_words
from amhate.training.dataset import is_written, vary
from amhate.training.example import Example
from amhate.training.linear import fit_ngrams
from amhate.training.noise import romanise
from amhate.training.templates import fill
from amhate.verdict import JUDGED_LANGUAGES, UNKNOWN_LANGUAGE

# Rows per language and script. The counts are also the priors: in doubt, a text is Amharic.
_ROWS = {
    ("am", True): 30_000, ("am", False): 24_000, ("en", False): 14_000, ("om", False): 10_000,
    ("ti", True): 9_000, ("ti", False): 2_000, ("so", False): 5_000, (UNKNOWN_LANGUAGE, False): 6_000,
}  # fmt: skip


def fit_reader(examples: Sequence[Example], foreign_words: dict[str, float]) -> Reader:
    """`foreign_words`, with their frequencies, stand in for the languages that no source has."""
    random = Random(0)
    examples = [fill(example, random) if is_written(example) else example for example in examples]
    counts = {language: Counter[str]() for language in LANGUAGES}
    for example in examples:
        fidel, other = by_script(split_words(example.text, {}).words)
        counts[example.language].update(fidel if example.language in ("am", "ti") else other)
    english = Counter({word: count for word, count in counts["en"].items() if word.isascii() and count > 2})
    lexicon = Lexicon.count(counts["am"], english)

    seen = {word for found in counts.values() for word, _ in found.most_common(5_000)}
    strangers = {word: share for word, share in foreign_words.items() if word not in seen}
    pool = random.choices(list(strangers), list(strangers.values()), k=80_000)
    examples += [
        Example(" ".join(pool[at : at + 12]), "", "train", language=UNKNOWN_LANGUAGE)
        for at in range(0, len(pool), 12)
    ]
    texts, names = _language_rows(examples, lexicon, random)
    targets = np.eye(len(LANGUAGES), dtype=np.float32)[[LANGUAGES.index(name) for name in names]]
    languages = fit_ngrams(language_views(texts), [0] * len(texts), targets, [slice(None)], bits=17, rate=1.0)
    return Reader(lexicon, languages)


def _language_rows(
    examples: Sequence[Example], lexicon: Lexicon, random: Random
) -> tuple[list[str], list[str]]:
    rows: dict[tuple[str, bool], list[list[str]]] = {}
    for (language, fidel), count in _ROWS.items():
        # Written rows are the only ones in chat register, and the only Latin ones not made by rule.
        own = [e for e in examples if e.language == language for _ in range(5 if is_written(e) else 1)]
        rows[language, fidel] = []
        for example in random.choices(own, k=count):
            text = vary(example, random).text if fidel else example.text
            words = split_words(text if fidel else romanise(text, random), lexicon.costs).words
            words = [word for word in words if is_fidel(word) == fidel]
            size = random.choice(
                (1, 2, 3, 5, 8, 30, 30) if language in JUDGED_LANGUAGES else (3, 5, 8, 30, 30)
            )
            start = random.randrange(max(1, len(words) - size))
            rows[language, fidel] += [words[start : start + size]] if words else []
    texts, names = [], []
    for (language, fidel), own_rows in rows.items():
        others = [key for key in rows if key[1] == fidel and key[0] not in ("am", language)]
        for words in own_rows:
            # A few foreign words must not switch the check off.
            if language in JUDGED_LANGUAGES and len(words) > 3 and random.random() < 0.25:
                foreign = random.choice(rows[random.choice(others)])[
                    : random.randint(1, min(6, len(words) * 2 // 3))
                ]
                words = words + foreign if random.random() < 0.5 else foreign + words
            texts.append(" ".join(words))
            names.append(language)
    return texts, names
