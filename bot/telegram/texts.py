"""Every text that a Telegram message carries."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

Json = dict[str, Any]

# The parts of a message that hold what its sender wrote, other than plain text and captions.
ATTACHMENTS = frozenset({
    "poll", "poll_option_added", "checklist", "checklist_tasks_added", "rich_message", "reply_markup",
    "document", "video", "audio", "animation", "contact", "venue", "game", "invoice", "giveaway",
    "forum_topic_created", "forum_topic_edited", "new_chat_title",
})  # fmt: skip
# Within those parts: the fields that are prose, and the ones that lead to more.
PROSE = frozenset({
    "text", "question", "description", "explanation", "option_text", "title", "performer", "address",
    "first_name", "last_name", "name", "prize_description", "summary", "caption", "credit", "expression",
})  # fmt: skip
NESTED = ATTACHMENTS | {
    "options", "tasks", "media", "explanation_media", "inline_keyboard", "blocks", "items", "cells",
}  # fmt: skip
LINKS = frozenset({"entities", "caption_entities", "link_preview_options"})
ETHIOPIC_WORD = re.compile("[ሀ-ፚ]+")


def written(message: Json) -> list[str]:
    """What the sender put in the message, forwards included."""
    texts = [text] if (text := message.get("text") or message.get("caption")) else []
    if not ATTACHMENTS.isdisjoint(message):
        texts += _attached(message)
    return texts


def quoted(message: Json) -> list[str]:
    """What the message shows of other people's words: a quote from another chat, and its links' words.

    A quote from this chat is left out: it was judged when it was posted.
    """
    texts = []
    if external := message.get("external_reply"):
        texts += [*_prose(message.get("quote")), *_attached(external)]
    if not LINKS.isdisjoint(message):
        links = [*message.get("entities", ()), *message.get("caption_entities", ())]
        for link in (*links, message.get("link_preview_options", {})):
            if words := ETHIOPIC_WORD.findall(unquote(link.get("url", ""))):
                texts.append(" ".join(words))
    return texts


def _attached(message: Json) -> list[str]:
    parts = [part for key, part in message.items() if key in ATTACHMENTS]
    return [text for text in _prose(parts) if text.strip()]


def _prose(node: Any) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif isinstance(node, list):
        for item in node:
            yield from _prose(item)
    elif isinstance(node, dict):
        for key, value in node.items():
            if key == "file_name":
                yield re.sub(r"\.\w{1,5}$", "", value).replace("_", " ")
            elif key in NESTED or (key == "caption" and isinstance(value, dict)):
                yield from _prose(value)
            elif key in PROSE:
                yield _flat(value)


def _flat(rich: Any) -> str:
    """Rich text without its formatting, which may start and end inside a word."""
    if isinstance(rich, list):
        return "".join(map(_flat, rich))
    if isinstance(rich, dict):
        return _flat(rich.get("text") or rich.get("expression") or "")
    return str(rich)
