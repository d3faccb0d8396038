"""The core's messages in Telegram's form: plain text with entities beside it, so nothing needs escaping."""

import re
from collections.abc import Iterator
from itertools import chain

from telegram import InlineKeyboardButton, InlineKeyboardMarkup, MessageEntity, User
from telegram.constants import MessageLimit

from bot.core.outgoing import Outgoing, Span, units

# Outside code, Telegram makes these live: a mention notifies, and a link or a command can be tapped.
_ADDRESS = r"@\w+|(?<![\w.-])(?:\w+://|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,})[!-~]*"
MENTION_OR_LINK = re.compile(f"({_ADDRESS})", re.A | re.I)
ANYTHING_LIVE = re.compile(rf"({_ADDRESS}|(?<![\w/])/\w+)", re.A | re.I)


def entities(message: Outgoing) -> list[MessageEntity]:
    styles: list[MessageEntity] = []
    quotes: list[MessageEntity] = []
    start = 0
    for span in chain.from_iterable(map(_defused, message.text)):
        length = units(span.text)
        if span.quote:
            opened = (
                quotes.pop().offset if quotes and quotes[-1].offset + quotes[-1].length == start else start
            )
            quotes.append(MessageEntity(MessageEntity.BLOCKQUOTE, opened, start + length - opened))
        if span.style != "plain":
            styles.append(MessageEntity(span.style, start, length))
        if span.url:
            styles.append(MessageEntity(MessageEntity.TEXT_LINK, start, length, url=span.url))
        elif span.mention:
            user = User(span.mention, span.text, is_bot=False)
            styles.append(MessageEntity(MessageEntity.TEXT_MENTION, start, length, user=user))
        start += length
    if len(styles) + len(quotes) > MessageLimit.MESSAGE_ENTITIES:
        # Telegram would drop the last ones, and leave those mentions live.
        return [MessageEntity(MessageEntity.PRE, 0, start)]
    return sorted(quotes + styles, key=lambda entity: entity.offset)


def keyboard(message: Outgoing) -> InlineKeyboardMarkup | None:
    rows = [
        [InlineKeyboardButton(button.label, url=button.url, callback_data=button.data) for button in row]
        for row in message.buttons
    ]
    return InlineKeyboardMarkup(rows) if rows else None


def _defused(span: Span) -> Iterator[Span]:
    """The span in pieces, with any mention or link, and a quotation's commands, set as code."""
    if span.url or span.mention or span.style == "code":
        yield from [span] if span.text else []
        return
    for index, text in enumerate((ANYTHING_LIVE if span.quote else MENTION_OR_LINK).split(span.text)):
        if text:
            yield Span(text, "code" if index % 2 else span.style, span.quote)
