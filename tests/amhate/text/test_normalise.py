import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amhate.text.groups import group_of
from amhate.text.neutral import neutral, skeleton
from amhate.text.normalise import normalise


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("ሐገር ሠላም ዐለም ፀሐይ", "ሀገር ሰላም አለም ጸሀይ"),
        ("ሰላም፡ነው።ደህና፣ናችሁ፧", "ሰላም ነው.ደህና,ናችሁ?"),
        ("ሰ\u200bላ\u2060ም\u00ad \ufeffነ\u3164ው", "ሰላም ነው"),
        ("ሰ**ላ**ም ~~ነ~~||ው||", "ሰላም ነው"),
        ("ሰላም https://example.org/a?b=1 @abebe <@123> t.me/x ነው", "ሰላም ነው"),
        ("ሰላም😂😂ነው 👍🏾", "ሰላም ነው"),
        ("𝐒𝐄𝐋𝐀𝐌 ｎｅｗ sеlаm café", "selam new selam cafe"),
        ("በጣምምምምም goooood", "በጣምም good"),
        ("waa'ee waa’ee", "waaee waaee"),
        ("안녕 नमस्ते", "안녕 नमस्ते"),
    ],
)
def test_texts_that_read_the_same_are_spelt_the_same(typed, plain):
    assert normalise(typed) == plain


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.text(st.characters()) | st.text("ሀሐአዐ፡።@w.ht:/_*<>1# \u200b\n😂é"))
def test_normalising_takes_any_unicode_and_is_idempotent(text):
    once = normalise(text)
    assert normalise(once) == once


@pytest.mark.parametrize(
    ("fidel", "latin"),
    [("ሕዝብ", "hizb"), ("ሕዝብ", "hezb"), ("ወንድማማቾች", "wendimamachoch"), ("ነኝ", "negn"), ("ቆሻሻ", "qoshasha")],
)
def test_both_scripts_have_one_skeleton(fidel, latin):
    assert skeleton(neutral(normalise(fidel))) == skeleton(neutral(latin))


@pytest.mark.parametrize(
    ("word", "kind"),
    [("የኦሮሞን", "ethnic"), ("ሙስሊሞችም", "religious"), ("ለህወሀት", "political"), ("አማራጭ", None), ("ሰላም", None)],
)
def test_group_names_are_known_with_their_affixes(word, kind):
    assert group_of(word) == kind
