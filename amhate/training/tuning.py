"""Chooses everything about the bundled model that is chosen on dev data."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from amhate.cascade import Cascade, Encoder
from amhate.classifier import Classifier
from amhate.folder import Blend, Calibration
from amhate.heads import KINDS, chances, ngram_input
from amhate.ngrams import Floats, Ngrams
from amhate.operating import OperatingPoints
from amhate.passages import Reader
from amhate.training.calibrate import EVERYDAY_FLAGGED, fit_blend, operating_points, share_reaching
from amhate.training.dataset import as_passages, targets
from amhate.training.example import Example, votes
from amhate.training.probes import CHAT, HARMLESS_TAGS, TWEETS, WORSHIP, Probes, filled

ENCODER_LANGUAGES = ("am", "en")
_SOURCES = {
    "am": (*TWEETS, "afrisenti", "questions"),
    "en": ("hatexplain", "polar"),
    "om": ("oromo", "afrisenti"),
}
_NEWS_ROWS = 500
# In Amharic, the weight of a row that isn't a labelled tweet. Most are easy, and would make the scores too sure.
_OTHER_WEIGHT = 0.25
_UNMEASURED = OperatingPoints({}, [])


def tune(
    reader: Reader, ngrams: Ngrams, encoder: Encoder, dev: Probes
) -> tuple[Calibration, OperatingPoints]:
    encoder = _remembering(encoder)

    def classifier(calibration: Calibration) -> Classifier:
        return Classifier(reader, Cascade(ngrams, encoder, calibration), _UNMEASURED)

    calibration = fit_blends(reader, ngrams, encoder, dev)
    points = _thresholds(classifier(calibration), dev)
    flag = points.levels["balanced"].flag
    for language in ("en", "om"):
        shift = _caution(classifier(calibration), dev, language, flag)
        for blends in (calibration.alone, calibration.together):
            if language in blends:
                blends[language].bias[0] -= shift

    # Whole articles are the longest harmless texts that we have.
    for penalty in (0.05, 0.1, 0.15, 0.2, 0.25, 0.3):
        calibration = replace(calibration, window_penalty=penalty)
        if share_reaching(hate_scores(classifier(calibration), dev.rows("articles")), flag) <= 0.01:
            break
    return calibration, _thresholds(classifier(calibration), dev)


def _remembering(encoder: Encoder) -> Encoder:
    """The same rows are scored again under each calibration."""
    known: dict[str, Floats] = {}

    def encode(texts: Sequence[str]) -> Floats:
        if new := list(set(texts) - known.keys()):
            known.update(zip(new, encoder(new), strict=True))
        return np.array([known[text] for text in texts])

    return encode


def fit_blends(reader: Reader, ngrams: Ngrams, encoder: Encoder, dev: Probes) -> Calibration:
    alone, together, settled = {}, {}, 1.0
    for language, sources in _SOURCES.items():
        rows = [_as_published(row) for row in dev.rows(*sources, language=language)]
        rows += (
            filled(dev.rows("written", language=language), 2)
            + dev.rows("news", language=language)[:_NEWS_ROWS]
        )
        passages, wanted = as_passages(rows, reader), targets(rows)
        if language == "am":
            wanted[[row.source not in TWEETS for row in rows]] *= _OTHER_WEIGHT
        first = ngrams.logits(*ngram_input(passages))
        alone[language] = fit_blend(wanted, first)
        if language in ENCODER_LANGUAGES:
            second = encoder([passage.text for passage in passages])
            together[language] = fit_blend(wanted, first, second)
            if language == "am":
                caught = (blended(together[language], first, second)[:, 0] > 0.5) & (wanted[:, 0] > 0.5)
                # The n-grams may settle texts up to where they would let through 1 in 200 of what both catch.
                settled = float(np.quantile(blended(alone[language], first, first)[caught, 2], 0.995))
    return Calibration(alone, together, round(settled, 3), 0.1)


def blended(blend: Blend, first: Floats, second: Floats) -> Floats:
    weights = np.array(blend, np.float32)
    return chances(weights[0] * first + weights[1] * second + weights[2])


def hate_scores(classifier: Classifier, rows: Sequence[Example]) -> list[float]:
    return [verdict.hate for verdict in classifier.classify(row.text for row in rows)]


def _as_published(row: Example) -> Example:
    """A tweet with its final label in place of the softened one, and a category only if it is hate."""
    if row.tag not in KINDS or row.source not in TWEETS:
        return row
    return row._replace(kind=votes(row.tag), category=row.category if row.tag == "hate" else (0, 0, 0))


def _thresholds(classifier: Classifier, dev: Probes) -> OperatingPoints:
    # Religious text has no limit of its own: its few dev rows were mostly written to sound harsh.
    chat, news, worship = (
        hate_scores(classifier, dev.everyday(*each)) for each in (CHAT, ("news",), WORSHIP)
    )
    naming, criticism, counter = (
        hate_scores(classifier, dev.contrasts(*tags))
        for tags in (("mention", "praise"), ("criticism",), ("counter",))
    )
    return operating_points(
        hate_scores(classifier, dev.hateful_tweets()),
        chat + news + worship,
        flag_limits=[
            (chat, EVERYDAY_FLAGGED),
            (news, EVERYDAY_FLAGGED),
            (naming, 0.02),
            (criticism, 0.05),
            (counter, 0.1),
        ],
        delete_limits=[(naming, 0.004), (counter, 0.016)],
    )


def _caution(classifier: Classifier, dev: Probes, language: str, flag: float) -> float:
    """How far a language's hate logit must drop for the Amharic threshold to hold its false alarms down too."""
    limits = [
        (dev.rows("news", language=language), 0.005),
        (dev.contrasts(*HARMLESS_TAGS, language=language), 0.08),
    ]
    highest = max(float(np.quantile(hate_scores(classifier, rows), 1 - most)) for rows, most in limits)
    return round(math.log(highest / (1 - highest) * (1 - flag) / flag), 3) if highest > flag else 0.0
