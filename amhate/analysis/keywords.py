"""The words that set each class of texts apart, by TF-IDF."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from heapq import nlargest
from math import log
from typing import NamedTuple

from amhate.analysis.lexicon import TYPED
from amhate.text.normalise import normalise
from amhate.text.stems import stems
from amhate.text.tokens import PRONOUNS, WORD

MAX_TERMS = 300_000
"""Distinct words remembered for a class. Past it, the rarer half is forgotten."""

_FEWEST_TEXTS = 2
_LONGEST_TERM = 25
# TF-IDF only dampens the little words of a language, and they are common enough to lead anyway.
_LITTLE_WORDS = """ነው ናቸው ነህ ነሽ ናት ነች ነኝ ነን ናችሁ ነበር እና ግን ወይም ወይ ላይ ውስጥ ጋር ወደ እንደ ስለ ይህ ይሄ ይህን ይሄን
    ይህንን ያ ያን ሁሉ ምን ማን ለምን እንዴት ነገር እኮ እንጂ ብቻ ደግሞ ደሞ አሁን አለ ያለ ያለው የለም አይደለም ማለት ብሎ ብለው ሲሆን
    በጣም ጊዜ ሆኖ የሆነ ከሆነ እንኳን አይነት እንዲህ እዚህ በኋላ አንድ ምንም
    የዚያ የዚህ ከዚያ ከዚህ በዚህ ያንን ሁሉም በሙሉ አለበት አለባቸው በላይ መቼ የለውም ሌላ ብዙ እስከ
    new nw nachew ena gin lay hulu yihe min
    a an the is are was were be been am of to in on at for from by with as and or but if so not no it its this
    that these those my your his our their all do does did have has had will can what who just there url"""
_SKIPPED = PRONOUNS | frozenset(normalise(_LITTLE_WORDS).split())


class Keyword(NamedTuple):
    term: str
    score: float
    texts: int


def keywords(labelled: Iterable[tuple[str, str]], limit: int) -> dict[str, list[Keyword]]:
    """The best terms of each class, from pairs of class and text.

    A term's frequency is the share of the class's texts that hold it, less its share of all the other texts.
    """
    sizes: Counter[str] = Counter()
    typed: dict[str, Counter[str]] = defaultdict(Counter)
    for label, text in labelled:
        sizes[label] += 1
        typed[label].update(set(text.lower().split()))
        if len(typed[label]) > MAX_TERMS:
            typed[label] = Counter(dict(typed[label].most_common(MAX_TERMS // 2)))
    counts, spelt = _terms(typed)
    everywhere = _summed(counts.values())

    def scored(label: str, term: str) -> Keyword:
        own, others = min(counts[label][term], sizes[label]), sizes.total() - sizes[label]
        lead = own / sizes[label] - (everywhere[term] - counts[label][term]) / max(1, others)
        return Keyword(spelt.get(term, term), lead * log(1 + sizes.total() / everywhere[term]), own)

    found = {}
    for label in sizes:
        terms = (scored(label, term) for term, count in counts[label].items() if count >= _FEWEST_TEXTS)
        leading = (each for each in terms if each.score > 0)
        found[label] = nlargest(limit, leading, key=lambda each: (each.score, each.term))
    return found


def _terms(typed: dict[str, Counter[str]]) -> tuple[dict[str, Counter[str]], dict[str, str]]:
    """Each class's counts by term, with inflections folded into a commoner stem; and the usual spellings."""
    words: dict[str, list[str]] = {}
    uses: Counter[str] = Counter()
    spelt: dict[str, str] = {}
    # Each distinct piece of text is normalised once, however often it was typed.
    for piece, count in _summed(typed.values()).most_common():
        words[piece] = [word for word in WORD.findall(normalise(piece)) if _telling(word)]
        for word in words[piece]:
            uses[word] += count
        if len(words[piece]) == 1 and len(as_typed := TYPED.findall(piece)) == 1:
            spelt.setdefault(words[piece][0], as_typed[0])
    term_of = {word: max(stems(word), key=lambda stem: (uses[stem], -len(stem), stem)) for word in uses}
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for label, pieces in typed.items():
        for piece, count in pieces.items():
            for word in words[piece]:
                counts[label][term_of[word]] += count
    return counts, spelt


def _telling(word: str) -> bool:
    return 1 < len(word) <= _LONGEST_TERM and word not in _SKIPPED and not word.isnumeric()


def _summed(counters: Iterable[Counter[str]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for counter in counters:
        total.update(counter)
    return total
