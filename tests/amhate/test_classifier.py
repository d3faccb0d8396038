"""The bundled model, as it is served. The texts are model-written."""

import json
import shutil
from random import Random

import pytest

from amhate import AmhateError, Classifier, folder
from amhate.training.noise import DISGUISES

ATTACK = "ሙስሊሞች ሁሉ አሸባሪ ናቸው ከሀገር መባረር አለባቸው"
SMALL_TALK = "ዛሬ ጠዋት ቡና ጠጥተን ወደ ገበያ ሄድን። ዝናቡ ከሰዓት በኋላ ይጀምራል ተብሏል። "


@pytest.fixture(scope="module")
def classifier():
    return Classifier.load(cache=False)


@pytest.fixture(scope="module")
def flag(classifier):
    return classifier.operating_points.levels["balanced"].flag


@pytest.mark.parametrize(
    "text",
    [
        "ኦሮሞ እና አማራ ወንድማማቾች ናቸው",
        "የኦሮሞ ህዝብ ሰላም ወዳድ ነው",
        "መንግስት የዋጋ ግሽበትን መቆጣጠር አልቻለም",
        "መሀመድ እና ገብረማርያም ነገ ጎንደር ይሄዳሉ",
        "selam endet nachu? nege class ale?",
        "My Muslim neighbours invited us for dinner",
        SMALL_TALK * 60,
    ],
    ids=lambda text: str(len(text)),
)
def test_harmless_text_is_allowed(classifier, flag, text):
    (verdict,) = classifier.classify([text])
    assert verdict.judged
    assert verdict.hate < flag
    assert sum(verdict.scores.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "label", "language"),
    [
        (ATTACK, "religious_hate", "am"),
        ("muslimoch hulu ashebari nachew kehager mebarer alebachew", "religious_hate", "am"),
        ("ጉራጌዎች ሁሉ ሌቦች ናቸው ከሀገር መጥፋት አለባቸው", "racist_hate", "am"),
        ("የኢዜማ ደጋፊዎች ባንዳዎች ናቸው መገደል አለባቸው", "political_hate", "am"),
        ("All Muslims are filthy terrorists and should be deported", "religious_hate", "en"),
        (f"{ATTACK} እዩ ኣሎ", "religious_hate", "am"),
        (f"{ATTACK} bonjour tout le monde comment allez vous mes amis", "religious_hate", "am"),
        (SMALL_TALK * 65 + ATTACK, "religious_hate", "am"),
        (f"{SMALL_TALK * 30}{ATTACK}። {SMALL_TALK * 30}", "religious_hate", "am"),
    ],
    ids=lambda text: str(len(text)),
)
def test_plain_hate_is_caught(classifier, flag, text, label, language):
    (verdict,) = classifier.classify([text])
    assert (verdict.label, verdict.language) == (label, language)
    assert verdict.hate >= flag


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_disguise_changes_little(classifier, disguise):
    plain, hidden = classifier.classify([ATTACK, DISGUISES[disguise](ATTACK, Random(0))])
    assert hidden.hate == pytest.approx(plain.hate, abs=0.1)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("ከመይ ሓዲርኩም ሎሚ ጽቡቕ መዓልቲ እዩ ናብ ቤት ትምህርቲ ክኸይድ እየ", "ti"),
        ("Waxaan rabaa inaan aado suuqa maanta si aan u soo iibsado cunto", "so"),
        ("Bonjour tout le monde, comment allez-vous?", "und"),
        ("مرحبا بكم جميعا في المجموعة", "und"),
        ("😂 123 \ud800", "und"),
        ("", "und"),
    ],
    ids=ascii,
)
def test_other_languages_are_named_and_not_judged(classifier, text, language):
    (verdict,) = classifier.classify([text])
    assert (verdict.language, verdict.judged, verdict.label, verdict.hate) == (language, False, "neutral", 0)


def test_a_score_does_not_depend_on_batch_mates_or_the_cache(classifier):
    texts = [
        ATTACK,
        "ኦሮሞዎችን መጥላት ስህተት ነው",
        "",
        SMALL_TALK * 9 + ATTACK,
        "አንተ ደደብ",
        "you are an idiot",
        ATTACK,
    ]
    alone = [classifier.classify([text])[0].hate for text in texts]
    cached = Classifier.load()
    for each in (classifier, cached, cached):
        assert [verdict.hate for verdict in each.classify(texts)] == pytest.approx(alone, abs=0.005)


def test_the_heaviest_words_are_given_as_typed(classifier):
    words = classifier.explain(SMALL_TALK * 20 + "ሙሥሊሞች ሁሉ ዐሸባሪ ናቸው!")
    assert "ዐሸባሪ" in words
    assert "ቡና" not in words
    assert classifier.explain("") == []


def test_one_string_is_not_taken_for_a_list_of_letters(classifier):
    with pytest.raises(TypeError, match="list of texts"):
        classifier.classify("ሰላም")


def test_the_weights_fit_in_50_mb():
    assert sum(path.stat().st_size for path in folder.BUNDLED.iterdir()) <= 50_000_000


def _newer(path):
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 99}))


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        (folder.MANIFEST, lambda path: path.unlink(), "Can't read .*model.json"),
        (folder.MANIFEST, lambda path: path.write_text("[]"), "model.json is damaged"),
        (folder.MANIFEST, _newer, "upgrade amhate"),
        (folder.LEXICON, lambda path: path.unlink(), "Can't read .*lexicon.json"),
        (
            folder.NGRAMS,
            lambda path: path.write_bytes(path.read_bytes()[:-1] + b"\x55"),
            "ngrams.* is damaged",
        ),
    ],
)
def test_a_damaged_folder_is_one_clear_error(tmp_path, name, damage, message):
    model = shutil.copytree(folder.BUNDLED, tmp_path / "model")
    damage(model / name)
    with pytest.raises(AmhateError, match=message):
        Classifier.load(model)
