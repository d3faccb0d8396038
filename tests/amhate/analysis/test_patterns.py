import random

import pytest

from amhate.analysis import patterns
from amhate.analysis.patterns import emerging
from amhate.text.phrases import PhraseList

LETTERS = "ረሰሸቀተቸደገፈጠ"
WORDS = [a + b + c for a in LETTERS for b in LETTERS for c in "ርቅድ"]


def chatter(seed, number):
    dice = random.Random(seed)
    weights = [1 / rank for rank in range(1, len(WORDS) + 1)]
    return [" ".join(dice.choices(WORDS, weights, k=dice.randint(3, 14))) for _ in range(number)]


def planted(*phrases, number=100):
    """Random texts, the first of which each hold one of the phrases."""
    texts, dice = chatter(1, number), random.Random(2)
    for at, phrase in enumerate(phrases):
        words = texts[at].split()
        words.insert(dice.randint(0, len(words)), phrase)
        texts[at] = " ".join(words)
    return texts


def found(texts, **options):
    return [each.text for each in emerging(texts, chatter(0, 300), **options)]


@pytest.mark.parametrize(
    ("uses", "pattern"),
    [
        (["ሰማያዊ ጫማ ለባሽ"], "ሰማያዊ ጫማ ለባሽ"),
        (["ሐምራዊ ፀሐይ"], "ሐምራዊ ፀሐይ"),
        (["ከበሮ", "የከበሮ", "ከበሮዎች", "ከበሮውን", "kebero"], "~ከበሮ"),
        (["ከበሮ መቺ", "ከበሮ አንድ መቺ", "ከበሮ ሁለት ሶስት መቺ"], "ከበሮ … መቺ"),
        (["እናንተ ሙስሊሞች ውጡ!", "እነሱ ጉራጌ ውጡ?", "አንተ የአፋር ውጡ።"], "<pronoun> <group> ውጡ <punctuation>"),
        (["Je déteste l'été"], "je déteste l'été"),
        (["파란 신발"], "파란 신발"),
        (["नीले जूते"], "नीले जूते"),
    ],
)
def test_names_what_was_planted_and_nothing_else(uses, pattern):
    texts = planted(*(uses * 15)[:15])
    assert found(texts) == [pattern]
    assert all(PhraseList([pattern]).find(text) for text in texts[:15])


def test_counts_and_orders_by_strength():
    first, second = emerging(planted(*["ቀይ ቆብ"] * 10, *["ከበሮ"] * 25), [*chatter(0, 299), "ከበሮ"])
    assert (first.text, first.count, first.background, first.growth) == ("ከበሮ", 25, 1, 75)
    assert (second.text, second.count, second.background, second.senders) == ("ቀይ ቆብ", 10, 0, 10)


def test_stray_uses_of_a_word_do_not_hide_its_phrase():
    assert found(planted(*["ቀይ ቆብ"] * 12, "ቆብ", "ቆብ")) == ["ቀይ ቆብ"]


def test_a_common_word_that_often_follows_does_not_narrow_the_phrase():
    assert found(planted(*[f"ቀይ ቆብ {WORDS[0]}"] * 15, *["ቀይ ቆብ ያለ"] * 5)) == ["ቀይ ቆብ"]


@pytest.mark.parametrize(("senders", "expected"), [(1, []), (2, []), (5, ["ቀይ ቆብ"])])
def test_needs_several_senders(senders, expected):
    assert found(planted(*["ቀይ ቆብ"] * 30), senders=[at % senders for at in range(100)]) == expected


def test_one_loud_sender_and_two_bystanders_are_no_trend():
    assert found(planted(*["ቆብ"] * 30), senders=["loud"] * 28 + list(range(72))) == []


def test_leaves_out_what_is_as_common_in_ordinary_text():
    assert found(planted(*["ቀይ ቆብ"] * 15), ordinary=["ቀይ ቆብ ገዛሁ", "ሰላም"]) == []


def test_chance_alone_rarely_yields_a_pattern():
    claims = sum(any(emerging(chatter(seed, 60), chatter(-seed - 1000, 180))) for seed in range(100))
    assert claims <= 100 * patterns.CHANCE


def test_a_long_text_pasted_many_times_is_one_pattern():
    pasted = " ".join(f"{word}ም{word}" for word in WORDS)
    (only,) = found([pasted] * 30 + chatter(1, 70))
    assert only in pasted


def test_large_sets_are_sampled(monkeypatch):
    monkeypatch.setattr(patterns, "MAX_WORDS", 800)
    (only,) = emerging(planted(*["ቀይ ቆብ"] * 200, number=400), chatter(0, 400))
    assert only.text == "ቀይ ቆብ"
    assert max(only.sizes) < 150


@pytest.mark.parametrize(
    ("texts", "background"), [([], ["a"]), (["a"], []), (["😀"] * 9, [""] * 9), (["a"], ["b"])]
)
def test_empty_and_tiny_sets(texts, background):
    assert list(emerging(texts, background)) == []
