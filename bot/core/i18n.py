"""Translations. English is the source, and every catalogue in bot/locales/LANGUAGE/ is read as it is."""

from functools import cache
from importlib.resources import files
from typing import Literal, get_args

Language = Literal["am", "en"]
LANGUAGES: tuple[Language, ...] = get_args(Language)


def N_(message: str) -> str:
    """Marks a message for the catalogue, to be translated where it is used."""
    return message


class Translator:
    """Named `t` wherever it is used, which is how messages are found: `t("Hello, {name}", name=name)`."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self._messages: dict[str, str] = {}
        if language != "en":
            from babel.messages.pofile import read_po

            for path in files("bot.locales").joinpath(language).iterdir():
                with path.open("rb") as stream:
                    self._messages |= {str(each.id): str(each.string) for each in read_po(stream) if each.id}

    def __call__(self, message: str, /, **values: object) -> str:
        return (self._messages.get(message) or message).format(**values)


@cache
def translator(language: Language) -> Translator:
    return Translator(language)


def spoken(tag: str | None, otherwise: Language) -> Language:
    """Amharic if someone's app is set to it. An English app says little: few apps offer Amharic."""
    return "am" if tag and tag.lower().split("-")[0] == "am" else otherwise
