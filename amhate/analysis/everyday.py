"""Model-written everyday chat, against which a group's cases stand out."""

from functools import cache
from importlib.resources import files

_KINDS = ("everyday", "friendly")


@cache
def everyday() -> tuple[str, ...]:
    """The harmless training rows that hold no placeholder."""
    folder = files("amhate") / "training" / "written"
    tables = sorted(path.name for path in folder.iterdir() if path.name.endswith(".tsv"))
    rows = (
        line.partition("\t")
        for name in tables
        if not name.startswith("test_")
        for line in (folder / name).read_text("utf-8").splitlines()
    )
    return tuple(text for kind, _, text in rows if kind in _KINDS and "{" not in text)
