"""Every message is translated, once, with the same placeholders."""

import ast
import re
from pathlib import Path
from string import Formatter

from babel.messages.pofile import read_po

import bot
from bot.core.i18n import spoken, translator

SOURCE = Path(bot.__file__).parent


def messages():
    """Read from the syntax tree: before Python 3.12, Babel can't see into an f-string."""
    found = set()
    for path in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Constant):
                name = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
                found |= {node.args[0].value} if name in {"t", "N_"} else set()
    return found


def translations():
    found = []
    for path in (SOURCE / "locales/am").iterdir():
        with path.open("rb") as stream:
            found += [(each.id, each.string) for each in read_po(stream, abort_invalid=True) if each.id]
    return found


def test_the_catalogues_hold_exactly_the_messages_in_use():
    assert messages() == {english for english, amharic in translations() if amharic}


def test_catalogues_that_share_a_message_agree():
    merged = dict(translations())
    assert [english for english, amharic in translations() if merged[english] != amharic] == []


def test_a_translation_keeps_the_placeholders_and_the_commands():
    def fixed(text):
        names = {name for _, name, _, _ in Formatter().parse(text) if name}
        return names, set(re.findall(r"(?<![^\s(])/[a-z]+", text))

    assert [english for english, amharic in translations() if fixed(english) != fixed(amharic)] == []


def test_a_value_is_never_read_as_a_template():
    assert translator("am")("From: {name}", name="{name.__class__}") == "ላኪ፦ {name.__class__}"


def test_only_an_amharic_app_overrides_the_groups_language():
    assert [spoken(tag, "en") for tag in ("am-ET", "en", None)] == ["am", "en", "en"]
    assert spoken("en", "am") == "am"
