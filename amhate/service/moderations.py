"""Verdicts in the shape of OpenAI's moderation API, so that its clients work unchanged."""

from secrets import token_hex
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field

from amhate.service.schemas import EXAMPLE, LIMITS, Result
from amhate.verdict import Verdict

# Clients expect every one of these. Only `hate` and `harassment` are ever scored.
_CATEGORIES = (
    "harassment",
    "harassment/threatening",
    "hate",
    "hate/threatening",
    "illicit",
    "illicit/violent",
    "self-harm",
    "self-harm/instructions",
    "self-harm/intent",
    "sexual",
    "sexual/minors",
    "violence",
    "violence/graphic",
)


class TextPart(BaseModel):
    type: Literal["text"]
    text: str


class ModerationRequest(BaseModel):
    input: (
        str | Annotated[list[str], Field(fail_fast=True)] | Annotated[list[TextPart], Field(fail_fast=True)]
    ) = Field(
        description=f"A text, a list of texts, or the parts of one message. {LIMITS}", examples=[EXAMPLE]
    )
    model: str | None = Field(None, description="Ignored.")

    @property
    def texts(self) -> list[str]:
        if isinstance(self.input, str):
            return [self.input]
        if parts := [part.text for part in self.input if isinstance(part, TextPart)]:
            return ["\n".join(parts)]
        return [text for text in self.input if isinstance(text, str)]


class Moderation(BaseModel):
    flagged: bool
    categories: dict[str, bool]
    category_scores: dict[str, float] = Field(description="`harassment` is the `offensive` score.")
    category_applied_input_types: dict[str, list[str]] = Field(description="Empty for what wasn't judged.")
    amhate: Result

    @classmethod
    def of(cls, verdict: Verdict, threshold: float) -> Self:
        scores = {"hate": verdict.hate, "harassment": verdict.scores["offensive"]} if verdict.judged else {}
        raised = {name for name, score in scores.items() if score >= threshold}
        return cls(
            flagged=bool(raised),
            categories={name: name in raised for name in _CATEGORIES},
            category_scores={name: scores.get(name, 0.0) for name in _CATEGORIES},
            category_applied_input_types={name: ["text"] if name in scores else [] for name in _CATEGORIES},
            amhate=Result.of(verdict),
        )


class Moderations(BaseModel):
    id: str = Field(default_factory=lambda: f"modr-{token_hex(12)}")
    model: str
    results: list[Moderation]
