"""Cuts a multilingual vocabulary down to the pieces that our text needs."""

import json
import math
from collections import Counter
from collections.abc import Sequence, Set
from string import ascii_lowercase

from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import AutoTokenizer

from amhate.text.fidel import is_fidel
from amhate.text.normalise import normalise

Pieces = list[tuple[str, float]]
_SPECIAL = 4
_WORD_START = "▁"


def base_pieces(base: str) -> Pieces:
    """A SentencePiece unigram model's pieces with their log probabilities. XLM-R's start <s> <pad> </s> <unk>."""
    stored = json.loads(AutoTokenizer.from_pretrained(base).backend_tokenizer.to_str())
    return [(piece, score) for piece, score in stored["model"]["vocab"]]


def latin_words(pieces: Pieces) -> dict[str, float]:
    """The whole words in Latin letters among the pieces, with their frequencies."""
    words = (
        (normalise(piece[1:]), score) for piece, score in reversed(pieces) if piece.startswith(_WORD_START)
    )
    return {
        word: math.exp(score) for word, score in words if word.isascii() and word.isalpha() and len(word) > 1
    }


def cut_vocabulary(
    pieces: Pieces, texts: Sequence[str], size: int, alphabet: Set[str] = frozenset(ascii_lowercase)
) -> tuple[Tokenizer, list[int]]:
    """A tokenizer of every Fidel piece and the commonest in `alphabet`, and each one's row in the base model."""
    rows: dict[str, int] = {}
    for row, (piece, _) in enumerate(pieces[_SPECIAL:], _SPECIAL):
        letters = piece.removeprefix(_WORD_START)
        # Pieces come commonest first, so a merged homophone keeps its usual spelling's embedding.
        if is_fidel(letters) and letters.isalpha():
            rows.setdefault(piece.replace(letters, normalise(letters)), row)
        elif alphabet >= set(letters):
            rows[piece] = row
    encoded = _tokenizer(pieces, rows).encode_batch(list(texts), add_special_tokens=False)
    used = Counter(token for encoding in encoded for token in encoding.tokens)

    def need(piece: str) -> tuple[bool, int]:
        letters = piece.removeprefix(_WORD_START)
        return is_fidel(letters) or len(letters) < 2, used[piece]

    rows = {piece: rows[piece] for piece in sorted(rows, key=need, reverse=True)[: size - _SPECIAL]}
    return _tokenizer(pieces, rows), [*range(_SPECIAL), *rows.values()]


def _tokenizer(pieces: Pieces, rows: dict[str, int]) -> Tokenizer:
    vocabulary = pieces[:_SPECIAL] + [(piece, pieces[row][1]) for piece, row in rows.items()]
    tokenizer = Tokenizer(models.Unigram(vocabulary, unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    tokenizer.enable_truncation(96)
    return tokenizer
