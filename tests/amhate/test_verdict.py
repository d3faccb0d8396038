import pytest

from amhate import Verdict
from amhate.operating import OperatingPoints, Point
from amhate.verdict import LABELS


@pytest.mark.parametrize(
    ("scores", "label", "category", "hate"),
    [
        ((0.2, 0.0, 0.25, 0.3, 0.0, 0.25), "racist_hate", "racist", 0.45),
        ((0.3, 0.05, 0.0, 0.25, 0.19, 0.21), "neutral", "political", 0.35),
        ((0.0, 0.1, 0.0, 0.5, 0.4, 0.0), "offensive", "religious", 0.1),
        ((0.1, 0.0, 0.0, 0.0, 0.5, 0.4), "positive", "political", 0.1),
    ],
)
def test_the_label_is_chosen_in_two_steps(scores, label, category, hate):
    verdict = Verdict(dict(zip(LABELS, scores, strict=True)))
    assert (verdict.label, verdict.category, verdict.hate) == (label, category, pytest.approx(hate))


@pytest.mark.parametrize(("threshold", "caught"), [(0.0, 0.9), (0.5, 0.7), (0.79, 0.7), (1.0, 0.3)])
def test_a_threshold_is_read_off_the_curve(threshold, caught):
    points = OperatingPoints({}, [Point(0.2, 0.9, 0.1), Point(0.5, 0.7, 0.01), Point(0.8, 0.3, 0.0)])
    assert points.at(threshold).caught == caught
