"""The bodies of the service's own requests and answers."""

from typing import Self

from pydantic import BaseModel, Field

from amhate.operating import Levels, Point, Sensitivity
from amhate.service.protocol import MAX_CHARACTERS, MAX_TEXTS
from amhate.verdict import Category, Label, Verdict

EXAMPLE = "ሰላም፣ እንዴት ናችሁ?"
LIMITS = f"At most {MAX_TEXTS:,} texts, of {MAX_CHARACTERS:,} characters together."


class Texts(BaseModel):
    texts: list[str] = Field(description=LIMITS, examples=[[EXAMPLE]], fail_fast=True)


class Text(BaseModel):
    text: str = Field(description=f"At most {MAX_CHARACTERS:,} characters.", examples=[EXAMPLE])


class Result(BaseModel):
    """The verdict on one text."""

    label: Label
    hate: float = Field(description="The sum of the three hate scores.")
    category: Category = Field(description="The largest of the three, however small.")
    scores: dict[Label, float] = Field(description="They sum to 1.")
    language: str = Field(description="An ISO 639 code; `und` if unknown.")
    judged: bool = Field(description="False, with the label `neutral`, for a language that isn't covered.")

    @classmethod
    def of(cls, verdict: Verdict) -> Self:
        return cls(**verdict.as_dict())


class Results(BaseModel):
    model: str = Field(description="Changes when the operating points at /v1/model do.")
    results: list[Result] = Field(description="One for each text, in order.")


class Words(BaseModel):
    words: list[str] = Field(description="Those that weighed most towards hate, strongest first.")


class Model(BaseModel):
    """The model's operating points, as measured on held-out data."""

    model: str
    levels: dict[Sensitivity, Levels] = Field(description="The hate scores to flag, delete and escalate at.")
    curve: list[Point] = Field(description="Threshold, share of hate caught, share of everyday text raised.")


class Fault(BaseModel):
    message: str
    code: str


class Failure(BaseModel):
    """Never holds any of the text that was sent."""

    error: Fault
