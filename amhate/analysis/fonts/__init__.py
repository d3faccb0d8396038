"""The Ethiopic and Latin font that installs with the package."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

REGULAR = Path(__file__).with_name("NotoSansEthiopic-Regular.ttf")
BOLD = Path(__file__).with_name("NotoSansEthiopic-Bold.ttf")


@cache
def use_fonts() -> None:
    """Makes matplotlib draw with it, and take a `$` as text."""
    from matplotlib import font_manager, rcParams

    for path in (REGULAR, BOLD):
        font_manager.fontManager.addfont(path)
    rcParams["font.family"] = ["Noto Sans Ethiopic", "DejaVu Sans"]
    rcParams["text.parse_math"] = False


def font_for(words: Sequence[str]) -> Path:
    """Ours if it draws most of the words, or else the installed font that draws the most."""
    from matplotlib.font_manager import fontManager

    def drawn(font: Path) -> int:
        with suppress(OSError, RuntimeError):
            letters = alphabet(font)
            return sum(map(letters.issuperset, words))
        return 0

    if 2 * drawn(BOLD) >= len(words):
        return BOLD
    # The last-resort font has every character, as a box.
    installed = {Path(each.fname) for each in fontManager.ttflist if "Last Resort" not in each.name}
    return max([BOLD, *sorted(installed)], key=drawn)


@lru_cache(maxsize=4)
def alphabet(font: Path) -> frozenset[str]:
    """The characters that a font can draw."""
    from matplotlib.ft2font import FT2Font

    return frozenset(map(chr, FT2Font(str(font)).get_charmap()))
