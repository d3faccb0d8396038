"""The tables of `amhate registers` and `amhate eval --by register`."""

from collections.abc import Sequence
from itertools import islice, permutations
from statistics import fmean

from rich import box
from rich.markup import escape
from rich.table import Table

from amhate.analysis.metrics import proportion
from amhate.analysis.patterns import emerging
from amhate.classifier import Classifier
from amhate.ngrams import Floats
from amhate.workbench.registers.features import plain
from amhate.workbench.registers.seed import REGISTERS
from amhate.workbench.registers.study import FEATURE_SETS, Study
from amhate.workbench.report import interval


def leading(shares: Floats) -> list[str]:
    """The register that each text has most of."""
    return [REGISTERS[at] for at in shares.argmax(axis=1)]


def errors_table(study: Study, rounds: int) -> Table:
    caption = f"Mean squared error on held-out seed texts. The seed's mean shares give {study.baseline:.4f}."
    table = Table("Round", *FEATURE_SETS, caption=caption, box=box.MARKDOWN)
    for number, errors in enumerate(
        zip(*(study.errors(name, rounds) for name in FEATURE_SETS), strict=False)
    ):
        table.add_row(str(number), *(f"{error:.4f}" for error in errors))
    return table


def shares_table(shares: Floats) -> Table:
    table = Table("Register", "Mean share", "Texts that it leads", box=box.MARKDOWN)
    for name, share in zip(REGISTERS, shares.mean(axis=0), strict=True):
        table.add_row(name, f"{share:.1%}", f"{leading(shares).count(name):,}")
    return table


def patterns_table(texts: Sequence[str], shares: Floats, top: int) -> Table:
    """For each ordered pair of registers, the patterns that rise in the first against the second."""
    groups: dict[str, list[str]] = {name: [] for name in REGISTERS}
    for text, name in zip(texts, leading(shares), strict=True):
        groups[name].append(plain(text))
    table = Table("In", "Against", "Pattern", "Share in", "Share against", box=box.MARKDOWN)
    for first, second in permutations(REGISTERS, 2):
        for each in islice(emerging(groups[first], groups[second]), top):
            own, other = each.count / each.sizes.first, each.background / each.sizes.second
            table.add_row(first, second, escape(each.text), f"{own:.1%}", f"{other:.1%}")
    return table


def flagged_table(
    classifier: Classifier, texts: Sequence[str], shares: Floats, kinds: Sequence[str]
) -> Table:
    """How much of each register's hate, and of its harmless text, `balanced` flags."""
    level = classifier.operating_points.levels["balanced"].flag
    flagged = [verdict.hate >= level for verdict in classifier.classify(texts)]
    table = Table("Register", "Hateful", "Flagged (95% interval)", "Harmless", "Flagged", box=box.MARKDOWN)
    for name in REGISTERS:
        cells = []
        for wanted in ("hate", "normal"):
            rows = zip(flagged, kinds, leading(shares), strict=True)
            flags = [flag for flag, kind, register in rows if (kind, register) == (wanted, name)]
            cells += [
                f"{len(flags):,}",
                interval(proportion(fmean(flags), len(flags)), ".1%") if flags else "",
            ]
        table.add_row(name, *cells)
    return table
