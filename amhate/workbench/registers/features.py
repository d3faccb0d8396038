"""The two descriptions of a text that registers are learnt from: linguistic features, and embeddings."""

import math
import re
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer

from amhate.ngrams import Floats, View, features
from amhate.text.normalise import normalise
from amhate.text.tokens import WORD

_DIMENSIONS, _BITS = 100, 16
_FITTED_ON = 8_000

# The corpora turned emoji into question marks and links into URL. Neither is the writer's own.
_ARTEFACTS = re.compile(r"\?{2,}|\bURL\b")

# Each is counted in normalised text, so homophone letters are written in their merged form.
_MARKERS = {
    "you, familiar": r"\b(?:[አያላባካ]ን[ተቺች]|[እየለበከ]ናን?ተ)|\b(?:ነህ|ነሽ|ናችሁ|ናቹ)\b",
    "second-person ending": r"\w{2}(?:[ህሽክ]|ችሁ|ቹህ?)[ንውም]?\b",
    "you, polite": r"\b(?:እርስዎ|ክቡር|ክብርት)|\w{2}ዎት?\b",
    "I": r"\b(?:እኔ|[የለበከ]ኔ|ነኝ)|\w(?:ለሁ|ኩ|ኛል)\b",
    "we": r"\b(?:እኛ|[የለበከ]ኛ|ነን)|\w(?:ለን|ችን)\b",
    "prohibition": r"\b(?:አት|እንዳት)\w{2}",
    "spoken particle": r"\b(?:እኮ|ደሞ|አረ|እረ|እንዴ|በቃ|ቲሽ|ምነው|አይ|ወይ|እስኪ|እንደው|ምናምን|አቦ|በል|ድሮም|መቼም|አዎ|እሺ)\b",
    "contraction": r"\b(?:ሚ\w{3}|ምት\w{2}|እሚ\w|እምት|አደል|አደለ|ያረ[ግገጋ]|ማረግ|እሄ|እዚ\b|ከዚ\b|እነዚ\b|እንዲ\b|እንደዚ\b|ከዛ)",
    "pointing": r"\b(?:ይሄ|ይች|ያ\b|እነዚህ|እሱ|እነሱ)",
    "question word": r"\b(?:ምን|ማን|ለምን|እንዴት|የት|መቼ|ስንት|የምን)",
    "abuse": r"ደደብ|ደነዝ|ደንቆሮ|ጅል|አህያ|ውሻ|ቆሻሻ|ሌባ|ሆዳም|ባንዳ|ባለጌ|ምድረ|ሰይጣን|መሀይም|ድንጋይ",
    "copula": r"\b(?:ነው|ናቸው|ነበር|አይደለም)\b",
    "plain link": r"\b(?:ግን|እንጂ|እና|ብቻ|ደግሞ|ማለት)\b",
    "written link": r"\b(?:ሲሆን|መሆኑን|መሆናቸውን|በመሆኑ|እንዲሁም|ዘንድ|በተጨማሪም?|በተመለከተ|አስመልክቶ|ተከትሎ|በኩል)\b",
    "reporting verb": r"ገለጸ|ገልጸ|ገልጿ|አስታወቀ|አስታውቀ|አስታውቋ|ተናገሩ|ተባለ|ተብሏል|ብለዋል|ተሰማ\b",
    "title or office": r"\b(?:አቶ|ዶክተር|ዶ/ር|ወ/ሮ|ጠቅላይ)|ሚኒስ[ትቴ]ር|ኮሚሽን|ምክር ቤት|ዞን|ወረዳ|አስተዳደር|መግለጫ",
    "perfect": r"\w[ዋሏቷጿቋሷሯኗቧዷጓ]ል\b",
    "verbal noun": r"\b[ለበከ]?[መማ]\w{2,}(?:ቸው|[ሉሙሩሱቁቡቱኑዱጉጡ])ን\b",
    "passive relative": r"\b(?:የተ|በተ|እየተ)\w{2}",
    "relative": r"\b(?:የሚ|በሚ|እንደሚ|የማይ)\w{2}",
    "genitive": r"\bየ\w{2}",
    "preposition": r"\b[በለከ]\w{3}",
    "plural": r"\w[ሎሞሮሶቶቾኖኞኮዎዞዮዶጆጎጦፎቦ]ች",
    "abstract noun": r"\w{2}(?:ነት|[ላማራሳታናካዋዛያዳጋ]ዊ)",
    "Latin word": r"[a-z]{2,}",
    "number": r"\d+",
    "hashtag": "#",
    "exclamation": "!",
    "question": r"\?",
    "comma": "[,;]",
    "full stop": r"\.+|::",
    "drawn out": r"([^\W\d]|!)\1",
}
_PATTERNS = [re.compile(pattern) for pattern in _MARKERS.values()]


def plain(text: str) -> str:
    return normalise(_ARTEFACTS.sub(" ", text))


def linguistic(texts: Sequence[str]) -> Floats:
    """Lengths, and how often each marker of speech or of writing occurs, in texts that went through `plain`."""
    rows = []
    for text in texts:
        lengths = [len(word) for word in WORD.findall(text)] or [0]
        count = len(lengths)
        shape = [math.log(count), sum(lengths) / count, sum(length > 5 for length in lengths) / count]
        # The root keeps one repeated marker from outweighing the rest.
        rows.append(shape + [math.sqrt(len(pattern.findall(text)) / count) for pattern in _PATTERNS])
    return _standard(np.array(rows))


def embeddings(texts: Sequence[str]) -> Floats:
    """Latent semantic analysis of the texts' own character n-grams."""
    buckets, starts = features([View(texts, range(2, 5))], [0] * len(texts), _BITS)
    counts = csr_array((np.ones(len(buckets), np.float32), buckets, np.append(starts, len(buckets))))
    weighted = TfidfTransformer().fit_transform(counts)
    sample = weighted[:: 1 + len(texts) // _FITTED_ON]
    projection = TruncatedSVD(min(_DIMENSIONS, len(texts) // 3), n_iter=3, random_state=0).fit(sample)
    return _standard(projection.transform(weighted))


def _standard(table: np.ndarray) -> Floats:
    return np.asarray((table - table.mean(axis=0)) / np.maximum(table.std(axis=0), 1e-6), np.float32)
