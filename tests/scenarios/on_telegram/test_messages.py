"""The whole bot, with the messages and senders that only Telegram has."""

import time

import pytest

from tests.scenarios.stage import CLEAN, EXTREME, HATE
from tests.servers.telegram.world import ANONYMOUS_ADMIN, AS_CHANNEL, LINKED_CHANNEL

PHOTO = [{"file_id": "f", "file_unique_id": "u", "width": 1, "height": 1}]
POLL = {
    "id": "1",
    "question": CLEAN,
    "options": [{"persistent_id": "a", "text": HATE, "voter_count": 0}],
    "total_voter_count": 0,
    "type": "regular",
    **dict.fromkeys(
        ("is_closed", "is_anonymous", "allows_multiple_answers", "allows_revoting", "members_only"), False
    ),
}


async def test_anonymous_admins_and_the_linked_channel_are_flagged_at_most(stage, server, chat, owner):
    channel = server.chat("News", owner, "channel")
    posts = [
        server.say(chat, ANONYMOUS_ADMIN, EXTREME, sender_chat=chat.json),
        server.say(chat, LINKED_CHANNEL, EXTREME, sender_chat=channel.json, is_automatic_forward=True),
    ]
    await stage.settle()
    assert not any(post.deleted for post in posts)
    assert [{"Mute", "Ban"} & card.buttons.keys() for card in stage.cards()] == [set(), set()]
    assert not any(case.strike_until for case in await stage.cases())


async def test_posting_as_a_channel_counts_against_that_channel(stage, server, chat, member):
    channel = server.chat("Mine", member, "channel")
    post = server.say(chat, AS_CHANNEL, EXTREME, sender_chat=channel.json)
    await stage.settle()
    assert post.deleted
    assert (await stage.strikes(channel.id), await stage.strikes(AS_CHANNEL["id"])) == (1, 0)
    await stage.press(stage.admin, "Ban")
    assert chat.banned_chats == {channel.id}
    assert not server.called("restrictChatMember", "banChatMember")
    await stage.press(stage.admin, "Restore")
    assert not chat.banned_chats


async def test_another_bots_hate_is_deleted_and_nobody_is_punished(stage, server, chat):
    post = server.say(chat, server.user("Relay", is_bot=True), EXTREME)
    await stage.settle()
    assert post.deleted
    assert [(case.strike_until, case.mute) for case in await stage.cases()] == [(None, None)]


@pytest.mark.parametrize(
    "fields",
    [
        {"photo": PHOTO, "caption": HATE},
        {"poll": POLL},
        {"checklist": {"title": CLEAN, "tasks": [{"id": 1, "text": HATE}]}},
        {
            "rich_message": {
                "blocks": [{"type": "paragraph", "text": [HATE[:12], {"type": "bold", "text": HATE[12:]}]}]
            }
        },
        {"text": f"/help {HATE}"},
    ],
    ids=["caption", "poll", "checklist", "rich", "command"],
)
async def test_hate_is_found_wherever_a_message_carries_it(stage, server, chat, member, fields):
    post = server.say(chat, member, **fields)
    await stage.settle()
    assert post.deleted


async def test_hate_quoted_from_another_chat_is_flagged_without_a_strike(stage, server, chat, member):
    outside = {"origin": {"type": "hidden_user", "date": 1, "sender_user_name": "Someone"}}
    post = server.say(chat, member, CLEAN, external_reply=outside, quote={"text": EXTREME, "position": 0})
    await stage.settle()
    assert not post.deleted
    assert "only quoted" in stage.cards()[0].text
    await stage.press(stage.admin, "Delete")
    assert await stage.strikes() == 0


@pytest.mark.parametrize("captioned", [0, 2])
async def test_an_album_is_one_case_and_goes_whole(stage, server, chat, member, captioned):
    album = []
    for number in range(3):
        caption = {"caption": HATE} if number == captioned else {}
        album.append(server.say(chat, member, photo=PHOTO, media_group_id="7", **caption))
        await stage.settle()
    assert all(post.deleted for post in album)
    assert (len(await stage.cases()), await stage.strikes()) == (1, 1)


async def test_answers_and_notices_stay_in_their_forum_topic(stage, server, chat, owner, member):
    topic = server.topic(chat, owner, "Football")
    asked = server.say(chat, member, "/check", topic=topic)
    await stage.settle()
    answer = server.sent(chat)[-1]
    assert "Reply to a message with /check" in answer.text
    assert answer.message["reply_to_message"]["message_id"] == asked.id
    server.say(chat, member, HATE, topic=topic)
    await stage.settle()
    assert [post.message["message_thread_id"] for post in server.sent(chat)[-2:]] == [topic.id] * 2
    server.say(chat, owner, "/exempt", topic=topic)
    inside, outside = server.say(chat, member, HATE, topic=topic), server.say(chat, member, HATE)
    await stage.settle()
    assert (inside.deleted, outside.deleted) == (False, True)


async def test_the_notice_names_nobody_and_removes_itself(stage, server, chat):
    await stage.say(HATE)
    notice = server.sent(chat)[-1]
    assert not notice.message.get("entities")
    assert "Kebede" not in notice.text
    assert not notice.deleted
    stage.core.inboxes["telegram"].desk.clock = lambda: time.time() + 120
    await stage.settle()
    assert notice.deleted


async def test_text_sent_in_private_is_checked_and_never_held_against_the_asker(stage, server, member):
    private = server.private(member)
    server.say(private, member, EXTREME)
    await stage.settle()
    assert "looks like racist" in server.sent(private)[-1].text
    assert await stage.cases() == []


async def test_a_reaction_to_a_check_is_not_held_against_the_asker(stage, server, chat, member):
    asked = server.say(chat, member, f"/check {EXTREME}")
    server.edit(chat, asked)
    await stage.settle()
    assert (asked.deleted, await stage.strikes()) == (False, 0)
    assert [case.sender_id for case in await stage.cases()] == [0]
    assert sum("looks like" in post.text for post in server.sent(chat)) == 1
