"""Every text that a Discord message carries."""

import re
from collections.abc import Iterator
from typing import Any

from bot.discord import Json

# The parts of a message that can hold words, the fields within them that are prose, and those that lead on.
PARTS = ("embeds", "poll", "components", "attachments")
PROSE = frozenset({"content", "title", "description", "name", "value", "text", "label", "placeholder"})
NESTED = frozenset({
    "fields", "footer", "author", "question", "answers", "poll_media", "components", "accessory", "options",
    "items",
})  # fmt: skip
BLOCK_QUOTE = re.compile(r"^(?:>>> ((?s:.*))|> (.*)\n?)", re.MULTILINE)


def carried(message: Json) -> tuple[list[str], list[str]]:
    """What the sender wrote or forwarded, and what the message shows of other people's words."""
    content = message.get("content") or ""
    written, quoted = [content], []
    if "> " in content:
        written = [BLOCK_QUOTE.sub("", content)]
        quoted = [rest or line for rest, line in BLOCK_QUOTE.findall(content)]
    for part in PARTS:
        if found := message.get(part):
            for item in found if isinstance(found, list) else [found]:
                (quoted if part == "embeds" and is_preview(item, message) else written).extend(_prose(item))
    for snapshot in message.get("message_snapshots") or ():
        forwarded, quoted_there = carried(snapshot["message"])
        written += forwarded
        quoted += quoted_there
    return [text for text in written if text.strip()], quoted


def is_preview(embed: Json, message: Json) -> bool:
    """Whether Discord made the embed from a link, so that its words are the linked page's."""
    by_program = "webhook_id" in message or message.get("author", {}).get("bot")
    if by_program or "://" not in (message.get("content") or ""):
        return bool(embed.get("type", "rich") != "rich")
    return True


def _prose(node: Any) -> Iterator[str]:
    if isinstance(node, list):
        for item in node:
            yield from _prose(item)
    elif isinstance(node, dict):
        for key, value in node.items():
            if key in NESTED:
                yield from _prose(value)
            elif key == "filename":
                yield re.sub(r"\.\w{1,5}$", "", value).replace("_", " ")
            elif key in PROSE and isinstance(value, str):
                yield value
