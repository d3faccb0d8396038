import pytest

from amhate.text.stems import sound, stems


@pytest.mark.parametrize(
    ("word", "stem"),
    [("ከበሮ", "ከበሮ"), ("የከበሮዎቹንም", "ከበሮ"), ("ቤቶቻችን", "ቤት"), ("ላማራ", "አማራ"), ("lebetochachin", "bet")],
)
def test_the_true_stem_is_among_the_candidates(word, stem):
    assert stem in stems(word)


@pytest.mark.parametrize("word", ["በግ", "ከ", "ሰው", "bed", "한국어", "42"])
def test_short_and_foreign_words_stay_whole(word):
    assert stems(word) == {word}


@pytest.mark.parametrize(("fidel", "latin"), [("ፍቅር", "fiqir"), ("እባብ", "ibab"), ("ነፍጠኛ", "neftegna")])
def test_both_scripts_sound_alike(fidel, latin):
    assert sound(fidel) == sound(latin)
