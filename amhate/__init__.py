"""Classifies Amharic text as political, religious or racist hate, offensive, positive or neutral."""

from amhate.classifier import Classifier
from amhate.errors import AmhateError
from amhate.verdict import Verdict

__all__ = ["AmhateError", "Classifier", "Verdict"]
