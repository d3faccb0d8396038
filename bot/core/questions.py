"""Text that a member puts to the bot where the group can read it.

People quote hate in order to ask about it, report it or appeal, so it is never held against them. It is still
flagged for the admins to remove, or the command would be a cover for posting anything.
"""

import re

from bot.core.events import Message, Sender

NOBODY = Sender(0, kind="relay")
"""The sender of a question's case."""

_COMMAND = re.compile(r"\s*/(?:check|report|appeal)(?:@\w+)?(?:\s+|$)", re.IGNORECASE)


def is_question(message: Message) -> bool:
    return bool(message.texts and _COMMAND.match(message.texts[0]))


def texts(message: Message) -> tuple[str, ...]:
    """The message's texts, less the command."""
    if message.texts and (command := _COMMAND.match(message.texts[0])):
        return message.texts[0][command.end() :], *message.texts[1:]
    return message.texts
