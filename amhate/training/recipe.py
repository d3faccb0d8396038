"""Builds the bundled model from the public sources. Each slow stage is kept in a work folder, to resume from."""

import logging
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from random import Random
from typing import TypeVar

import torch
from tokenizers import Tokenizer

from amhate import folder
from amhate.backends import load_encoder
from amhate.backends.network import Network
from amhate.heads import HEADS, chances, ngram_input
from amhate.ngrams import Ngrams
from amhate.passages import Reader
from amhate.text.normalise import normalise
from amhate.training import mixes
from amhate.training.dataset import as_passages, load_examples, targets
from amhate.training.encoder import Lesson, fit_encoder, pretrained
from amhate.training.example import Example
from amhate.training.export import export_encoder
from amhate.training.grammar import COMPOSED, named_examples
from amhate.training.linear import fit_ngrams
from amhate.training.probes import Probes
from amhate.training.prune import narrow
from amhate.training.reading import fit_reader
from amhate.training.tuning import ENCODER_LANGUAGES, tune
from amhate.training.vocabulary import base_pieces, cut_vocabulary, latin_words

log = logging.getLogger(__name__)
T = TypeVar("T")

BASE = "FacebookAI/xlm-roberta-base"
_PIECES = 8_500
_LAYERS, _WIDTH = 4, 768
# Each stage's mix, epochs and learning rate.
_STAGES = {"wide": (mixes.WIDE, 2, 1e-4), "narrow": (mixes.NARROW, 2, 8e-5), "final": (mixes.FINAL, 1, 6e-5)}
_PRUNING_ROWS, _EXPORT_ROWS = 1_500, 300
_NGRAM_BITS = 19
_EVERYDAY = ("questions", "religious questions", "news")
_MISLEADING_ROWS, _NAMED_ROWS = 3_000, 14_000


def build(data: Path, out: Path, work: Path) -> None:
    """Writes a model folder to `out`. Run it again with the same `work` to go on where it stopped."""
    for path in (out, work):
        path.mkdir(parents=True, exist_ok=True)
    examples = load_examples(data)
    train = [example for example in examples if example.split == "train"]
    pieces = cache(partial(base_pieces, BASE))
    # All the composed rows would drown the real words' frequencies.
    natural = [row for at, row in enumerate(train) if row.source != COMPOSED or at % 12 == 0]
    reader = fit_reader(natural, latin_words(pieces()))
    texts = [normalise(example.text) for example in natural if example.language in ENCODER_LANGUAGES]
    tokenizer, rows = _kept(work / "vocabulary.pt", lambda: cut_vocabulary(pieces(), texts, _PIECES))
    school = _School(reader, tokenizer, work)

    harmless = [
        normalise(row.text)
        for row in natural
        if row.language == "am"
        and (row.source in _EVERYDAY or row.tag in ("everyday", "friendly", "positive"))
        and "{" not in row.text
    ]
    train = [*school.set_apart_misleading(train), *named_examples(harmless, _NAMED_ROWS, Random(0))]
    network = _kept(work / "wide.pt", lambda: school.fitted(pretrained(BASE, _LAYERS, rows), train, "wide"))
    network = _kept(work / "pruned.pt", partial(school.pruned, network, train))
    for stage in ("narrow", "final"):
        network = _kept(work / f"{stage}.pt", partial(school.fitted, network, train, stage))
    ngrams = school.ngrams(train, mixes.NGRAMS)

    log.info("exporting to %s and calibrating", out)
    reader.lexicon.save(out / folder.LEXICON)
    reader.languages.save(out / folder.LANGUAGES)
    ngrams.save(out / folder.NGRAMS)
    tokenizer.save(str(out / folder.TOKENIZER), pretty=False)
    export_encoder(network, school.samples(train, _EXPORT_ROWS), out / folder.ENCODER)
    folder.write_manifest(out, *tune(reader, ngrams, load_encoder(out, "cpu"), Probes(examples, "dev")))


def _kept(path: Path, make: Callable[[], T]) -> T:
    if not path.exists():
        log.info("making %s", path)
        unfinished = path.with_suffix(".partial")
        torch.save(make(), unfinished)
        unfinished.replace(path)
    kept: T = torch.load(path, "cpu", weights_only=False)
    return kept


class _School:
    """The steps that turn examples into models."""

    def __init__(self, reader: Reader, tokenizer: Tokenizer, work: Path) -> None:
        self._reader, self._tokenizer, self._work = reader, tokenizer, work

    def tokens(self, examples: Sequence[Example]) -> list[list[int]]:
        return [self._tokenizer.encode(passage.text).ids for passage in as_passages(examples, self._reader)]

    def ngrams(self, examples: Sequence[Example], mix: mixes.Mix) -> Ngrams:
        drawn = mixes.draw(examples, mix, Random(0))
        return fit_ngrams(
            *ngram_input(as_passages(drawn, self._reader)), targets(drawn), HEADS, bits=_NGRAM_BITS
        )

    def set_apart_misleading(self, examples: Sequence[Example]) -> list[Example]:
        """Marks the everyday rows that a model of the tweets alone likes least, to be drawn more often."""
        asked = [row for row in examples if row.language == "am" and row.source in _EVERYDAY]
        logits = self.ngrams(examples, mixes.TWEETS).logits(*ngram_input(as_passages(asked, self._reader)))
        worst = {asked[at] for at in chances(logits)[:, 0].argsort()[-_MISLEADING_ROWS:]}
        return [row._replace(source=mixes.MISLEADING) if row in worst else row for row in examples]

    def samples(self, examples: Sequence[Example], count: int) -> list[list[int]]:
        return self.tokens(Random(0).sample(mixes.draw(examples, mixes.NARROW, Random(0)), count))

    def pruned(self, network: Network, examples: Sequence[Example]) -> Network:
        narrow(network, self.samples(examples, _PRUNING_ROWS), _WIDTH)
        return network

    def fitted(self, network: Network, examples: Sequence[Example], stage: str) -> Network:
        mix, epochs, rate = _STAGES[stage]

        def lesson(epoch: int) -> Lesson:
            drawn = mixes.draw(examples, mix, Random(f"{stage} {epoch}"))
            return Lesson(self.tokens(drawn), targets(drawn))

        fit_encoder(network, lesson, epochs, rate, self._work / f"{stage}.ckpt")
        return network
