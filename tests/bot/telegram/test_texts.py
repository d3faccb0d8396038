from urllib.parse import quote

import pytest

from bot.telegram.texts import quoted, written
from tests.servers.telegram import spec

FILE = {"file_id": "f", "file_unique_id": "u"}
PLACE = {"latitude": 9.0, "longitude": 38.7}
ORIGIN = {"type": "hidden_user", "date": 1, "sender_user_name": "Someone"}
POLL = {
    "id": "1",
    "question": "question",
    "options": [
        {"persistent_id": "a", "text": "first", "voter_count": 0},
        {"persistent_id": "b", "text": "second", "voter_count": 0},
    ],
    "description": "description",
    "explanation": "explanation",
    "total_voter_count": 0,
    "type": "quiz",
    **dict.fromkeys(
        ("is_closed", "is_anonymous", "allows_multiple_answers", "allows_revoting", "members_only"), False
    ),
}
TASK = {"id": 1, "text": "task", "completed_by_user": {"id": 1, "is_bot": False, "first_name": "Bystander"}}
OLDER = {"message_id": 1, "date": 1, "chat": {"id": -1, "type": "group"}, "text": "someone else's"}


def paragraph(text):
    return {"type": "paragraph", "text": text}


RICH = [
    paragraph(
        ["ሰ", {"type": "bold", "text": ["ላ", {"type": "url", "text": "ም", "url": "https://example.org"}]}]
    ),
    {"type": "list", "items": [{"label": "1.", "blocks": [paragraph("item")]}]},
    {"type": "table", "cells": [[{"text": "cell", "align": "left", "valign": "top"}]], "caption": "table"},
    {"type": "details", "summary": {"type": "italic", "text": "summary"}, "blocks": [paragraph("hidden")]},
    {"type": "photo", "photo": [], "caption": {"text": "caption", "credit": "credit"}},
    {"type": "divider"},
]
WRITTEN = [
    ({"text": "text"}, ["text"]),
    ({"photo": [], "caption": "caption"}, ["caption"]),
    ({"poll": POLL}, ["question", "first", "second", "description", "explanation"]),
    (
        {"poll_option_added": {"poll_message": OLDER, "option_persistent_id": "c", "option_text": "new"}},
        ["new"],
    ),
    ({"checklist": {"title": "title", "tasks": [TASK]}}, ["title", "task"]),
    ({"checklist_tasks_added": {"checklist_message": OLDER, "tasks": [TASK]}}, ["task"]),
    ({"document": {**FILE, "file_name": "ሰላም_ለሁሉም.pdf"}, "caption": "caption"}, ["caption", "ሰላም ለሁሉም"]),
    ({"audio": {**FILE, "duration": 1, "performer": "singer", "title": "song"}}, ["singer", "song"]),
    ({"contact": {"phone_number": "1", "first_name": "first", "last_name": "last"}}, ["first", "last"]),
    ({"venue": {"location": PLACE, "title": "title", "address": "address"}}, ["title", "address"]),
    ({"reply_markup": {"inline_keyboard": [[{"text": "button", "callback_data": "data"}]]}}, ["button"]),
    ({"forum_topic_created": {"name": "topic", "icon_color": 1}}, ["topic"]),
    ({"forum_topic_edited": {"name": "topic"}}, ["topic"]),
    ({"new_chat_title": "title"}, ["title"]),
    (
        {"rich_message": {"blocks": RICH}},
        ["ሰላም", "item", "cell", "table", "summary", "hidden", "caption", "credit"],
    ),
    ({"text": "mine", "reply_to_message": OLDER, "quote": {"text": "else's", "position": 8}}, ["mine"]),
    ({"pinned_message": OLDER}, []),
]
LINK = {"type": "text_link", "offset": 0, "length": 1}
QUOTED = [
    ({"external_reply": {"origin": ORIGIN}, "quote": {"text": "theirs", "position": 0}}, ["theirs"]),
    ({"external_reply": {"origin": ORIGIN, "checklist": {"title": "title", "tasks": []}}}, ["title"]),
    ({"entities": [{**LINK, "url": f"https://example.org/{quote('ሰላም-ለሁሉም')}"}]}, ["ሰላም ለሁሉም"]),
    ({"link_preview_options": {"url": "https://example.org/ሰላም"}}, ["ሰላም"]),
    ({"entities": [{**LINK, "url": "https://example.org/news"}]}, []),
]


@pytest.mark.parametrize(("message", "texts"), WRITTEN)
def test_what_the_sender_wrote(message, texts):
    assert (written(message), quoted(message)) == (texts, [])


@pytest.mark.parametrize(("message", "texts"), QUOTED)
def test_what_the_sender_only_shows(message, texts):
    assert (written(message), quoted(message)) == ([], texts)


def test_what_others_may_have_added_is_not_the_senders():
    added = {"persistent_id": "c", "text": "added", "voter_count": 0, "addition_date": 2}
    poll = {"poll": {"question": "question", "options": [POLL["options"][0], added]}}
    assert (written(poll), quoted(poll)) == (["question", "first"], ["added"])
    checklist = {"checklist": {"title": "title", "tasks": [TASK], "others_can_add_tasks": True}}
    assert (written(checklist), quoted(checklist)) == (["title", "task"], [])
    checklist["edit_date"] = 2
    assert (written(checklist), quoted(checklist)) == (["title"], ["task"])


@pytest.mark.skipif(not spec.SPEC.exists(), reason="needs ../shared/specs/telegram/api.json")
def test_these_samples_are_real_messages():
    for message, _ in WRITTEN + QUOTED:
        assert spec.result_faults("sendMessage", OLDER | message) == []
