"""The model folder: its files, and the manifest that describes and checks them."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self
from zlib import crc32

from amhate.errors import AmhateError
from amhate.operating import OperatingPoints
from amhate.verdict import LABELS

BUNDLED = Path(__file__).with_name("model")
FORMAT = 1

MANIFEST = "model.json"
LEXICON, LANGUAGES = "lexicon.json", "languages.safetensors"
NGRAMS, TOKENIZER, ENCODER = "ngrams.safetensors", "tokenizer.json", "encoder.onnx"


class Blend(NamedTuple):
    """Calibrated logits, output by output: each stage's logit times its weight, plus the bias."""

    ngrams: list[float]
    encoder: list[float]
    bias: list[float]


@dataclass(frozen=True)
class Calibration:
    """How the stages' logits become scores."""

    alone: dict[str, Blend]
    """By language, for a passage that the n-gram stage settles."""
    together: dict[str, Blend]
    """By language, for a passage that the encoder also reads. It reads no other language."""
    settled: float
    """The n-gram stage settles a passage that it finds at least this likely to be normal."""
    window_penalty: float
    """Taken off the hate logit, times the log of a passage's rivals: each is one more chance of a false alarm."""


@dataclass(frozen=True)
class Manifest:
    calibration: Calibration
    operating_points: OperatingPoints
    files: dict[str, int]
    """Each file's CRC-32. A model may lack either stage."""
    labels: Sequence[str]
    """`LABELS`, or a user's own, which have one logit each."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Reads the manifest, and checks the folder against it."""
        try:
            stored = json.loads((folder / MANIFEST).read_bytes())
            if stored["format"] != FORMAT:
                raise AmhateError(
                    f"The model in {folder} has format {stored['format']}: upgrade amhate to use it."
                )
            manifest = cls(
                _calibration(**stored["calibration"]),
                OperatingPoints.from_json(stored["operating_points"]),
                stored["files"],
                stored["labels"],
            )
            for name, checksum in manifest.files.items():
                if crc32((folder / name).read_bytes()) != checksum:
                    raise AmhateError(f"The model file {folder / name} is damaged: restore or reinstall it.")
        except OSError as error:
            raise AmhateError(f"Can't read the model file {error.filename}: {error.strerror}.") from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise AmhateError(
                f"The model file {folder / MANIFEST} is damaged: restore or reinstall it."
            ) from error
        return manifest


def write_manifest(
    folder: Path, calibration: Calibration, points: OperatingPoints, labels: Sequence[str] = LABELS
) -> None:
    """Describes the model files that are in the folder."""
    paths = (folder / name for name in (LEXICON, LANGUAGES, NGRAMS, TOKENIZER, ENCODER))
    files = {path.name: crc32(path.read_bytes()) for path in paths if path.exists()}
    stored = {"format": FORMAT} | asdict(Manifest(calibration, points, files, labels))
    (folder / MANIFEST).write_text(json.dumps(stored), "utf-8")


def _calibration(alone: dict[str, Any], together: dict[str, Any], **numbers: float) -> Calibration:
    blends = ({language: Blend(*parts) for language, parts in each.items()} for each in (alone, together))
    return Calibration(next(blends), next(blends), **numbers)
