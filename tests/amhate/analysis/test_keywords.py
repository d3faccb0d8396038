from math import log

import pytest

from amhate.analysis.cloud import cloud
from amhate.analysis.everyday import everyday
from amhate.analysis.fonts import BOLD, REGULAR, alphabet, font_for
from amhate.analysis.keywords import Keyword, keywords


def test_scores_fold_inflections_and_skip_shared_and_little_words():
    sport = ["ኳስ ዛሬ ነው", "ኳስ ዛሬ ነው።", "የኳስ ሜዳ", "ኳሶች ሜዳ 12 12"]
    food = ["ሐብሐብ ዛሬ", "ሐብሐብ! ዛሬ", "ሀብሀብ ሜዳ", "ዳቦ"]
    found = keywords([("sport", text) for text in sport] + [("food", text) for text in food], 5)
    assert found == {
        "sport": [("ኳስ", pytest.approx(log(3)), 4), ("ሜዳ", pytest.approx(log(1 + 8 / 3) / 4), 2)],
        "food": [("ሐብሐብ", pytest.approx(0.75 * log(1 + 8 / 3)), 3)],
    }


def test_the_cloud_leaves_out_what_its_font_cannot_draw():
    assert cloud([Keyword("신발", 1, 2)], 600, 300) is None
    both = cloud([Keyword("신발", 2, 2), Keyword("ጫማ", 1, 2)], 600, 300)
    assert both.tobytes() == cloud([Keyword("ጫማ", 1, 2)], 600, 300).tobytes()


@pytest.mark.parametrize("font", [REGULAR, BOLD])
def test_the_font_has_both_scripts(font):
    assert alphabet(font) >= set("ሀፐቧ።፦፲azAZé09%/–")


def test_another_script_gets_an_installed_font():
    assert font_for(["ጫማ", "shoe", "обувь"]) == BOLD
    assert alphabet(font_for(["обувь", "синий"])) >= set("обувь")
    assert "Resort" not in font_for(["\U0010fffd", "신발"]).name


def test_everyday_text_ships():
    assert len(everyday()) > 500
