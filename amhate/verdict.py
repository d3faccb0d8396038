"""What the classifier says of one text."""

from dataclasses import dataclass
from typing import Any, Literal, Self, get_args

Category = Literal["political", "religious", "racist"]
Label = Literal["political_hate", "religious_hate", "racist_hate", "offensive", "positive", "neutral"]

CATEGORIES: tuple[Category, ...] = get_args(Category)
LABELS: tuple[Label, ...] = get_args(Label)

UNKNOWN_LANGUAGE = "und"
JUDGED_LANGUAGES = frozenset({"am", "en", "om"})


@dataclass(frozen=True, slots=True)
class Verdict:
    """Six scores that sum to 1, and the text's ISO 639 language code."""

    scores: dict[Label, float]
    language: str = "am"
    judged: bool = True

    @classmethod
    def unjudged(cls, language: str) -> Self:
        """The verdict on a text in a language that the model has no hate data for."""
        return cls({label: float(label == "neutral") for label in LABELS}, language, judged=False)

    @property
    def hate(self) -> float:
        scores = self.scores
        return min(1.0, scores["political_hate"] + scores["religious_hate"] + scores["racist_hate"])

    @property
    def category(self) -> Category:
        return CATEGORIES[LABELS.index(self._hate_label)]

    @property
    def label(self) -> Label:
        """First hate, offensive or neither; then the largest within the winner."""
        scores = self.scores
        hate, offensive, neither = self.hate, scores["offensive"], scores["positive"] + scores["neutral"]
        if neither >= max(hate, offensive):
            return "positive" if scores["positive"] > scores["neutral"] else "neutral"
        return self._hate_label if hate > offensive else "offensive"

    @property
    def _hate_label(self) -> Label:
        return max(LABELS[: len(CATEGORIES)], key=self.scores.__getitem__)

    def as_dict(self) -> dict[str, Any]:
        """The form that commands and the HTTP service print."""
        return {
            "label": self.label,
            "hate": self.hate,
            "category": self.category,
            "scores": self.scores,
            "language": self.language,
            "judged": self.judged,
        }
