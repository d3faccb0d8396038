"""Chat exports and files of texts, as the messages of one group."""

import io
import time
from collections.abc import Iterator
from datetime import tzinfo
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from amhate.errors import AmhateError
from amhate.files import open_bytes, read_rows
from bot.core.events import Chat, Message, Place, Sender, SenderKind
from bot.discord import texts as discord_texts
from bot.replay.dates import seconds
from bot.replay.json_stream import JsonError, JsonStream
from bot.telegram import texts as telegram_texts

Json = dict[str, Any]

GROUP = 1
_PLACE = Place(GROUP)
# DiscordChatExporter names the types that it knows, and numbers a program's answers to commands.
_DISCORD_SPOKEN = frozenset({"Default", "Reply", "20", "23"})


class Entry(NamedTuple):
    id: int | str
    """By which to find it in the file: an export's message id, or a row's line."""
    message: Message


class _Said(NamedTuple):
    sender: Sender
    at: float
    texts: list[str]
    quoted: list[str]


def read(path: Path, zone: tzinfo, *, progress: bool = False) -> Iterator[Entry]:
    """Every message, in order. A time that names no zone is in `zone`."""
    return (_export if path.suffix.lower() == ".json" else _table)(path, zone, progress)


def _entry(identifier: int | str, number: int, group: Chat, said: _Said) -> Entry:
    message = Message(
        group=group,
        place=_PLACE,
        id=number,
        sender=said.sender,
        texts=tuple(map(_whole, said.texts)),
        quoted=_whole("\n".join(said.quoted)),
        sent_at=said.at,
    )
    return Entry(identifier, message)


def _table(path: Path, zone: tzinfo, progress: bool) -> Iterator[Entry]:
    group, at = Chat(GROUP, path.stem), time.time()
    for line, cells in read_rows(path, optional=("sender", "date"), progress=progress):
        if date := cells["date"]:
            try:
                at = seconds(date, zone)
            except ValueError as error:
                raise AmhateError(
                    f"{path}: line {line}: the date {date[:40]!r} {error}; "
                    "write it like 2026-01-31 14:05, or rename the column to leave dates out"
                ) from None
        name = cells["sender"]
        sender = _sender(name, name) if name else Sender(-line, admin=False)
        yield _entry(line, line, group, _Said(sender, at, [cells["text"]], []))


def _export(path: Path, zone: tzinfo, progress: bool) -> Iterator[Entry]:
    with open_bytes(path, progress=progress) as file, io.TextIOWrapper(file, "utf-8-sig") as text:
        try:
            yield from _exported(JsonStream(text), path.stem, zone)
        except UnicodeError:
            raise AmhateError(f"{path}: it is not UTF-8 text; export the chat again") from None
        except JsonError as error:
            raise AmhateError(f"{path}: {error}") from None


def _exported(stream: JsonStream, title: str, zone: tzinfo) -> Iterator[Entry]:
    # An export of a whole Telegram account keeps its conversations, private ones too, under "chats".
    head = stream.fields_before("messages", unless="chats")
    if head is None:
        raise JsonError(
            "it is not one chat's export from Telegram Desktop or DiscordChatExporter; "
            "for other JSON, save one object a line as .jsonl"
        )
    named = head["guild"] if isinstance(head.get("guild"), dict) else head
    group = Chat(GROUP, _whole(str(named.get("name") or title)))
    for number, item in enumerate(stream.items(), 1):
        try:
            is_discord = isinstance(item.get("author"), dict)
            said = _from_discord(item, zone) if is_discord else _from_telegram(item, number, head, zone)
            entry = said and _entry(item.get("id", number), number, group, said)
        except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else "a field has the wrong form"
            raise JsonError(f"message {number} is not as an export has it ({cause})") from None
        if entry:
            yield entry


def _from_telegram(item: Json, number: int, head: Json, zone: tzinfo) -> _Said | None:
    if item.get("type") == "service":
        return None
    parts = item["text"] or ""
    text = (
        "".join(part if isinstance(part, str) else part["text"] for part in parts)
        if isinstance(parts, list)
        else parts
    )
    message = {"text": text}
    if poll := item.get("poll"):
        message["poll"] = {"question": poll["question"], "options": poll.get("answers", [])}
    if name := item.get("file_name"):
        message["document"] = {"file_name": name}
    key = str(item.get("from_id") or item.get("from") or f"message {number}")
    kind: SenderKind = "member"
    if key.startswith("channel"):
        # The chat itself is an anonymous admin, and a linked channel's post says where it was saved from.
        kind = "group" if key == f"channel{head.get('id')}" or "saved_from" in item else "channel"
    date = item.get("date_unixtime") or item.get("date")
    at = seconds(str(date), zone) if date else time.time()
    return _Said(_sender(key, item.get("from") or "", kind), at, telegram_texts.written(message), [])


def _from_discord(item: Json, zone: tzinfo) -> _Said | None:
    if item.get("type", "Default") not in _DISCORD_SPOKEN:
        return None
    author = item["author"]
    message = _as_sent(item) | {"author": {"bot": author.get("isBot")}}
    if forwarded := item.get("forwardedMessage"):
        message["message_snapshots"] = [{"message": _as_sent(forwarded)}]
    name = author.get("nickname") or author.get("name", "")
    sender = _sender(str(author["id"]), name, "relay" if author.get("isBot") else "member")
    return _Said(sender, seconds(item["timestamp"], zone), *discord_texts.carried(message))


def _as_sent(item: Json) -> Json:
    """DiscordChatExporter's message under the API's own names."""
    files = [{"filename": each["fileName"]} for each in item.get("attachments") or () if "fileName" in each]
    return {"content": item["content"], "embeds": item.get("embeds"), "attachments": files}


def _sender(key: str, name: str, kind: SenderKind = "member") -> Sender:
    """No export says who the admins are."""
    number = int.from_bytes(blake2b(key.encode(errors="replace"), digest_size=7).digest())
    return Sender(number, _whole(name), kind, admin=kind == "group")


def _whole(text: str) -> str:
    """JSON can spell half an emoji, which no later step could encode."""
    return text.encode(errors="replace").decode()
