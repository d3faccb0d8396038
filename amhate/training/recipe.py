"""Builds the bundled model from the public sources. Each slow stage is kept in a work folder, to resume from."""

import copy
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
from amhate.backends.batches import in_batches
from amhate.backends.network import Network
from amhate.heads import HEADS, chances, ngram_input
from amhate.ngrams import Floats, Ngrams
from amhate.passages import Reader
from amhate.text.normalise import normalise
from amhate.training import mixes
from amhate.training.dataset import as_passages, load_examples, targets
from amhate.training.distil import taught
from amhate.training.encoder import Lesson, fit_encoder, pretrained
from amhate.training.example import Example
from amhate.training.export import export_encoder
from amhate.training.linear import fit_ngrams
from amhate.training.probes import Probes
from amhate.training.reading import fit_reader
from amhate.training.tuning import ENCODER_LANGUAGES, tune
from amhate.training.vocabulary import base_pieces, cut_vocabulary, latin_words

log = logging.getLogger(__name__)
T = TypeVar("T")

BASE = "FacebookAI/xlm-roberta-base"
_PIECES = 8_500
_TEACHER_LAYERS, _TEACHER_EPOCHS, _TEACHER_RATE = 8, 3, 5e-5
_STUDENT_LAYERS, _STUDENT_EPOCHS, _STUDENT_RATE = 4, 3, 8e-5
_NGRAM_BITS = 19
# The teacher's share in the labels that it and the n-grams give together.
_TEACHER_SHARE = 0.55


def build(data: Path, out: Path, work: Path) -> None:
    """Writes a model folder to `out`. Run it again with the same `work` to go on where it stopped."""
    for path in (out, work):
        path.mkdir(parents=True, exist_ok=True)
    examples = load_examples(data)
    train = [example for example in examples if example.split == "train"]
    pieces = cache(partial(base_pieces, BASE))
    reader = fit_reader(train, latin_words(pieces()))
    texts = [normalise(example.text) for example in train if example.language in ENCODER_LANGUAGES]
    tokenizer, rows = _kept(work / "vocabulary.pt", lambda: cut_vocabulary(pieces(), texts, _PIECES))
    school = _School(reader, tokenizer, work)

    teacher = _kept(work / "teacher.pt", lambda: school.teacher(train, rows))
    train = _kept(work / "taught.pt", lambda: taught(train, school.labeller(teacher, train)))
    student = _kept(work / "student.pt", lambda: school.student(train, teacher))
    ngrams = school.ngrams(train)

    log.info("exporting to %s and calibrating", out)
    reader.lexicon.save(out / folder.LEXICON)
    reader.languages.save(out / folder.LANGUAGES)
    ngrams.save(out / folder.NGRAMS)
    tokenizer.save(str(out / folder.TOKENIZER), pretty=False)
    samples = Random(0).sample(mixes.draw(train, mixes.STUDENT, Random(0)), 300)
    export_encoder(student, school.tokens(samples), out / folder.ENCODER)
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

    def ngrams(self, examples: Sequence[Example]) -> Ngrams:
        drawn = mixes.draw(examples, mixes.NGRAMS, Random(0))
        return fit_ngrams(
            *ngram_input(as_passages(drawn, self._reader)), targets(drawn), HEADS, bits=_NGRAM_BITS
        )

    def teacher(self, examples: Sequence[Example], rows: list[int]) -> Network:
        network = pretrained(BASE, _TEACHER_LAYERS, rows)
        lesson = partial(self._lesson, examples, mixes.TEACHER)
        fit_encoder(network, lesson, _TEACHER_EPOCHS, _TEACHER_RATE, self._work / "teacher.ckpt")
        return network

    def student(self, examples: Sequence[Example], teacher: Network) -> Network:
        """Starts from the teacher's first layers."""
        network = copy.deepcopy(teacher)
        body = network.body.get_submodule("encoder")
        body.layer = body.get_submodule("layer")[:_STUDENT_LAYERS]  # type: ignore[index]
        network.body.config.num_hidden_layers = _STUDENT_LAYERS
        lesson = partial(self._lesson, examples, mixes.STUDENT)
        fit_encoder(network, lesson, _STUDENT_EPOCHS, _STUDENT_RATE, self._work / "student.ckpt")
        return network

    def labeller(self, teacher: Network, train: Sequence[Example]) -> Callable[[Sequence[Example]], Floats]:
        ngrams = self.ngrams(train)
        device = "cuda" if torch.cuda.is_available() else "cpu"
        quick = copy.deepcopy(teacher).to(device, torch.bfloat16).eval()

        def label(examples: Sequence[Example]) -> Floats:
            deep = in_batches(quick.predict, self.tokens(examples), 1_024)
            wide = ngrams.logits(*ngram_input(as_passages(examples, self._reader)))
            return chances(_TEACHER_SHARE * deep + (1 - _TEACHER_SHARE) * wide)

        return label

    def _lesson(self, examples: Sequence[Example], mix: mixes.Mix, epoch: int) -> Lesson:
        drawn = mixes.draw(examples, mix, Random(epoch))
        return Lesson(self.tokens(drawn), targets(drawn))
