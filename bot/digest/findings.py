"""The heavy part of a digest: its keywords, rising phrases and picture."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from amhate.analysis.chance import Sizes
from amhate.analysis.everyday import everyday
from amhate.analysis.keywords import keywords
from amhate.analysis.lexicon import STEM
from amhate.analysis.patterns import GROWTH, emerging
from amhate.text.phrases import MAX_CHARACTERS, PhraseList
from bot.digest.job import Findings, Job, Phrase
from bot.digest.picture import draw

MAX_PHRASES = 3
MAX_KEYWORDS = 30
CHANCE = 0.02
"""At most this share of digests may name a phrase that rose only by chance."""

_FEW_CASES = 30


def examine(job: Job) -> Findings:
    labelled = chain((("cases", text) for text in job.texts.now), (("", text) for text in everyday()))
    terms = keywords(labelled, MAX_KEYWORDS).get("cases", [])
    return Findings(rising(job), [each.term for each in terms], draw(job.figures, terms, job.language))


def rising(job: Job) -> list[Phrase]:
    """Phrases that are far commoner in the period's cases than in earlier ones, and than in everyday text."""
    now, before = job.texts.now, job.texts.before
    found = list(islice(_against(job, before), MAX_PHRASES))
    # When hate breaks out in a calm group, there are too few earlier cases for anything to stand out from.
    if found or len(before) >= _FEW_CASES or job.figures.trend() != "up":
        return found
    recounted = (
        each._replace(before=sum(map(bool, map(PhraseList([each.text]).find, before))))
        for each in _against(job, [*before, *everyday()])
    )
    sizes = Sizes(len(now), len(before))
    return list(
        islice((each for each in recounted if sizes.grew(each.cases, each.before, GROWTH)), MAX_PHRASES)
    )


def _against(job: Job, background: Sequence[str]) -> Iterator[Phrase]:
    texts, listed = job.texts, PhraseList(job.listed)
    # The watch list ignores punctuation and takes any inflection, so a phrase offered for it shows neither.
    for each in emerging(
        texts.now, background, senders=texts.senders, ordinary=everyday(), punctuation=False, chance=CHANCE
    ):
        text = each.text.replace(STEM, "")
        if each.has_word and len(text) <= MAX_CHARACTERS and text not in job.listed and not listed.find(text):
            yield Phrase(text, each.count, each.senders, each.background)
