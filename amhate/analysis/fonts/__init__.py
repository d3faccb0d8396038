"""The Ethiopic and Latin font that installs with the package."""

from functools import cache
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


@cache
def alphabet(font: Path) -> frozenset[str]:
    """The characters that a font can draw."""
    from matplotlib.ft2font import FT2Font

    return frozenset(map(chr, FT2Font(str(font)).get_charmap()))
