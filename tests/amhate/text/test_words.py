from collections import Counter

import pytest

from amhate.text.lexicon import Lexicon
from amhate.text.windows import WINDOW_WORDS, windows
from amhate.text.words import split_words

SENTENCE = "ሰላም ለሁላችሁ እንዴት ናችሁ ዛሬ"
LEXICON = Lexicon.count(
    Counter(SENTENCE.split() * 5 + ["ነው"] * 20 + ["ስላም"] * 2), Counter(["please", "new"] * 2 + ["a"] * 99)
)


@pytest.mark.parametrize(
    "typed",
    [
        SENTENCE,
        "ሰ.ላ.ም ለ.ሁ.ላ.ች.ሁ እ.ን.ዴ.ት ና.ች.ሁ ዛ.ሬ",
        "ሰላም.ለሁላችሁ.እንዴት.ናችሁ.ዛሬ",
        "ሰ ላ ም ለ ሁ ላ ች ሁ እ ን ዴ ት ና ች ሁ ዛ ሬ",
        "ሰላ ም ለሁላ ችሁ እንዴት ናችሁ ዛሬ",
        "ሰ😂ላም🔥ለሁላችሁ እን🙏ዴት ናችሁ💚ዛሬ",
        "ሰላም\u200bለሁላችሁ\u200bእንዴት\u200bናችሁ\u200bዛሬ",
    ],
)
def test_hidden_words_are_found(typed):
    assert split_words(typed, LEXICON.costs).words == SENTENCE.split()


def test_unknown_words_stay_apart():
    assert split_words("ቡናችን ተፈልቷል ኑሉን", LEXICON.costs).words == ["ቡናችን", "ተፈልቷል", "ኑሉን"]


@pytest.mark.parametrize(
    ("typed", "read"),
    [("selam", "ሰላም"), ("endet", "እንዴት"), ("new", "ነው"), ("nw", "ነው"), ("please", "please"), ("buna", "ቡና")],
)
def test_latin_spellings_are_read_as_fidel(typed, read):
    assert LEXICON.respell(typed) == read


def test_a_short_text_is_one_window():
    assert windows(split_words(f"{SENTENCE}። {SENTENCE}", {})) == [(0, 10)]


@pytest.mark.parametrize("gap", ["። ", " "])
def test_windows_cover_a_long_text_and_grow_with_its_length(gap):
    found = windows(split_words(gap.join([SENTENCE] * 200), {}))
    assert {word for start, end in found for word in range(start, end)} == set(range(1_000))
    assert max(end - start for start, end in found) <= WINDOW_WORDS
    assert len(found) < 1_000
