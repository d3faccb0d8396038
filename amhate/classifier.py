"""Text in, verdict out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Self

import numpy as np

from amhate import folder
from amhate.backends import load_encoder
from amhate.cascade import Cascade
from amhate.errors import AmhateError
from amhate.heads import scores
from amhate.ngrams import Ngrams
from amhate.operating import OperatingPoints
from amhate.passages import Passage, Reader
from amhate.text.lexicon import Lexicon
from amhate.text.neutral import neutral, skeleton
from amhate.text.normalise import normalise
from amhate.verdict import LABELS, Verdict

_CHUNK_CHARACTERS = 200_000
_CACHED_TEXTS = 10_000
_WORDS_SHOWN = 5
# A word is shown if it weighs at least this share of the heaviest.
_NOTABLE = 0.25
_TYPED_WORD = re.compile(r"[^\s፡-፨,;:!?\"“”«»()]+")


class Classifier:
    """Judges Amharic, in Fidel or Latin letters, English and Afaan Oromo."""

    def __init__(
        self, reader: Reader, cascade: Cascade, points: OperatingPoints, *, cache: bool = True
    ) -> None:
        self.reader = reader
        self.cascade = cascade
        self.operating_points = points
        self._room = _CACHED_TEXTS if cache else 0
        # Keyed by digest, so that no one's text is kept.
        self._cache: dict[bytes, Verdict] = {}

    @classmethod
    def load(cls, model: Path | str | None = None, device: str = "auto", *, cache: bool = True) -> Self:
        """Opens a model folder, by default the bundled one. `device` is `auto`, `cpu` or `cuda`."""
        path = Path(model or folder.BUNDLED)
        manifest = folder.Manifest.load(path)
        if tuple(manifest.labels) != LABELS:
            raise AmhateError(
                f"The model in {path} has its own labels ({', '.join(manifest.labels)}), so only `amhate predict` "
                f"can use it. To moderate with it, train it on some of {', '.join(LABELS)}, "
                "with neutral or positive among them."
            )
        reader = Reader(Lexicon.load(path / folder.LEXICON), Ngrams.load(path / folder.LANGUAGES))
        ngrams = Ngrams.load(path / folder.NGRAMS) if folder.NGRAMS in manifest.files else None
        encoder = load_encoder(path, device) if folder.ENCODER in manifest.files else None
        return cls(
            reader, Cascade(ngrams, encoder, manifest.calibration), manifest.operating_points, cache=cache
        )

    def classify(self, texts: Iterable[str]) -> list[Verdict]:
        """One verdict per text, in order. A long text gets that of its most hateful stretch."""
        if isinstance(texts, str):
            raise TypeError("classify takes a list of texts, not one text")
        return [verdict for chunk in chunks(texts) for verdict in self._cached(chunk)]

    def explain(self, text: str) -> list[str]:
        """The words, as typed, whose removal lowers the n-gram stage's hate score most. Strongest first."""
        judged = [each for each in self.reader.passages([text]) if self._covers(each)]
        if not judged:
            return []
        passage = self.cascade.worst(judged)[0][0] if len(judged) > 1 else judged[0]
        words = passage.text.split()
        distinct = list(dict.fromkeys(words))
        variants = [" ".join(word for word in words if word != left_out) for left_out in ("", *distinct)]
        if self.cascade.ngrams is None and self.cascade.encoder:
            logits = self.cascade.encoder(variants)
        else:
            logits = self.cascade.first_logits([passage._replace(text=variant) for variant in variants])
        odds = logits[:, 0] - logits[:, 2]
        drops = odds[0] - odds[1:]
        typed = {skeleton(neutral(normalise(word))): word.strip(".") for word in _TYPED_WORD.findall(text)}
        heavy = (distinct[at] for at in (-drops).argsort() if drops[at] > _NOTABLE * max(drops.max(), 0))
        keys = dict.fromkeys(skeleton(neutral(word)) for word in heavy)
        return [typed[key] for key in keys if key and key in typed][:_WORDS_SHOWN]

    def _covers(self, passage: Passage) -> bool:
        """A model judges the languages that it was calibrated for."""
        return bool(passage.text) and passage.language in self.cascade.calibration.alone

    def _cached(self, texts: list[str]) -> list[Verdict]:
        keys = [blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest() for text in texts]
        known = {key: verdict for key in keys if (verdict := self._cache.get(key))}
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
            known |= zip(new, self._judge(list(new.values())), strict=True)
            if len(self._cache) + len(new) > self._room:
                self._cache = {}
            if len(known) <= self._room:
                self._cache |= known
        return [known[key] for key in keys]

    def _judge(self, texts: Sequence[str]) -> list[Verdict]:
        judged: list[Passage] = []
        foreign: dict[int, Counter[str]] = defaultdict(Counter)
        for passage in self.reader.passages(texts):
            if self._covers(passage):
                judged.append(passage)
            else:
                foreign[passage.owner][passage.language] += 1
        verdicts = {owner: Verdict.unjudged(found.most_common(1)[0][0]) for owner, found in foreign.items()}
        if judged:
            passages, logits = zip(*self.cascade.worst(judged).values(), strict=True)
            table = scores(np.array(logits)).astype(float)
            for passage, row in zip(passages, (table / table.sum(1, keepdims=True)).tolist(), strict=True):
                verdicts[passage.owner] = Verdict(dict(zip(LABELS, row, strict=True)), passage.language)
        return [verdicts[owner] for owner in range(len(texts))]


def chunks(texts: Iterable[str]) -> Iterator[list[str]]:
    """Runs of texts that are enough to batch well, and few enough to keep memory flat."""
    chunk: list[str] = []
    size = 0
    for text in texts:
        chunk.append(text)
        size += len(text) + 50
        if size > _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
