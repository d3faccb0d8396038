"""Every text that a Telegram message carries."""

import re
from collections.abc import Iterator, Sequence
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
        texts += _attached(message, without=_added_by_others(message))
    return texts


def quoted(message: Json) -> list[str]:
    """Other people's words in the message: a quote from another chat, links' words, additions to a list.

    A quote from this chat is left out: it was judged when it was posted.
    """
    texts = [*_prose(_added_by_others(message))] if "poll" in message or "checklist" in message else []
    if external := message.get("external_reply"):
        texts += [*_prose(message.get("quote")), *_attached(external)]
    if not LINKS.isdisjoint(message):
        links = [*message.get("entities", ()), *message.get("caption_entities", ())]
        for link in (*links, message.get("link_preview_options", {})):
            if words := ETHIOPIC_WORD.findall(unquote(link.get("url", ""))):
                texts.append(" ".join(words))
    return texts


def _attached(message: Json, without: Sequence[Json] = ()) -> list[str]:
    parts = [part for key, part in message.items() if key in ATTACHMENTS]
    left_out = set(_prose(list(without)))
    return [text for text in _prose(parts) if text.strip() and text not in left_out]


def _added_by_others(message: Json) -> list[Json]:
    """Poll options and tasks that may not be the sender's. Each was judged as its adder's when it came."""
    checklist, options = message.get("checklist", {}), message.get("poll", {}).get("options", ())
    tasks = checklist["tasks"] if checklist.get("others_can_add_tasks") and "edit_date" in message else []
    return [*tasks, *(option for option in options if "addition_date" in option)]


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
