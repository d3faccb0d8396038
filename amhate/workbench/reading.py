"""How a trained model reads its texts, and which languages it judges."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from amhate import folder
from amhate.ngrams import Ngrams
from amhate.passages import LANGUAGES, Passage, Reader
from amhate.text.lexicon import Lexicon
from amhate.verdict import JUDGED_LANGUAGES, UNKNOWN_LANGUAGE

# Shares of the training texts: for one language to be judged, and for the judged ones together.
_OWN_SHARE, _JUDGED_SHARE = 0.1, 0.85
_SAMPLE = 2_000


@dataclass(frozen=True)
class Reading:
    reader: Reader
    languages: list[str]
    """Commonest first."""

    @classmethod
    def load(cls, model: Path, languages: Sequence[str]) -> Self:
        reader = Reader(Lexicon.load(model / folder.LEXICON), Ngrams.load(model / folder.LANGUAGES))
        return cls(reader, list(languages))

    @classmethod
    def suited_to(cls, texts: Sequence[str]) -> Self:
        """The product's reader if the texts are in its languages, so that Latin typing and disguises are undone."""
        reader = cls.load(folder.BUNDLED, ()).reader
        sample = texts[:: 1 + len(texts) // _SAMPLE]
        counts = Counter(passage.language for passage in reader.passages(sample, whole=True))
        languages = [
            language
            for language, count in counts.most_common()
            if language in JUDGED_LANGUAGES and count >= _OWN_SHARE * len(sample)
        ]
        if sum(counts[language] for language in languages) >= _JUDGED_SHARE * len(sample):
            return cls(reader, languages)
        return cls.any_language()

    @classmethod
    def any_language(cls) -> Self:
        """A reader that knows no words and names no language, for a model that judges every text."""
        bias = np.array([[language == UNKNOWN_LANGUAGE for language in LANGUAGES]], np.float32)
        blank = Ngrams(np.zeros((16, bias.size), np.int8), np.ones_like(bias[0]), np.ones(16, np.uint8), bias)
        return cls(Reader(Lexicon({}, {}), blank), [UNKNOWN_LANGUAGE])

    def save(self, model: Path) -> None:
        self.reader.lexicon.save(model / folder.LEXICON)
        self.reader.languages.save(model / folder.LANGUAGES)

    def passages(self, texts: Sequence[str]) -> list[Passage]:
        """One for each text. The odd text in another language counts as being in the commonest."""
        return [
            passage if passage.language in self.languages else passage._replace(language=self.languages[0])
            for passage in self.reader.passages(texts, whole=True)
        ]
