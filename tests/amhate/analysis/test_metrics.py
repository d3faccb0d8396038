from random import Random

import pytest
from sklearn import metrics

from amhate.analysis.metrics import Confusion, auc, calibration_error, proportion


def test_figures_agree_with_scikit_learn():
    random = Random(0)
    truth = random.choices("abc", (5, 3, 1), k=300)
    said = [each if random.random() < 0.6 else random.choice("ab") for each in truth]
    confusion = Confusion.of(truth, said)
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(truth, said)
    assert [*confusion.precision, *confusion.recall, *confusion.f1] == pytest.approx(
        [*precision, *recall, *f1]
    )
    for estimate, average in ((confusion.weighted_f1(), "weighted"), (confusion.macro_f1(), "macro")):
        assert estimate.value == pytest.approx(metrics.f1_score(truth, said, average=average))
        assert estimate.low < estimate.value < estimate.high
    flags = [each == "a" for each in truth]
    scores = [round(random.random() + 0.3 * flag, 1) for flag in flags]
    assert auc(flags, scores).value == pytest.approx(metrics.roc_auc_score(flags, scores))


def test_no_false_alarm_in_100_still_allows_a_few_percent():
    assert proportion(0, 100) == pytest.approx((0, 0, 0.037), abs=0.001)


def test_overconfidence_shows_as_calibration_error():
    assert calibration_error([True, False] * 10, [0.9] * 20).value == pytest.approx(0.4)
