"""The texts that the benchmarks send, from the public data."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from amhate.training.corpora import public_examples

DATA = Path(__file__).parents[2] / "shared/data"
HATE_SHARE = 0.05


class Traffic:
    def __init__(self, data: Path = DATA) -> None:
        examples = public_examples(data)
        tweets = [each for each in examples if each.source in ("ranlp", "trac") and each.split == "test"]
        self.tweets = [each.text for each in tweets]
        """The RANLP and TRAC test splits."""
        self.hateful = [each.text for each in tweets if each.tag == "hate"]
        held_out = [each for each in examples if each.split != "train" and each.language == "am"]
        chat = [each.text for each in held_out if each.source == "questions"]
        news = [each.text for each in held_out if each.source == "news"]
        self.everyday = chat + Random(0).sample(news, min(len(chat), len(news)))
        """Chat questions and news sentences, in equal parts."""

    def group(self) -> Iterator[str]:
        """Endless group traffic: 95% everyday text and 5% hateful tweets, none of it trained on.

        Each ends in two random everyday words, so that no cache has seen it.
        """
        random = Random(0)
        words = sorted({word for text in self.everyday for word in text.split() if word.isalpha()})
        while True:
            text = random.choice(self.hateful if random.random() < HATE_SHARE else self.everyday)
            yield " ".join([text[:4000], *random.sample(words, 2)])
