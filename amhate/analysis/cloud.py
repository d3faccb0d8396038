"""Draws keywords as word clouds."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from math import ceil
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image
from wordcloud import WordCloud

from amhate.analysis.fonts import BOLD, alphabet, use_fonts
from amhate.analysis.keywords import Keyword

MAX_PANELS = 12

# The colours carry no meaning. All are dark enough to read on white.
_INKS = ("#1b2733", "#00695c", "#55626e")
# Finding room for a word costs time by the pixel, so the layout is done at a third of the size.
_SCALE = 3


def cloud(terms: Sequence[Keyword], width: int, height: int, font: Path = BOLD) -> Image.Image | None:
    """A cloud of the terms that the font can draw, or None if there are none."""
    weights = {each.term: each.score for each in terms if alphabet(font).issuperset(each.term)}
    if not weights:
        return None
    inks = cycle(_INKS)
    layout = WordCloud(
        str(font),
        width // _SCALE,
        height // _SCALE,
        scale=_SCALE,
        margin=9,
        prefer_horizontal=1,
        min_font_size=11,
        max_font_size=28,
        relative_scaling=0.35,
        background_color="white",
        color_func=lambda *_, **__: next(inks),
        random_state=0,
    )
    picture: Image.Image = layout.generate_from_frequencies(weights).to_image()
    return picture


def clouds(classes: Mapping[str, Sequence[Keyword]], font: Path = BOLD) -> Figure | None:
    """A titled cloud for each class that has one."""
    drawn = {label: cloud(terms, 1080, 660, font) for label, terms in list(classes.items())[:MAX_PANELS]}
    panels = {label: picture for label, picture in drawn.items() if picture}
    if not panels:
        return None
    use_fonts()
    columns = min(2, len(panels))
    rows = ceil(len(panels) / columns)
    figure = Figure((5.6 * columns, 3.9 * rows), dpi=200, layout="constrained")
    for number, (label, picture) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, columns, number)
        axes.imshow(picture)
        axes.set_axis_off()
        title = "".join(letter for letter in label[:40] if letter in alphabet(font))
        axes.set_title(title, font=font, fontsize=14)
    return figure
