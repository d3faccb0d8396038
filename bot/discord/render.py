"""The core's messages as Discord's JSON."""

import re

from discord import ButtonStyle, ComponentType, MessageFlags

from bot.core.outgoing import Button, Outgoing, Span, Text, shorten, units
from bot.discord import Json

MAX_CONTENT = 2000
MAX_DESCRIPTION = 4096

# The colon keeps a member's address from becoming a link, inside which backslashes would show.
_MARKUP = re.compile(r"[\\*_~`|<\[\]]|:(?=//)")
_LINE_MARKUP = re.compile(r"^( *)([>#-])")


def payload(message: Outgoing, *, ephemeral: bool = False) -> Json:
    """Names every part, so that it also serves to replace an earlier message."""
    text = markdown(message.text, ephemeral=ephemeral)
    body: Json = {
        "content": text,
        "embeds": [],
        "flags": MessageFlags.suppress_embeds.flag,
        "allowed_mentions": {"parse": []},
        "components": [
            {"type": ComponentType.action_row.value, "components": [_button(each) for each in row]}
            for row in message.buttons
        ],
    }
    if units(text) > MAX_CONTENT:
        body |= {"content": "", "embeds": [{"description": shorten(text, MAX_DESCRIPTION)}], "flags": 0}
    if ephemeral:
        body["flags"] |= MessageFlags.ephemeral.flag
    if message.attachment:
        body["attachments"] = [{"id": "0", "filename": message.attachment.name}]
    return body


def markdown(text: Text, *, ephemeral: bool = False) -> str:
    lines = [""]
    quoted = set()
    for span in text:
        for number, piece in enumerate(span.text.split("\n")):
            if number:
                lines.append("")
            if span.quote and (piece or number):
                quoted.add(len(lines) - 1)
            lines[-1] += _styled(span, piece)
        if span.mention and ephemeral:
            # Discord draws a mention as the member's name, and a spoiler hides it from nobody who taps.
            lines[-1] += f" <@{span.mention}>"
    lines = [_LINE_MARKUP.sub(r"\1\\\2", line) for line in lines]
    return "\n".join(f"> {line}" if number in quoted else line for number, line in enumerate(lines))


def _styled(span: Span, piece: str) -> str:
    # Markdown's marks must touch the words, so spaces stay outside them.
    words = piece.strip()
    if not words:
        return piece
    shown = _MARKUP.sub(r"\\\g<0>", words)
    if span.style == "code" and "`" not in words:
        shown = f"`{words}`"
    elif span.style == "bold":
        shown = f"**{shown}**"
    if span.url:
        shown = f"[{shown}](<{span.url}>)"
    return piece.replace(words, shown, 1)


def _button(button: Button) -> Json:
    shown = {"type": ComponentType.button.value, "label": button.label}
    if button.url:
        return shown | {"style": ButtonStyle.link.value, "url": button.url}
    style = ButtonStyle.danger if button.danger else ButtonStyle.secondary
    return shown | {"style": style.value, "custom_id": button.data}
