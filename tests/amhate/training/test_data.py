import re
from random import Random
from statistics import fmean

import pytest

from amhate import AmhateError, Classifier
from amhate.analysis.metrics import Confusion
from amhate.text.groups import group_of
from amhate.text.normalise import normalise
from amhate.training.dataset import load_examples
from amhate.training.evaluation import kind_of
from amhate.training.grammar import composed_examples
from amhate.training.noise import romanise, swap_groups
from amhate.training.probes import CHAT, HARMLESS_TAGS, Probes
from amhate.training.templates import fill, written_examples
from amhate.verdict import CATEGORIES
from tests.support.shared import DATA, needs_data


@pytest.fixture(scope="module")
def examples():
    return load_examples(DATA)


def test_every_template_has_a_known_kind_and_fills():
    random = Random(0)
    for example in (*written_examples(), *composed_examples(20_000, random)):
        assert example.tag in (*CATEGORIES, *HARMLESS_TAGS, "insult", "everyday", "friendly")
        assert not re.search(r"[][{}|]", fill(example, random).text), example.text


def test_a_swap_keeps_affixes_and_the_kind_of_group():
    swapped = {swap_groups("የኦሮሞን ባህል አማራጭ", Random(seed)) for seed in range(20)}
    assert len(swapped) > 5
    for text in swapped:
        assert re.fullmatch("የ.+ን ባህል አማራጭ", text)
        assert group_of(text.split()[0]) == "ethnic"


def test_romanising_varies_as_typists_do():
    assert {"selam hzb", "selam hizb", "selam hezb"} <= {romanise("ሰላም ሕዝብ", Random(n)) for n in range(200)}


def test_a_missing_source_is_named(tmp_path):
    with pytest.raises(AmhateError, match=r"with_annotators_train\.csv is missing"):
        load_examples(tmp_path)


@needs_data
def test_no_held_out_text_is_trained_on(examples):
    letters = {True: set(), False: set()}
    for example in examples:
        letters[example.split == "train"].add("".join(filter(str.isalpha, normalise(example.text))))
    assert not letters[True] & letters[False]
    assert len(Probes(examples, "test").rows("ranlp", "trac")) == 1_501 + 1_239


@needs_data
def test_the_oromo_label_leak_is_removed(examples):
    assert not [each for each in examples if each.source == "oromo" and re.search("normal|hate", each.text)]


@needs_data
def test_the_bundled_model_keeps_its_quality_on_dev(examples):
    classifier, dev = Classifier.load(), Probes(examples, "dev")
    tweets = dev.rows("ranlp")
    said = [kind_of(verdict) for verdict in classifier.classify(row.text for row in tweets)]
    assert Confusion.of([row.tag for row in tweets], said).weighted_f1().value >= 0.68
    flag = classifier.operating_points.levels["balanced"].flag
    chat = classifier.classify(row.text for row in dev.everyday(*CHAT))
    assert fmean(verdict.hate >= flag for verdict in chat) <= 0.005
