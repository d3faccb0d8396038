"""The core's commands as Discord's slash commands and context menus."""

from typing import Literal

from discord import AppCommandOptionType, AppCommandType, Permissions

from bot.core.i18n import LANGUAGES, N_, translator
from bot.core.menu import COMMANDS, Entry, complete
from bot.core.outgoing import shorten
from bot.discord import Json

MAX_DESCRIPTION = 100
IN_SERVERS, IN_PRIVATE = 0, 1

MENUS = {"Check for hate": "check", "Report to admins": "report"}
"""What a message's context menu offers, and the command that each entry stands for."""

_PICKERS: dict[Literal["member", "role", "section"], tuple[str, AppCommandOptionType, str]] = {
    "member": ("member", AppCommandOptionType.user, N_("The member")),
    "role": ("role", AppCommandOptionType.role, N_("The role")),
    "section": ("channel", AppCommandOptionType.channel, N_("The channel, if not this one")),
}
TARGETS = {name: target for target, (name, _, _) in _PICKERS.items()}
"""A picker's name, and the kind of target that it gives."""


def definitions() -> list[Json]:
    # A slash command can't point at a message, so reporting is in the context menu alone.
    slash = [_slash(entry) for entry in COMMANDS.values() if entry.listed and entry.name != "report"]
    menus = [{"type": AppCommandType.message.value, "name": name, "contexts": [IN_SERVERS]} for name in MENUS]
    return slash + menus


def _slash(entry: Entry) -> Json:
    options: list[Json] = [
        {"type": kind.value, "name": name, "description": _described(description)}
        for name, kind, description in (_PICKERS[target] for target in entry.targets)
    ]
    description = _described(entry.description)
    if entry.argument:
        text = {"type": AppCommandOptionType.string.value, "name": entry.argument, "description": description}
        options.append(text | {"autocomplete": bool(complete(entry.name, ""))})
    return {
        "type": AppCommandType.chat_input.value,
        "name": entry.name,
        "description": description,
        "options": options,
        "contexts": [IN_SERVERS] if entry.targets else [IN_SERVERS, IN_PRIVATE],
        # This only tidies members' menus. The core checks rights itself.
        "default_member_permissions": Permissions.manage_messages.flag if entry.admin else None,
    }


def _described(message: str) -> str:
    """Discord has no Amharic locale to translate a menu into, so each entry carries every language."""
    versions = dict.fromkeys(translator(language)(message) for language in LANGUAGES)
    return shorten(" · ".join(versions), MAX_DESCRIPTION)
