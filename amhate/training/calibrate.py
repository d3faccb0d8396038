"""Turns logits into honest probabilities, and finds the presets' thresholds, on held-out rows."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from amhate.folder import Blend
from amhate.heads import HEADS
from amhate.ngrams import Floats
from amhate.operating import Levels, OperatingPoints, Point

Scores = Sequence[float]
_GRID = np.arange(1, 101) / 100
# A fifth under what `balanced` promises, as a margin for unseen text.
EVERYDAY_FLAGGED, _EVERYDAY_DELETED = 0.004, 0.0004


def fit_blend(
    targets: Floats,
    ngrams: Floats | None = None,
    encoder: Floats | None = None,
    heads: Sequence[slice] = HEADS,
) -> Blend:
    """For each head, a weight per stage and a bias per class that make the targets likeliest."""
    stages = np.array(
        [np.zeros_like(targets) if logits is None else logits for logits in (ngrams, encoder)], float
    )
    present = np.array([ngrams is not None, encoder is not None], float)
    terms = np.zeros((3, targets.shape[1]))
    for head in heads:
        found = _fit_head(stages[:, :, head], targets[:, head], present / present.sum())
        terms[:2, head], terms[2, head] = found[:2, None], found[2:]
    return Blend(*terms.round(4).tolist())


def _fit_head(stages: np.ndarray, targets: Floats, plain: np.ndarray) -> np.ndarray:
    start = np.concatenate([plain, np.zeros(targets.shape[1])])

    def loss(terms: np.ndarray) -> float:
        logits = np.tensordot(terms[:2], stages, 1) + terms[2:]
        # The pull towards a plain average decides where a head has few labels or none.
        return float(((terms - start) ** 2).sum() - (targets * log_softmax(logits, axis=1)).sum())

    return np.asarray(minimize(loss, start).x)


def share_reaching(scores: Scores, threshold: float) -> float:
    return float(np.mean(np.array(scores) >= threshold))


def lowest_threshold(floor: float, limits: Iterable[tuple[Scores, float]]) -> float:
    """The lowest threshold from `floor` up that no more than its allowed share of each harmless set reaches."""
    limits = [(scores, most) for scores, most in limits if len(scores)]
    allowed = (
        threshold
        for threshold in _GRID[floor <= _GRID].tolist()
        if all(share_reaching(scores, threshold) <= most for scores, most in limits)
    )
    return next(allowed, 1.0)


def operating_points(
    hateful: Scores,
    everyday: Scores,
    flag_limits: Sequence[tuple[Scores, float]] = (),
    delete_limits: Sequence[tuple[Scores, float]] = (),
) -> OperatingPoints:
    """The presets' levels, from the hate scores of hateful texts and of everyday ones.

    The limits are further harmless sets, each with the share that `balanced` may flag or delete; `strict` may
    raise twice as many.
    """
    flagging = [(everyday, EVERYDAY_FLAGGED), *flag_limits]
    deleting = [(everyday, _EVERYDAY_DELETED), *delete_limits]

    def levels(catch: float, looser: int, delete_floor: float) -> Levels:
        # Flagging more than it takes to catch this much hate would only add false alarms.
        enough = min(0.5, float(np.quantile(hateful, 1 - catch)))
        flag = lowest_threshold(enough, [(scores, most * looser) for scores, most in flagging])
        delete = lowest_threshold(
            max(flag, delete_floor), [(scores, most * looser) for scores, most in deleting]
        )
        return Levels(flag, delete, round(delete + 0.6 * (1 - delete), 2))

    curve = [Point(at, share_reaching(hateful, at), share_reaching(everyday, at)) for at in _GRID.tolist()]
    rounded = [Point(*(round(value, 5) for value in point)) for point in curve]
    return OperatingPoints({"balanced": levels(0.83, 1, 0.8), "strict": levels(0.88, 2, 0.7)}, rounded)
