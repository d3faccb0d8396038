"""A saved model on a user's labelled rows, and on each register."""

from collections.abc import Sequence
from pathlib import Path

from rich import box
from rich.table import Table

from amhate import folder
from amhate.classifier import Classifier
from amhate.errors import AmhateError
from amhate.heads import KINDS
from amhate.verdict import LABELS
from amhate.workbench.labelled import Item, labels_of, spelt_as, texts_of
from amhate.workbench.report import OVERALL, confusion_of, overall
from amhate.workbench.scheme import HARMLESS_LABELS, HATE_LABELS
from amhate.workbench.trained import Trained

_KIND_OF = dict.fromkeys(HATE_LABELS, "hate") | dict.fromkeys(HARMLESS_LABELS, "normal")
_PRODUCT_NAMES = list(dict.fromkeys([*LABELS, *KINDS]))
_ADVICE = ". Mend it, or use --rename"


def by_class(model: Path | None, items: Sequence[Item]) -> list[Table]:
    """A file that says only `hate` or `normal` is met at that level, by a model with the product's labels."""
    trained = Trained.load(model or folder.BUNDLED)
    names = _PRODUCT_NAMES if trained.labels == LABELS else trained.labels
    truth = labels_of(spelt_as(items, names, _ADVICE))
    merged = {label: kind for label, kind in _KIND_OF.items() if kind in truth and trained.labels == LABELS}
    said = [prediction.label for prediction in trained.predict(texts_of(items))]
    truth, said = ([merged.get(label, label) for label in each] for each in (truth, said))
    confusion = confusion_of(truth, said, names)
    figures = Table(*OVERALL, box=box.MARKDOWN)
    figures.add_row(*overall(confusion))
    return [confusion.table(f"{len(items):,} rows"), figures]


def by_register(model: Path | None, items: Sequence[Item] | None, sources: Path, split: str) -> Table:
    """On the items, or else on the public tweets of one split."""
    from amhate.workbench.registers.report import flagged_table
    from amhate.workbench.registers.study import Study, tweets

    if not sources.is_dir():
        raise AmhateError(
            f"Registers are learnt from the public sources, which {sources} lacks: use --sources."
        )
    classifier, examples = Classifier.load(model), tweets(sources)
    if items:
        rows = [
            (item.text, _KIND_OF.get(item.label, item.label))
            for item in spelt_as(items, _PRODUCT_NAMES, _ADVICE)
        ]
    else:
        rows = [(example.text, example.tag) for example in examples if example.split == split]
    texts, kinds = zip(*rows, strict=True)
    return flagged_table(classifier, texts, Study.of(examples, texts).shares(), kinds)
