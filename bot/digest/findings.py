"""The heavy part of a digest: its keywords, rising phrases and picture."""

from collections.abc import Sequence
from itertools import chain, islice

from amhate.analysis.everyday import everyday
from amhate.analysis.keywords import keywords
from amhate.analysis.lexicon import STEM
from amhate.analysis.patterns import emerging
from amhate.text.phrases import MAX_CHARACTERS, PhraseList
from bot.digest.job import Findings, Job, Phrase
from bot.digest.picture import draw

MAX_PHRASES = 3
MAX_KEYWORDS = 30
CHANCE = 0.02
"""At most this share of digests may name a phrase that rose only by chance."""


def examine(job: Job) -> Findings:
    labelled = chain((("cases", text) for text in job.texts.now), (("", text) for text in everyday()))
    terms = keywords(labelled, MAX_KEYWORDS).get("cases", [])
    return Findings(rising(job), [each.term for each in terms], draw(job.figures, terms, job.language))


def rising(job: Job) -> list[Phrase]:
    """Phrases that are far commoner in the period's cases than in earlier ones, and than in everyday text."""
    texts = job.texts
    found = _against(job, texts.before)
    # When hate breaks out in a calm group, there are too few earlier cases for anything to stand out from.
    if not found and 2 * len(texts.before) < len(texts.now) and job.figures.trend() == "up":
        return _against(job, [*texts.before, *everyday()])
    return found


def _against(job: Job, background: Sequence[str]) -> list[Phrase]:
    listed = PhraseList(job.listed)
    # The watch list ignores punctuation and takes any inflection, so a phrase offered for it shows neither.
    patterns = emerging(
        job.texts.now,
        background,
        senders=job.texts.senders,
        ordinary=everyday(),
        punctuation=False,
        chance=CHANCE,
    )
    phrases = (
        Phrase(each.text.replace(STEM, ""), each.count, each.senders, each.background)
        for each in patterns
        if each.has_word and len(each.text) <= MAX_CHARACTERS
    )
    fresh = (each for each in phrases if each.text not in job.listed and not listed.find(each.text))
    return list(islice(fresh, MAX_PHRASES))
