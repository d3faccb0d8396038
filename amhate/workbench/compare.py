"""Several architectures on one split, side by side."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from amhate.analysis.fonts import BOLD, alphabet, use_fonts
from amhate.workbench.labelled import Dataset
from amhate.workbench.report import Result, measure
from amhate.workbench.settings import Settings
from amhate.workbench.training import check, train

CHART = "compare.png"
_BLUE = "#0072b2"
_LABEL_LETTERS = 20


def compare(dataset: Dataset, runs: Sequence[Settings], out: Path) -> list[Result]:
    """Trains each into a folder of its own under `out`, and draws the chart there."""
    for settings in runs:
        check(settings, out / settings.arch)
    seconds = {each.arch: train(dataset, each, out / each.arch)["seconds"] for each in runs}
    results = [measure(arch, out / arch, dataset, taken) for arch, taken in seconds.items()]
    chart(results).savefig(out / CHART)
    return results


def chart(results: Sequence[Result]) -> Figure:
    """A row for each model: accuracy with its interval, F1 by class, speed and size."""
    use_fonts()
    first = results[0].confusion
    classes = [name for name, rows in zip(first.classes, first.support, strict=True) if rows]
    widths = (3.2, max(2.5, min(16, 0.8 * len(classes))), 2.2, 2.2)
    figure = Figure((sum(widths) + 1, 1.9 + 0.45 * len(results)), dpi=130, layout="constrained")
    accuracy, by_class, speed, size = figure.subplots(1, 4, sharey=True, width_ratios=widths)
    rows = range(len(results))

    for row, result in enumerate(results):
        value, low, high = result.confusion.accuracy()
        accuracy.plot([low, high], [row, row], color=_BLUE)
        accuracy.plot(value, row, "o", color=_BLUE)
        accuracy.annotate(f"{value:.1%}", (value, row), (0, 5), textcoords="offset points", ha="center")
    accuracy.set_title(f"Accuracy, 95% interval ({first.support.sum():,} rows)")
    accuracy.set_yticks(rows, [result.name for result in results])

    f1 = [[each.confusion.f1[each.confusion.classes.index(name)] for name in classes] for each in results]
    by_class.imshow(f1, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for row, values in enumerate(f1):
        for column, value in enumerate(values):
            colour = "white" if value > 0.6 else "black"
            by_class.text(column, row, f"{value:.2f}", ha="center", va="center", color=colour)
    # A label in a script that the font lacks goes by its column's number in the table.
    names = [
        name[:_LABEL_LETTERS] if alphabet(BOLD).issuperset(name) else f"class {number}"
        for number, name in enumerate(classes, 1)
    ]
    by_class.set_xticks(range(len(classes)), names, rotation=30, ha="right")
    by_class.set_title("F1 by class")

    for axes, title, form, amounts in (
        (speed, "Texts a second", "{:,.0f}", [result.texts_a_second for result in results]),
        (size, "Megabytes", "{:.1f}", [result.megabytes for result in results]),
    ):
        axes.bar_label(axes.barh(rows, amounts, color=_BLUE), fmt=form, padding=3)
        axes.set(title=title, xticks=[], xlim=(0, 1.4 * max(amounts)))
    accuracy.set_ylim(len(results) - 0.5, -0.6)
    for axes in figure.axes:
        axes.spines[:].set_visible(False)
        axes.tick_params(left=False)
    return figure
