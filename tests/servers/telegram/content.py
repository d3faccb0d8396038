"""Telegram's rules for what a bot's message may hold."""

import re

from tests.servers.telegram.chats import bad_request
from tests.servers.telegram.world import utf16_length

LIMITS = {"text": (4096, "message is too long"), "caption": (1024, "message caption is too long")}
MOST_ENTITIES = 100
MOST_BUTTONS = 100
MOST_IN_A_ROW = 8
DETECTED = {"mention": r"(?<!\w)@\w{4,32}", "url": r"https?://\S+", "bot_command": r"(?<![\w/])/[A-Za-z]\w*"}


def content(params, kind):
    """The text (or caption), entities and keyboard of the message that a call makes."""
    if "parse_mode" in params:
        raise bad_request("can't parse entities: this server takes only explicit entities")
    text = params.get(kind, "")
    limit, too_long = LIMITS[kind]
    if kind == "text" and not text.strip():
        raise bad_request("message text is empty")
    if utf16_length(text) > limit:
        raise bad_request(too_long)
    key = "entities" if kind == "text" else "caption_entities"
    fields = {kind: text, key: _entities(text, params.get(key, [])), **keyboard(params)}
    return {name: value for name, value in fields.items() if value}


def keyboard(params):
    rows = params.get("reply_markup", {}).get("inline_keyboard", [])
    if sum(map(len, rows)) > MOST_BUTTONS or any(len(row) > MOST_IN_A_ROW for row in rows):
        raise bad_request("reply markup is too long")
    for button in (button for row in rows for button in row):
        if "url" in button:
            if not button["url"].startswith(("https://", "http://", "tg://")):
                raise bad_request("BUTTON_URL_INVALID")
        elif not 1 <= len(button.get("callback_data", "").encode()) <= 64:
            raise bad_request("BUTTON_DATA_INVALID")
    return {"reply_markup": {"inline_keyboard": rows}} if rows else {}


def _entities(text, given):
    """Telegram drops entities past the hundredth, and finds mentions, links and commands outside code."""
    for entity in given:
        if entity["length"] <= 0 or not 0 <= entity["offset"] <= utf16_length(text) - entity["length"]:
            raise bad_request("can't parse entities: entity is outside of the text")
    entities = given[:MOST_ENTITIES]
    code = [range(e["offset"], e["offset"] + e["length"]) for e in entities if e["type"] in ("code", "pre")]
    for kind, pattern in DETECTED.items():
        for match in re.finditer(pattern, text):
            offset = utf16_length(text[: match.start()])
            if not any(offset in span for span in code):
                entities.append({"type": kind, "offset": offset, "length": utf16_length(match[0])})
    return entities
