"""Telegram's updates as the core's events."""

import logging
import re
from zlib import crc32

from bot.core.events import (
    Added,
    AdminsChanged,
    Chat,
    Command,
    Cursor,
    Event,
    Message,
    Migrated,
    Place,
    Press,
    Removed,
    Sender,
    Target,
)
from bot.core.menu import COMMANDS
from bot.telegram.texts import Json, quoted, written

log = logging.getLogger(__name__)

ADMIN_STATUSES = ("creator", "administrator")
# What makes a message with no text count as one, unlike a join or a pin.
MEDIA = frozenset({
    "photo", "live_photo", "video", "video_note", "voice", "audio", "animation", "document", "sticker",
    "paid_media", "story", "dice", "location",
})  # fmt: skip
COMMAND = re.compile(r"\s*/(?P<name>\w+)(?:@(?P<bot>\w+))?(?P<args>\s.*)?", re.DOTALL)
SUPERGROUP_ID_BASE = -(10**12)


class Reader:
    """Reads the updates of one bot."""

    def __init__(self, bot_id: int, username: str) -> None:
        self._id, self._username = bot_id, username.lower()
        self.key = f"telegram:{bot_id}"

    def cursor(self, update: Json) -> Cursor:
        """Marks one update. Its id alone would not: after an idle week the ids start again at random."""
        body: Json = update.get("message") or update.get("callback_query") or {}
        identity = (
            f"{body.get('id')} {body.get('message_id')} {body.get('date')} {body.get('chat', {}).get('id')}"
        )
        return Cursor(self.key, update["update_id"] % 2**31 << 32 | crc32(identity.encode()))

    def events(self, updates: list[Json]) -> list[Event]:
        """An update that can't be read is skipped, so that it doesn't block those behind it."""
        events = []
        for update in updates:
            try:
                if event := self._event(update, self.cursor(update)):
                    events.append(event)
            except Exception as error:
                log.error("Skipped Telegram update %s: %s", update.get("update_id"), type(error).__name__)
        return events

    def _event(self, update: Json, cursor: Cursor) -> Event | None:
        if raw := update.get("message") or update.get("channel_post"):
            if raw["chat"]["type"] == "private":
                return self._private(raw, cursor)
            return self._change(raw, cursor) or self._command(raw, cursor) or _message(raw, cursor)
        if raw := update.get("edited_message") or update.get("edited_channel_post"):
            return None if raw["chat"]["type"] == "private" else _message(raw, cursor, edited=True)
        if raw := update.get("callback_query"):
            return _press(raw, cursor)
        if raw := update.get("my_chat_member"):
            return _own_membership(raw, cursor)
        if (raw := update.get("chat_member")) and any(
            raw[side]["status"] in ADMIN_STATUSES for side in ("old_chat_member", "new_chat_member")
        ):
            return AdminsChanged(group=_chat(raw), cursor=cursor)
        return None

    def _change(self, raw: Json, cursor: Cursor) -> Event | None:
        if "migrate_to_chat_id" in raw:
            return Migrated(old=raw["chat"]["id"], new=raw["migrate_to_chat_id"], cursor=cursor)
        if "migrate_from_chat_id" in raw:
            return Migrated(old=raw["migrate_from_chat_id"], new=raw["chat"]["id"], cursor=cursor)
        if "new_chat_members" in raw and any(user["id"] == self._id for user in raw["new_chat_members"]):
            return Added(group=_chat(raw), place=_place(raw), by=_sender(raw), cursor=cursor)
        return None

    def _typed(self, raw: Json) -> tuple[str, str] | None:
        """The name and arguments of a command to this bot. A forwarded one is somebody else's."""
        match = COMMAND.fullmatch(raw.get("text", ""))
        if not match or "forward_origin" in raw or (match["bot"] or self._username).lower() != self._username:
            return None
        return match["name"].lower(), (match["args"] or "").strip()

    def _private(self, raw: Json, cursor: Cursor) -> Command | None:
        texts = written(raw)
        if not texts and MEDIA.isdisjoint(raw):
            return None
        name, args = self._typed(raw) or ("check", "\n".join(texts))
        if name == "check" and not args:
            args = "\n".join(written(_replied(raw) or {}) or quoted(raw))
        return Command(
            name=name if name in COMMANDS else "help",
            args=args,
            sender=_sender(raw),
            group=None,
            place=_place(raw),
            private=True,
            target=_target(raw),
            handle=raw["message_id"],
            cursor=cursor,
        )

    def _command(self, raw: Json, cursor: Cursor) -> Command | None:
        name, args = self._typed(raw) or ("", "")
        # An answer to a channel's post would go out to all its readers.
        if name not in COMMANDS or raw["chat"]["type"] == "channel" or raw.get("is_automatic_forward"):
            return None
        message, replied = _message(raw), _replied(raw)
        if message is None or message.sender.kind == "relay":
            return None
        return Command(
            name=name,
            args=args,
            sender=message.sender,
            group=message.group,
            place=message.place,
            private=False,
            target=_target(raw),
            reply_to=_message(replied) if replied else None,
            message=message,
            sections=message.sections,
            handle=message.id,
            cursor=cursor,
        )


