"""A classifier that a test steers through the text itself."""

import re

from amhate.operating import Levels, OperatingPoints, Point
from amhate.verdict import LABELS, Verdict

POINTS = OperatingPoints(
    {"balanced": Levels(0.6, 0.85, 0.97), "strict": Levels(0.5, 0.7, 0.97)},
    [Point(0.0, 1.0, 1.0), Point(0.5, 0.9, 0.01), Point(0.6, 0.8, 0.004), Point(0.85, 0.6, 0.0002)],
)
_SCORE = re.compile(r"\[(political|religious|racist|offensive|positive) ([0-9.]+)\]")


def verdict(label="neutral", score=1.0):
    scores = dict.fromkeys(LABELS, 0.0) | {"neutral": 1 - score}
    return Verdict(scores | {label if label in LABELS else f"{label}_hate": score})


class ScriptedJudge:
    """Text that holds "[religious 0.95]" scores that, "[tigrinya]" isn't judged, and "[poison]" raises."""

    operating_points = POINTS

    def classify(self, texts):
        return [self._verdict(text) for text in texts]

    def explain(self, text):
        """The word before each score."""
        return re.findall(r"(\w+) (?=\[)", text)

    @staticmethod
    def _verdict(text):
        if "[poison]" in text:
            raise ValueError(text)
        if "[tigrinya]" in text:
            return Verdict.unjudged("ti")
        found = [(float(score), label) for label, score in _SCORE.findall(text)]
        return verdict(*reversed(max(found))) if found else verdict()
