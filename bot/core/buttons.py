"""A button's data: the name of its handler, then that handler's arguments."""

from amhate.verdict import Category
from bot.core.outgoing import MAX_DATA_BYTES, Button
from bot.core.settings import Step

SEPARATOR = ":"


def make(label: str, name: str, *args: object, danger: bool = False) -> Button:
    data = SEPARATOR.join(map(str, (name, *args)))
    assert len(data.encode()) <= MAX_DATA_BYTES
    return Button(label, data, danger=danger)


def rows(buttons: list[Button], width: int) -> list[list[Button]]:
    return [buttons[start : start + width] for start in range(0, len(buttons), width)]


def apply_threshold(group_id: int, category: Category, step: Step, value: float, label: str) -> Button:
    """Sets a threshold from outside the settings panel."""
    return make(label, "apply", group_id, f"{category}.{step}", f"{value:.3f}")