def _message(raw: Json, cursor: Cursor | None = None, *, edited: bool = False) -> Message | None:
    texts = written(raw)
    if not texts and MEDIA.isdisjoint(raw):
        return None
    place = _place(raw)
    return Message(
        group=_chat(raw),
        place=place,
        id=raw["message_id"],
        sender=_sender(raw),
        texts=tuple(texts),
        quoted="\n".join(quoted(raw)),
        sent_at=raw.get("edit_date") or raw["date"],
        edited=edited,
        album=raw.get("media_group_id"),
        # A forum's General topic has the id 1, which its messages leave out.
        sections=(place.topic or 1,) if place.topic or raw["chat"].get("is_forum") else (),
        link=_link(raw["chat"], place, raw["message_id"]),
        cursor=cursor,
    )


def _press(query: Json, cursor: Cursor) -> Press | None:
    if not (raw := query.get("message")):
        return None
    private = raw["chat"]["type"] == "private"
    return Press(
        sender=_person(query["from"]),
        group=None if private else _chat(raw),
        place=_place(raw),
        private=private,
        data=query.get("data", ""),
        message_id=raw["message_id"],
        handle=query["id"],
        cursor=cursor,
    )


def _own_membership(change: Json, cursor: Cursor) -> Event | None:
    if change["chat"]["type"] == "private":
        return None
    group, by, member = _chat(change), _person(change["from"]), change["new_chat_member"]
    if member["status"] in ("left", "kicked") or not member.get("is_member", True):
        return Removed(group=group, cursor=cursor)
    # A channel's readers can do nothing with a greeting, so it goes to whoever added the bot.
    place = Place(by.id if change["chat"]["type"] == "channel" else group.id)
    return Added(group=group, place=place, by=by, cursor=cursor)


def _chat(raw: Json) -> Chat:
    return Chat(raw["chat"]["id"], raw["chat"].get("title", ""))


def _place(raw: Json) -> Place:
    # Outside forums, `message_thread_id` names a chain of replies.
    return Place(raw["chat"]["id"], raw.get("message_thread_id") if raw.get("is_topic_message") else None)


def _sender(raw: Json) -> Sender:
    """With `sender_chat`, `from` is a placeholder that every such sender shares."""
    if "sender_chat" not in raw and "from" in raw:
        return _person(raw["from"])
    chat = raw.get("sender_chat") or raw["chat"]
    own = chat["id"] == raw["chat"]["id"] or raw.get("is_automatic_forward", False)
    return Sender(chat["id"], chat.get("title", ""), "group" if own else "channel", admin=own)


def _person(user: Json) -> Sender:
    name = f"{user.get('first_name', '')} {user.get('last_name', '')}".strip()
    return Sender(
        user["id"], name, "relay" if user.get("is_bot") else "member", language=user.get("language_code")
    )


def _replied(raw: Json) -> Json | None:
    """In a forum topic, a message that answers nothing is given as a reply to the topic's opener."""
    replied: Json | None = raw.get("reply_to_message")
    return None if replied is None or "forum_topic_created" in replied else replied


def _target(raw: Json) -> Target | None:
    mentioned = (
        entity["user"]["id"] for entity in raw.get("entities", ()) if entity["type"] == "text_mention"
    )
    return next((Target("member", user) for user in mentioned), None)


def _link(chat: Json, place: Place, message_id: int) -> str | None:
    if chat["type"] == "group":
        return None
    name = chat.get("username") or f"c/{SUPERGROUP_ID_BASE - chat['id']}"
    return (
        f"https://t.me/{name}/{place.topic}/{message_id}"
        if place.topic
        else f"https://t.me/{name}/{message_id}"
    )
