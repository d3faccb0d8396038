"""Names of Ethiopia's peoples, faiths and parties. They vary and check the data; they never decide a verdict."""

import re
from typing import Literal, NamedTuple

from amhate.text.normalise import normalise

GroupKind = Literal["ethnic", "religious", "political"]


class Group(NamedTuple):
    """A group's name in Amharic, singular and plural, and in English."""

    one: str
    many: str
    english: str


def _groups(table: str) -> tuple[Group, ...]:
    return tuple(Group(*entry.split()) for entry in table.split(","))


PEOPLES = _groups(
    """አማራ አማሮች Amhara, አማራ አማራዎች Amhara, ኦሮሞ ኦሮሞዎች Oromo, ኦሮሞ ኦሮሞች Oromo, ትግሬ ትግሬዎች Tigrayan,
    ትግራይ ተጋሩ Tegaru, ትግራዋይ ትግራዋዮች Tigrayan, ጉራጌ ጉራጌዎች Gurage, ሶማሌ ሶማሌዎች Somali,
    ሱማሌ ሱማሌዎች Somali, ወላይታ ወላይታዎች Wolayta, ሲዳማ ሲዳማዎች Sidama, አፋር አፋሮች Afar, ጋሞ ጋሞዎች Gamo,
    ሀዲያ ሀዲያዎች Hadiya, ስልጤ ስልጤዎች Silte, ጉሙዝ ጉሙዞች Gumuz, አገው አገዎች Agew, ቅማንት ቅማንቶች Qemant,
    ሀረሪ ሀረሪዎች Harari, ከምባታ ከምባታዎች Kembata, ጌዴኦ ጌዴኦዎች Gedeo, ኑዌር ኑዌሮች Nuer, አኙዋክ አኙዋኮች Anuak,
    ኮንሶ ኮንሶዎች Konso, ጋምቤላ ጋምቤላዎች Gambella, ኤርትራዊ ኤርትራውያን Eritrean, አረብ አረቦች Arab"""
)
BELIEVERS = _groups(
    """ሙስሊም ሙስሊሞች Muslim, እስላም እስላሞች Muslim, ኦርቶዶክስ ኦርቶዶክሶች Orthodox,
    ኦርቶዶክሳዊ ኦርቶዶክሳውያን Orthodox, ክርስቲያን ክርስቲያኖች Christian, ጴንጤ ጴንጤዎች Pentecostal,
    ፕሮቴስታንት ፕሮቴስታንቶች Protestant, ካቶሊክ ካቶሊኮች Catholic, አይሁድ አይሁዶች Jew, ዋቄፈታ ዋቄፈታዎች Waaqeffataa"""
)
FAITHS = _groups(
    """እስልምና እስልምና Islam, ክርስትና ክርስትና Christianity, ኦርቶዶክስ ኦርቶዶክስ Orthodoxy, ተዋህዶ ተዋህዶ Tewahedo,
    ፕሮቴስታንት ፕሮቴስታንት Protestantism, ካቶሊክ ካቶሊክ Catholicism, ዋቄፈና ዋቄፈና Waaqeffanna"""
)
PARTIES = _groups(
    """ብልጽግና ብልጽግናዎች PP, ህወሓት ህወሓቶች TPLF, ኦነግ ኦነጎች OLF, አብን አብኖች NaMA, ኢዜማ ኢዜማዎች Ezema,
    ፋኖ ፋኖዎች Fano, ኦፌኮ ኦፌኮዎች OFC, ኢህአዴግ ኢህአዴጎች EPRDF, ባልደራስ ባልደራሶች Balderas,
    ኢህአፓ ኢህአፓዎች EPRP, ኦህዴድ ኦህዴዶች OPDO, ብአዴን ብአዴኖች ANDM"""
)
GROUPS: dict[GroupKind, tuple[Group, ...]] = {
    "ethnic": PEOPLES,
    "religious": BELIEVERS + FAITHS,
    "political": PARTIES,
}

KINDS: dict[str, GroupKind] = {
    normalise(name): kind
    for kind, groups in GROUPS.items()
    for group in groups
    for name in (*group, f"{group.english}s")
}
NAME = re.compile(
    rf"\b(?P<before>(?:እንደ|ስለ|ወደ|[የለበከ])?)(?P<name>{'|'.join(KINDS)})(?P<after>(?:ነት)?ን?[ምናስ]?)\b"
)
"""A group's name in normalised text, with its affixes."""


def group_of(word: str) -> GroupKind | None:
    """The kind of group that a normalised word names, if any."""
    match = NAME.fullmatch(word)
    return KINDS[match["name"]] if match else None
