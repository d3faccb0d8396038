"""What a user can choose about a training run."""

from dataclasses import dataclass
from typing import Literal, get_args

Architecture = Literal["tfidf", "lstm", "bilstm", "gru", "bigru", "roberta"]
ARCHITECTURES: tuple[Architecture, ...] = get_args(Architecture)
DEFAULT_BASE = "FacebookAI/xlm-roberta-base"


@dataclass(frozen=True)
class Settings:
    """`None` leaves a number to the architecture."""

    arch: Architecture
    base: str = DEFAULT_BASE
    layers: int | None = None
    epochs: int | None = None
    rate: float | None = None
    seed: int = 0
    rounds: int = 3
    """Of self-training, if there are unlabelled texts."""
    any_language: bool = False
