"""Gives a trained stage its manifest: calibration and operating points, measured on it as it is served."""

from pathlib import Path

import numpy as np

from amhate import folder
from amhate.classifier import Classifier
from amhate.folder import Blend, Calibration, write_manifest
from amhate.operating import Levels, OperatingPoints, Point
from amhate.training.calibrate import fit_blend, operating_points
from amhate.verdict import LABELS
from amhate.workbench.labelled import Dataset, labels_of, texts_of
from amhate.workbench.reading import Reading
from amhate.workbench.scheme import HARMLESS_LABELS, HATE_LABELS, NEVER
from amhate.workbench.trained import load_stage

_WINDOW_PENALTY = 0.3
# No probability reaches this, so a network reads every passage.
_NEVER_SETTLED = 2.0
_NO_ACTION = OperatingPoints({"balanced": Levels(1, 1, 1), "strict": Levels(1, 1, 1)}, [Point(0, 0, 0)])


def calibrate(model: Path, dataset: Dataset, reading: Reading) -> None:
    """Scores are calibrated on the dev rows. Thresholds also use the test rows, whose labels they don't affect."""
    scheme, files = dataset.scheme, [path.name for path in model.iterdir()]
    logits = load_stage(model, files)(reading.passages(texts_of(dataset.dev)))
    is_network = folder.ENCODER in files
    first, second = (None, logits) if is_network else (logits, None)
    terms = np.array([*fit_blend(scheme.targets(labels_of(dataset.dev)), first, second, scheme.heads)])
    terms[:, scheme.unused] = [[0], [0], [NEVER]]
    blends = dict.fromkeys(reading.languages, Blend(*terms.tolist()))
    calibration = Calibration(blends, blends if is_network else {}, _NEVER_SETTLED, _WINDOW_PENALTY)
    write_manifest(model, calibration, _NO_ACTION, LABELS if scheme.moderates else scheme.names)
    if not scheme.moderates:
        return

    classifier = Classifier.load(model, "cpu")
    hateful, harmless = (
        [
            verdict.hate
            for verdict in classifier.classify(
                item.text for item in (*dataset.dev, *dataset.test) if item.label in labels
            )
        ]
        for labels in (HATE_LABELS, HARMLESS_LABELS)
    )
    if hateful and harmless:
        write_manifest(model, calibration, operating_points(hateful, harmless))
