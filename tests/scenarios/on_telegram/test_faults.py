"""The whole bot, when Telegram fails or refuses."""

import time

import pytest

from tests.scenarios.stage import EXTREME, HATE
from tests.servers.telegram.chats import ApiError, bad_request, too_many_requests
from tests.servers.telegram.server import BAD_GATEWAY, BARE_TRUE, CUT, CUT_AFTER
from tests.servers.telegram.world import BOT
from tests.support.waiting import until


async def test_a_message_too_old_to_delete_does_not_save_the_others(stage, server, chat, member):
    old = server.say(chat, member, f"{HATE} old", date=int(time.time()) - 49 * 3600)
    new = server.say(chat, member, HATE)
    await stage.settle()
    assert (old.deleted, new.deleted) == (False, True)
    assert "I lack the right" not in stage.read_by(stage.admin)


@pytest.mark.parametrize(
    "fault",
    [CUT, CUT_AFTER, BAD_GATEWAY, ApiError(500, "Internal Server Error"), too_many_requests(1)],
    ids=str,
)
async def test_a_deletion_outlives_a_passing_fault(stage, server, fault):
    server.fail("deleteMessage", fault)
    message = await stage.say(HATE)
    await until(lambda: any("was deleted" in card.text for card in stage.cards()))
    assert stage.is_deleted(message)
    assert await stage.strikes() == 1


@pytest.mark.parametrize("status", ["kicked", "member"])
async def test_losing_its_place_mid_action_fails_visibly_and_is_not_retried(
    stage, server, chat, member, status
):
    post = server.say(chat, member, HATE)
    server.set_member(chat, BOT, status)
    group_id = stage.stored.id
    await stage.settle()
    assert not post.deleted
    assert len(server.called("deleteMessage")) == 1
    server.add_bot(chat)
    await stage.settle()
    assert (stage.stored.id, [case.removal for case in await stage.cases()]) == (group_id, ["failed"])


async def test_a_server_with_only_the_common_methods_is_enough(stage, server, chat):
    for method in (
        "deleteMessages",
        "getChat",
        "getChatMemberCount",
        "editMessageText",
        "answerCallbackQuery",
    ):
        server.fail(method, ApiError(404, "Not Found"), times=100)
    posts = [server.say(chat, server.user("Raider"), f"{HATE} {number}") for number in range(3)]
    await stage.settle()
    assert all(post.deleted for post in posts)
    assert len(stage.cards()) == 3


@pytest.mark.parametrize(
    "fault",
    [
        ApiError(404, "no such thing"),
        ApiError(501, "Not Implemented"),
        bad_request("unknown method"),
        BARE_TRUE,
    ],
    ids=str,
)
async def test_a_group_never_seen_joined_is_moderated_on_a_server_that_describes_nobody(
    bare, server, owner, member, fault
):
    await bare.stop()
    chat = server.chat("Unannounced", owner)
    server.add_bot(chat)
    server.set_member(chat, member)
    server.updates.clear()
    for method in ("getChatAdministrators", "getChatMember", "getChat", "setMyCommands"):
        server.fail(method, fault, times=100)
    if fault != BARE_TRUE:
        server.fail("deleteMessages", fault, times=100)
    posts = [server.say(chat, member, text) for text in (HATE, "ሰላም", EXTREME)]
    await bare.start(policy__default_preset="strict")
    await bare.settle()
    assert [post.deleted for post in posts] == [True, False, True]
    assert chat.status(member["id"]) == "restricted"
