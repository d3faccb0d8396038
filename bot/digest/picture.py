"""The digest's picture, sized to be read on a phone without zooming."""

from collections.abc import Sequence
from io import BytesIO

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from PIL import Image

from amhate.analysis.cloud import cloud
from amhate.analysis.fonts import use_fonts
from amhate.analysis.keywords import Keyword
from amhate.verdict import CATEGORIES
from bot.core.i18n import Language, Translator, translator
from bot.digest import dates
from bot.digest.figures import WEEKS_BEFORE, Figures, Tally
from bot.digest.period import Period
from bot.digest.wording import HEADLINES, NAMES, comparison, per_thousand

WIDTH = 1080
# They differ in lightness or from blue to yellow, which colour-blind readers also see.
COLOURS = {"political": "#56b4e9", "religious": "#e69f00", "racist": "#882255"}

_DPI, _MARGIN = 200, 48
_INK, _GREY = "#1b2733", "#55626e"
_CLOUD_HEIGHT = 390


class _Sheet:
    """A figure that is filled from the top down, in pixels, and then cut to length."""

    _LONGEST = 1900

    def __init__(self) -> None:
        self.figure = Figure((WIDTH / _DPI, self._LONGEST / _DPI), _DPI)
        self.canvas = FigureCanvasAgg(self.figure)
        self.used = _MARGIN - 12

    def write(self, text: str, points: float, colour: str = _INK, weight: str = "normal") -> None:
        self.used += round(points * _DPI / 72 * 1.5)
        where = _MARGIN / WIDTH, 1 - (self.used - points) / self._LONGEST
        drawn = self.figure.text(*where, text, size=points, color=colour, weight=weight)
        drawn.set_fontsize(min(points, points * (WIDTH - 2 * _MARGIN) / drawn.get_window_extent().width))

    def heading(self, text: str) -> None:
        self.used += 26
        self.write(text, 13, weight="bold")

    def axes(self, height: int, indent: int = 0) -> Axes:
        self.used += height
        left, width = _MARGIN + indent, WIDTH - 2 * _MARGIN - indent
        axes = self.figure.add_axes(
            (left / WIDTH, 1 - self.used / self._LONGEST, width / WIDTH, height / self._LONGEST)
        )
        axes.set_axis_off()
        return axes

    def finish(self, footer: Image.Image | None) -> bytes:
        self.canvas.draw()  # type: ignore[no-untyped-call]
        whole = Image.frombuffer("RGBA", (WIDTH, self._LONGEST), self.canvas.buffer_rgba()).convert("RGB")  # type: ignore[no-untyped-call]
        if footer:
            whole.paste(footer, (_MARGIN, self.used))
            self.used += footer.height
        saved = BytesIO()
        whole.crop((0, 0, WIDTH, self.used + _MARGIN - 12)).save(saved, "png", compress_level=3)
        return saved.getvalue()


def draw(figures: Figures, terms: Sequence[Keyword], language: Language) -> bytes:
    """A PNG of the trend, the last seven days, the weeks before and the keywords."""
    use_fonts()
    t, sheet = translator(language), _Sheet()
    sheet.write(dates.span(figures.period, language), 12, _GREY)
    sheet.write(t("No hate") if figures.quiet else t(HEADLINES[figures.trend()]), 21, weight="bold")
    sheet.write(comparison(figures, t), 13)
    _days(sheet, figures, t)
    _weeks(sheet, figures, t)
    if words := cloud(terms, WIDTH - 2 * _MARGIN, _CLOUD_HEIGHT):
        sheet.heading(t("Words in the cases"))
        sheet.used += 8
    return sheet.finish(words)


def _days(sheet: _Sheet, figures: Figures, t: Translator) -> None:
    sheet.heading(t("Hate per 1,000 messages, by day"))
    keys = [Patch(color=COLOURS[category], label=t(NAMES[category])) for category in CATEGORIES]
    sheet.axes(56).legend(
        handles=keys, loc="center left", ncols=3, frameon=False, fontsize=12, labelcolor=_INK,
        borderpad=0, borderaxespad=0, handlelength=0.8, handletextpad=0.5, columnspacing=1.4,
    )  # fmt: skip
    days = Period(figures.period.end).dates
    tallies = [figures.days.get(day, Tally()) for day in days]
    tallest = max(each.rate() for each in tallies)
    axes = sheet.axes(330 if tallest else 70)
    axes.set(xlim=(-0.5, len(days) - 0.5), ylim=(0, (tallest or 1) * 1.2))
    axes.axhline(0, color=_GREY, linewidth=0.8, clip_on=False)
    for at, (day, tally) in enumerate(zip(days, tallies, strict=True)):
        for colour, start, length in _stack(tally):
            axes.bar(at, length, 0.66, start, color=colour, edgecolor="white", linewidth=0.6)
        rate = per_thousand(tally.rate()) if tally.seen else "–"
        _label(axes, rate, (at, tally.rate()), (0, 4), ha="center")
        _label(axes, dates.weekday(day, t.language), (at, 0), (0, -16), ha="center")
        counts = f"{_compact(tally.cases())}/{_compact(tally.seen)}"
        _label(axes, counts, (at, 0), (0, -31), ha="center", size=10.5, color=_GREY)
    sheet.used += 100
    sheet.write(t("Under each day: cases/messages"), 10.5, _GREY)


def _weeks(sheet: _Sheet, figures: Figures, t: Translator) -> None:
    weeks = (Period(figures.period.end).back(times) for times in range(WEEKS_BEFORE, -1, -1))
    tallies = {week: tally for week in weeks if (tally := figures.during(week)).seen}
    if len(tallies) < 2:
        return
    sheet.heading(t("By week"))
    axes = sheet.axes(54 * len(tallies), indent=260)
    axes.set(
        xlim=(0, 1.17 * (max(each.rate() for each in tallies.values()) or 1)), ylim=(len(tallies) - 0.5, -0.5)
    )
    for at, (week, tally) in enumerate(tallies.items()):
        weight = "bold" if week.end == figures.period.end else "normal"
        for colour, start, length in _stack(tally):
            axes.barh(at, length, 0.7, start, color=colour, edgecolor="white", linewidth=0.6)
        since = t("from {day}", day=dates.short(week.start, t.language))
        _label(axes, since, (0, at), (-260 * 72 / _DPI, -4), weight=weight)
        _label(axes, per_thousand(tally.rate()), (tally.rate(), at), (4, -4), weight=weight)


def _stack(tally: Tally) -> list[tuple[str, float, float]]:
    """Each category's colour, and where its part of a bar starts and how long it is."""
    rates = [tally.rate(category) for category in CATEGORIES]
    return [(COLOURS[CATEGORIES[at]], sum(rates[:at]), rate) for at, rate in enumerate(rates) if rate]


def _label(
    axes: Axes, text: str, at: tuple[float, float], shift: tuple[float, float], **style: object
) -> None:
    label = axes.annotate(
        text, at, shift, textcoords="offset points", size=12, color=_INK, annotation_clip=False
    )
    label.set(**style)


def _compact(number: int) -> str:
    return str(number) if number < 1000 else f"{number / 1000:.{int(number < 9950)}f}k"
