import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from amhate import AmhateError
from bot.replay import json_stream, sources

ADDIS = ZoneInfo("Africa/Addis_Ababa")
NOON = datetime(2026, 1, 31, 9, tzinfo=UTC).timestamp()

TELEGRAM = {
    "name": "ሰፈር",
    "type": "private_supergroup",
    "id": 77,
    "messages": [
        {"id": 1, "type": "service", "date": "2026-01-31T11:00:00", "action": "pin_message", "text": ""},
        {
            "id": 2,
            "type": "message",
            "date": "2026-01-31T12:00:00",
            "from": "A",
            "from_id": "user1",
            "text": "ሰላም",
        },
        {
            "id": 3,
            "date_unixtime": f"{NOON:.0f}",
            "from": None,
            "from_id": "user1",
            "text": ["ሰ", {"text": "ላም"}],
        },
        {"id": 4, "from_id": "channel77", "text": "", "poll": {"question": "q", "answers": [{"text": "a"}]}},
        {"id": 5, "from_id": "channel5", "text": "", "file_name": "a_b.pdf"},
        {"id": 6, "from_id": "channel6", "saved_from": "News", "text": "", "photo": "1.jpg"},
    ],
}
AUTHOR = {"id": "9", "name": "a", "nickname": "A", "isBot": False}
SAID = {"type": "Default", "timestamp": "2026-01-31T09:00:00.000+00:00", "content": "", "author": AUTHOR}
DISCORD = {
    "guild": {"id": "1", "name": "Server"},
    "channel": {"id": "2", "name": "general"},
    "messages": [
        SAID | {"id": "10", "type": "GuildMemberJoin", "content": "Joined the server."},
        SAID
        | {"id": "11", "type": "Reply", "content": "> theirs\nmine", "attachments": [{"fileName": "x.png"}]},
        SAID | {"id": "12", "author": {"id": "8", "isBot": True}, "embeds": [{"title": "t", "fields": []}]},
        SAID | {"id": "13", "forwardedMessage": {"content": "sent on"}},
    ],
    "messageCount": 4,
}


def read(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(sources.read(folder / name, ADDIS))


def test_a_telegram_export(tmp_path):
    entries = read(tmp_path, "result.json", json.dumps(TELEGRAM))
    assert [(id, message.texts, message.sender.kind) for id, message in entries] == [
        (2, ("ሰላም",), "member"),
        (3, ("ሰላም",), "member"),
        (4, ("q", "a"), "group"),
        (5, ("a b",), "channel"),
        (6, (), "group"),
    ]
    first, second = entries[0].message, entries[1].message
    assert (first.group.title, first.sender.name) == ("ሰፈር", "A")
    assert first.sender.id == second.sender.id
    assert first.sent_at == second.sent_at == NOON


def test_a_discord_export(tmp_path):
    entries = read(tmp_path, "general.json", json.dumps(DISCORD))
    assert [(id, each.texts, each.quoted, each.sender.kind, each.sent_at) for id, each in entries] == [
        ("11", ("mine", "x"), "theirs", "member", NOON),
        ("12", ("t",), "", "relay", NOON),
        ("13", ("sent on",), "", "member", NOON),
    ]
    assert entries[0].message.group.title == "Server"


@pytest.mark.parametrize("window", [400, 401, 457, json_stream.MAX_VALUE])
def test_an_export_reads_the_same_however_it_is_saved_and_wherever_a_chunk_ends(
    tmp_path, monkeypatch, window
):
    export = DISCORD | {"messages": DISCORD["messages"] * 30}
    clean = read(tmp_path, "a.json", json.dumps(export))
    monkeypatch.setattr(json_stream, "MAX_VALUE", window)
    saved = "\ufeff" + json.dumps(export, indent=1, sort_keys=True, ensure_ascii=False).replace("\n", "\r\n")
    assert read(tmp_path, "a.JSON", saved) == clean
    assert len(clean) == 90


@pytest.mark.parametrize(
    "date", ["31/01/2026 12:00", "1/31/2026 12:00 PM", "2026/01/31 12:00", "31 Jan 2026 12:00", "46053.5"]
)
def test_a_date_that_can_mean_one_thing_only(tmp_path, date):
    assert read(tmp_path, "a.csv", f"text,date\na,{date}")[0].message.sent_at == NOON


def test_a_row_with_no_sender_is_its_own_sender(tmp_path):
    rows = f"Sender,text,Date\nA,1,2026-01-31 12:00\nA ,2,\n,3,2026-01-31T09:00Z\n,4,{NOON:.0f}\n"
    messages = [entry.message for entry in read(tmp_path, "a.csv", rows)]
    assert messages[0].sender == messages[1].sender
    assert len({message.sender.id for message in messages}) == 3
    assert {message.sent_at for message in messages} == {NOON}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "text,date\na,01/02/2026\n", "line 2: the date '01/02/2026' could have the day"),
        ("a.csv", "text,date\na,12\n", "line 2: the date '12' can't be read"),
        ("a.json", "", "not one chat's export"),
        ("a.json", '[{"text": "a"}]', "not one chat's export"),
        ("a.json", '{"about": "", "chats": {"list": []}}', "not one chat's export"),
        ("a.json", '{"messages": [\n{"text": "a"},\n{"text": "b', "cut short at line 3"),
        ("a.json", '{"messages": [{"text": "a"}', "cut short at line 1"),
        ("a.json", '{"messages": [' + "[" * 100_000, "Nested too deeply"),
        ("a.json", '{"messages": [{"text": "' + "a" * 5_000_000 + '"}]}', "Over 2,000,000 characters"),
        ("a.json", '{"messages": [{"text": "a"}, {"id": 2}]}', "message 2 .*no 'text'"),
        ("a.json", '{"messages": [{"text": 5}]}', "message 1 .*wrong form"),
        ("a.json", '{"messages": []}'.encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_message_names_the_cause(tmp_path, name, content, cause):
    with pytest.raises(AmhateError, match=f"{name}: .*{cause}"):
        read(tmp_path, name, content)
