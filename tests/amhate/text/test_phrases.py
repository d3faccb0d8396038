import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amhate.errors import AmhateError
from amhate.text.phrases import PhraseList, key


@pytest.mark.parametrize(
    ("entry", "text"),
    [
        ("ውሻ", "ይሄ ውሻ ነው"),
        ("ውሻ", "የውሻ ልጅ"),
        ("ውሻ", "እንደውሾቹም"),
        ("ውሻ", "ውሻዎችን አየሁ"),
        ("ውሻ", "ለውሻችሁ"),
        ("ውሻ", "አንተ፡ውሻ፡ነህ"),
        ("ውሻ", "«ውሻ»።"),
        ("ውሻ", "ና፣ውሻ!"),
        ("ውሻ", "ው\u200bሻ"),
        ("ውሻ", "**ው**ሻ"),
        ("ውሻ", "ው.ሻ ነህ"),
        ("ውሻ", "አንተ ው ሻ ነህ"),
        ("ውሻ", "ው🐕ሻ"),
        ("ውሻ", "ውሻ🐕ነህ"),
        ("ውሻ", "ዉሻ"),
        ("ውሻ", "ante WUSHA"),
        ("ውሻ", "yewishochu"),
        ("wusha", "የውሾች"),
        ("ጅብ", "jibu meta"),
        ("ጅብ", "ጅቧ"),
        ("በግ", "begoch"),
        ("ሰው", "yesew"),
        ("ቀን", "qen"),
        ("አህያ", "ዐሕያ"),
        ("አህያ", "ያህያ ዘር"),
        ("አህያ", "yeahiya"),
        ("ትግሬ", "tigren"),
        ("leba", "Liebboch"),
        ("rat", "RATS!"),
        ("1488", "it is 1488."),
        ("cafard", "ces cafards"),
        ("바퀴벌레", "이 바퀴벌레!"),
        ("ጥቁር ዶሮ", "የጥቁር፡ዶሮዎች"),
        ("ጥቁር ዶሮ", "tikur doro"),
        ("ቤተ ክርስቲያን", "በቤተክርስቲያኑ"),
        ("ጥቁር … ዶሮ", "ጥቁር ዶሮ"),
        ("ጥቁር...ዶሮ", "ጥቁር እና በጣም ትልቅ ዶሮ"),
        ("~ጥቁር <punctuation> ~ዶሮ", "ጥቁር፣ ዶሮ"),
        ("<pronoun> <group> … ውጡ", "እናንተ ኦሮሞዎች ቶሎ ውጡ"),
        ("<number> ዶሮ", "፲ ዶሮ"),
        ("አንድ … ሁለት ሶስት", "አንድ ሁለት ሁለት ሶስት"),
    ],
)
def test_matches(entry, text):
    assert PhraseList([entry, "ሌላቃል"]).find(text) == [entry]


@pytest.mark.parametrize(
    ("entry", "text"),
    [
        ("ውሻ", "ውሸት ነው"),
        ("በሬ", "ገበሬ"),
        ("በር", "በሬ"),
        ("ላም", "ሰላም"),
        ("ጅብ", "ጅቡቲ"),
        ("አማራ", "አማራጭ የለም"),
        ("ማር", "ማርያም"),
        ("ቁራ", "ኩራ"),
        ("ሌባ", "ልባ"),
        ("በግ", "big bag"),
        ("rat", "rate ratio grateful"),
        ("war", "warm warn"),
        ("ass", "as a class"),
        ("pig", "peg pigeon"),
        ("ጥቁር ዶሮ", "ጥቁር ትልቅ ዶሮ"),
        ("ጥቁር ዶሮ", "ዶሮ ጥቁር"),
        ("ጥቁር … ዶሮ", "ጥቁር አንድ ሁለት ሶስት አራት ዶሮ"),
        ("<group> ውጡ", "ልጆች ውጡ"),
        ("ውሻ", ""),
    ],
)
def test_leaves_other_words_alone(entry, text):
    assert PhraseList([entry]).find(text) == []


def test_names_each_entry_once_in_order():
    assert PhraseList(["ዶሮ", "ውሻ", "ላም"]).find("ውሻ ዶሮ ውሾች") == ["ውሻ", "ዶሮ"]


def test_without_cuts_only_the_listed_words():
    assert PhraseList(["ጥቁር … ዶሮ"]).without("የጥቁር ትልቅ ዶሮዎች ዋጋ፣ ጥቁር") == "ትልቅ ዋጋ, ጥቁር"


def test_key_is_shared_by_spellings_and_is_itself_an_entry():
    assert key(" … ~ሐበሻ...  <group> ዉሻ! …") == key("ሀበሻ … <group> ውሻ") == "ሀበሻ … <group> ውሻ"


@pytest.mark.parametrize("entry", ["", "።", "…", "<group> … <pronoun>", "🐕", "ሀ" * 201, "ቃል " * 13])
def test_refuses_an_entry_that_cannot_work(entry):
    with pytest.raises(AmhateError):
        key(entry)


def test_many_gaps_over_repeated_words_finish():
    assert PhraseList([" … ".join(["ዶሮ"] * 11 + ["ውሻ"])]).find("ዶሮ " * 1000) == []


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(max_size=12) | st.text(st.characters(min_codepoint=0x1200, max_codepoint=0x137F), max_size=12))
def test_any_entry_is_refused_or_finds_its_own_key(entry):
    try:
        canonical = key(entry)
    except AmhateError:
        return
    assert PhraseList([entry]).find(canonical) == [entry]
