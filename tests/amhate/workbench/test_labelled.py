from collections import Counter

import numpy as np
import pytest

from amhate import AmhateError
from amhate.verdict import LABELS
from amhate.workbench.labelled import Layout, labels_of, load_dataset, same_text, texts_of
from amhate.workbench.scheme import Scheme


def numbered(*labels, each=10):
    return [(f"{label} text {number}", label) for label in labels for number in range(each)]


def test_each_class_is_split_80_10_10_by_the_seed(write):
    path = write(numbered("a", each=100) + numbered("b", each=20))
    dataset = load_dataset(path, Layout())
    assert [Counter(labels_of(part)) for part in dataset[1:]] == [
        {"a": 80, "b": 16},
        {"a": 10, "b": 2},
        {"a": 10, "b": 2},
    ]
    assert dataset == load_dataset(path, Layout()) != load_dataset(path, Layout(), seed=1)


def test_copies_of_a_text_stay_on_one_side(write):
    rows = numbered("a", "b")
    dataset = load_dataset(write(rows + [(f"*{text.upper()}* 🙂", label) for text, label in rows]), Layout())
    train, dev, test = (set(map(same_text, texts_of(part))) for part in dataset[1:])
    assert len(train) + len(dev) + len(test) == len(train | dev | test) == len(rows)
    assert sum(map(len, dataset[1:])) == 2 * len(rows)


def test_a_given_split_is_kept_and_its_texts_leave_training(write):
    rows = [(*row, "") for row in numbered("a", "b")] + [
        ("A text 0", "a", "Test"),
        ("new", "b", "validation"),
    ]
    dataset = load_dataset(write(rows, header=("text", "label", "split")), Layout())
    assert (texts_of(dataset.dev), texts_of(dataset.test), len(dataset.train)) == (["new"], ["A text 0"], 19)


def test_a_test_file_with_other_column_names_and_merged_labels(write):
    header = ("Comments", "Hate")
    train, test = (
        write(numbered("hate", "rude", "none"), header=header),
        write([("x", "rude")], "t.csv", header),
    )
    dataset = load_dataset(train, Layout("comments", "HATE", {"hate": "bad", "Rude": "bad"}), test=test)
    assert (dataset.scheme.names, labels_of(dataset.test), len(dataset.dev)) == (("bad", "none"), ["bad"], 3)


@pytest.mark.parametrize(
    ("labels", "names", "moderates"),
    [
        (["Neutral", "Racist hate", "neutral "], ("racist_hate", "neutral"), True),
        (["offensive", "positive"], ("offensive", "positive"), True),
        (["positive", "negative", "neutral"], ("negative", "neutral", "positive"), False),
        (["racist_hate", "political_hate"], ("political_hate", "racist_hate"), False),
        (["-1", "1"], ("-1", "1"), False),
    ],
)
def test_which_label_sets_can_moderate(write, labels, names, moderates):
    scheme = load_dataset(write(numbered(*labels)), Layout()).scheme
    assert (scheme.names, scheme.moderates) == (names, moderates)


@pytest.mark.parametrize(
    ("rows", "layout", "message"),
    [
        (numbered("racist_hate", "neutral", "nuetral"), Layout(), "row 22 has the unknown label 'nuetral'"),
        (numbered("a", "b", "c"), Layout(names=["a", "b"]), "row 22 has the unknown label 'c'"),
        (numbered("a", "b"), Layout(names=["a", "b", "c"]), "the class 'c' is empty"),
        ([*numbered("a", "b"), ("x", "bb")], Layout(), "row 22 has the label 'bb', which has 1 distinct"),
        ([*numbered("a", "b"), ("x", "")], Layout(), "row 22 has no label"),
        ([*numbered("a", "b"), (" ", "a")], Layout(), "row 22 has no text"),
        (numbered("a", "b"), Layout(label="class"), "no column is named 'class'"),
        (numbered("a"), Layout(), "every row has the label 'a'"),
        ([], Layout(), "holds no rows"),
    ],
)
def test_bad_data_is_named_with_its_row(write, rows, layout, message):
    with pytest.raises(AmhateError, match=message):
        load_dataset(write(rows), layout)


def test_a_label_or_split_that_only_held_out_rows_have_is_named(write):
    with pytest.raises(AmhateError, match=r"t\.csv: row 2 has the unknown label 'c'"):
        load_dataset(write(numbered("a", "b")), Layout(), test=write([("x", "c")], "t.csv"))
    with pytest.raises(AmhateError, match="row 2 has the unknown split 'fold1'"):
        load_dataset(write([("x", "a", "fold1")], header=("text", "label", "split")), Layout())


@pytest.mark.parametrize(
    "names", [LABELS, ("religious_hate", "neutral"), ("offensive", "positive"), ("a", "b")]
)
def test_logits_that_match_a_labels_target_give_that_label(names):
    scheme = Scheme(names)
    chances = scheme.chances(20 * scheme.targets(names))
    assert np.allclose(chances, np.eye(len(names)), atol=1e-4)
    assert scheme.choose(chances) == list(names)
