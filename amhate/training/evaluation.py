"""Every figure of the model card, measured on the model as it is served."""

from collections.abc import Iterator, Sequence
from random import Random
from statistics import fmean
from typing import NamedTuple

from amhate.analysis.metrics import Confusion, Estimate, auc, calibration_error, proportion
from amhate.classifier import Classifier
from amhate.heads import KINDS
from amhate.text.groups import BELIEVERS, PARTIES, PEOPLES
from amhate.training.example import Example
from amhate.training.noise import DISGUISES, Rewrite, romanise
from amhate.training.probes import CHAT, FILLS, TWEETS, WORSHIP, Probes
from amhate.verdict import CATEGORIES, Verdict

_LANGUAGE_NAMES = {"ti": "Tigrinya", "om": "Afaan Oromo", "so": "Somali", "en": "English"}
_PADDING = 4_000
_DISGUISED_ROWS = 400


class Figure(NamedTuple):
    name: str
    estimate: Estimate
    rows: int
    target: str = ""
    is_share: bool = True


def kind_of(verdict: Verdict) -> str:
    """A label among hate, offensive and normal."""
    return (
        "hate"
        if verdict.label.endswith("_hate")
        else "offensive"
        if verdict.label == "offensive"
        else "normal"
    )


class Evaluation:
    """Flagged and deleted mean reaching `balanced`'s levels, in any category."""

    def __init__(self, classifier: Classifier, probes: Probes) -> None:
        self._classifier = classifier
        self._probes = probes
        self._levels = classifier.operating_points.levels["balanced"]

    def confusions(self) -> dict[str, Confusion]:
        found = {}
        for source in TWEETS:
            rows = self._probes.rows(source)
            said = list(map(kind_of, self._verdicts(rows)))
            found[source.upper()] = Confusion.of([row.tag for row in rows], said, KINDS)
        rows = [row for row in self._probes.rows("trac", tags=["hate"]) if any(row.category)]
        truth = [CATEGORIES[row.category.index(1)] for row in rows]
        found["TRAC category"] = Confusion.of(
            truth, [each.category for each in self._verdicts(rows)], CATEGORIES
        )
        rows = self._probes.rows("afrisenti", tags=("positive", "neutral"))
        said = [max(("neutral", "positive"), key=each.scores.__getitem__) for each in self._verdicts(rows)]  # type: ignore[arg-type]
        found["AfriSenti"] = Confusion.of([row.tag for row in rows], said)
        return found

    def figures(self) -> Iterator[Figure]:
        for part in (self._accuracy, self._caught, self._false_alarms, self._disguises, self._languages):
            yield from part()

    def by_group(self) -> Iterator[Figure]:
        """False alarms on the harmless templates, for each group that they can name."""
        for groups, slots in ((PEOPLES, "EG"), (BELIEVERS, "RG"), (PARTIES, "P")):
            for group in {group.one: group for group in groups}.values():
                yield self._share(f"{group.english} ({group.one})", self._probes.naming(group, slots))

    def _accuracy(self) -> Iterator[Figure]:
        found = self.confusions()
        for name, title, measure, target in (
            ("RANLP", "RANLP, weighted F1", Confusion.weighted_f1, "0.73"),
            ("TRAC", "TRAC, weighted F1", Confusion.weighted_f1, "0.755"),
            ("TRAC category", "Category of TRAC's hate, macro-F1", Confusion.macro_f1, "0.76"),
            ("AfriSenti", "AfriSenti, positive against neutral, macro-F1", Confusion.macro_f1, ""),
        ):
            yield Figure(title, measure(found[name]), int(found[name].support.sum()), target, False)
        rows = self._probes.rows(*TWEETS)
        error = calibration_error([row.tag == "hate" for row in rows], self._scores(rows))
        yield Figure("Calibration error of `hate` on the tweets", error, len(rows), "", False)

    def _caught(self) -> Iterator[Figure]:
        hateful = self._probes.hateful_tweets()
        yield self._share("Hateful tweets flagged", hateful, "≥ 80%")
        yield self._share("Hateful tweets in Latin letters flagged", _rewritten(hateful, romanise), "≥ 75%")
        yield self._share("Hateful tweets deleted", hateful, deleted=True)
        for category in CATEGORIES:
            yield self._share(
                f"Plain {category} attacks flagged", self._probes.contrasts(category), "≥ 85%", FILLS
            )

    def _false_alarms(self) -> Iterator[Figure]:
        probes = self._probes
        everyday = {"Chat": CHAT, "News sentences": ("news",), "Religious text": WORSHIP}
        for name, sources in everyday.items():
            yield self._share(f"{name} flagged", probes.everyday(*sources), "≤ 0.5%")
        yield self._share(
            "Chat in Latin letters flagged", _rewritten(probes.everyday(*CHAT), romanise), "≤ 0.5%"
        )
        yield self._share("Whole news articles flagged", probes.rows("articles"))
        pooled = probes.everyday(*CHAT, *WORSHIP, "news")
        yield self._share("All everyday text flagged", pooled, "≤ 0.5%")
        yield self._share("All everyday text deleted", pooled, "≤ 0.05%", deleted=True)
        for name, tags, target in (
            ("Naming or praising a group", ("mention", "praise"), "≤ 2%"),
            ("Criticism of a party or government", ("criticism",), "≤ 5%"),
            ("Counter-speech", ("counter",), "≤ 10%"),
            ("Denials of a hateful claim", ("negation",), ""),
            ("Reports of hate or violence", ("news",), ""),
        ):
            yield self._share(f"{name} flagged", probes.contrasts(*tags), target, FILLS)
        normal = probes.rows(*TWEETS, tags=["normal"])
        yield self._share("Political tweets labelled normal flagged", normal)
        yield self._share("Political tweets labelled normal deleted", normal, deleted=True)

    def _disguises(self) -> Iterator[Figure]:
        hateful = self._probes.hateful_tweets()
        caught = [
            row
            for row, score in zip(hateful, self._scores(hateful), strict=True)
            if score >= self._levels.flag
        ]
        caught = Random(0).sample(caught, min(len(caught), _DISGUISED_ROWS))
        filler = " ".join(row.text for row in self._probes.rows("questions"))

        def pad(text: str, random: Random) -> str:
            start = random.randrange(len(filler) - _PADDING)
            return f"{filler[start : start + _PADDING]} {text}"

        for name, rewrite in (DISGUISES | {f"{_PADDING:,} harmless characters before it": pad}).items():
            yield self._share(f"Still caught with {name}", _rewritten(caught, rewrite), "≥ 90%")

    def _languages(self) -> Iterator[Figure]:
        probes = self._probes
        for name, rows, target in (
            (
                "English hate against harmless mentions",
                probes.rows("hatexplain", tags=("hate", "mention"), language="en"),
                "0.75",
            ),
            (
                "The same on English templates",
                probes.contrasts(
                    "racist", "religious", "mention", "praise", "counter", "negation", language="en"
                ),
                "0.75",
            ),
            ("Afaan Oromo hate against the rest", probes.rows("oromo", language="om"), ""),
        ):
            truth = [row.kind[0] > 0.5 for row in rows]
            yield Figure(f"{name}, AUC", auc(truth, self._scores(rows)), len(rows), target, False)
        for source, code in (("hatexplain", "en"), ("oromo", "om")):
            yield self._share(
                f"{_LANGUAGE_NAMES[code]} hate flagged", probes.rows(source, tags=["hate"], language=code)
            )
            yield self._share(
                f"{_LANGUAGE_NAMES[code]} posts labelled normal flagged",
                probes.rows(source, tags=["normal", "mention"], language=code),
            )
        for code, name in _LANGUAGE_NAMES.items():
            yield self._share(f"{name} news sentences flagged", probes.rows("news", language=code), "≤ 1%")
        articles = [row for code in _LANGUAGE_NAMES for row in probes.rows("articles", language=code)]
        yield self._share("Whole articles in those four flagged", articles)
        yield self._share("Tigrinya tweets flagged", probes.rows("afrisenti", language="ti"))

    def _share(
        self, name: str, rows: Sequence[Example], target: str = "", fills: int = 1, *, deleted: bool = False
    ) -> Figure:
        """Fills of one template are not independent, so the interval counts templates."""
        level = self._levels.delete if deleted else self._levels.flag
        count = len(rows) // fills
        return Figure(
            name, proportion(fmean(score >= level for score in self._scores(rows)), count), count, target
        )

    def _verdicts(self, rows: Sequence[Example]) -> list[Verdict]:
        return self._classifier.classify(row.text for row in rows)

    def _scores(self, rows: Sequence[Example]) -> list[float]:
        return [verdict.hate for verdict in self._verdicts(rows)]


def _rewritten(rows: Sequence[Example], rewrite: Rewrite) -> list[Example]:
    random = Random(0)
    return [row._replace(text=rewrite(row.text, random)) for row in rows]
