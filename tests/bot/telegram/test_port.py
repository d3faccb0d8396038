import time

import pytest

from bot.core.events import Place, Sender
from bot.core.outgoing import Attachment, Button, compose
from bot.core.port import MovedError, PermanentError, Right, TransientError
from tests.servers.telegram.chats import ApiError, bad_request, too_many_requests
from tests.servers.telegram.server import BAD_GATEWAY, CUT, TOKEN
from tests.servers.telegram.world import BOT

HELLO = compose("hello", buttons=[[Button("Press", "data")]])


async def refusal(call):
    with pytest.raises(PermanentError) as raised:
        await call
    return raised.value.reason


@pytest.mark.parametrize(
    ("fault", "retry_after"),
    [
        (CUT, None),
        (BAD_GATEWAY, None),
        (ApiError(500, "Internal Server Error"), None),
        (too_many_requests(7), 7),
    ],
)
async def test_transient_failures(adapter, server, group, fault, retry_after):
    server.fail("sendMessage", fault)
    with pytest.raises(TransientError) as raised:
        await adapter.send(Place(group.id), HELLO)
    assert raised.value.retry_after == retry_after
    assert TOKEN not in str(raised.value)
    assert len(server.called("sendMessage")) == 1


async def test_permanent_failures_name_their_reason(adapter, server, group, owner, member):
    new, old = (
        server.say(group, member, "a"),
        server.say(group, member, "b", date=int(time.time()) - 49 * 3600),
    )
    later = time.time() + 600
    assert await refusal(adapter.delete(group.id, group.id, [999])) == "gone"
    assert await refusal(adapter.delete(group.id, group.id, [new.id, old.id])) == "refused"
    assert await refusal(adapter.mute(group.id, owner["id"], later)) == "refused"
    assert await refusal(adapter.send(Place(member["id"]), HELLO)) == "unreachable"
    assert await refusal(adapter.send(Place(-1), HELLO)) == "unreachable"
    server.set_member(group, BOT, "restricted")
    assert await refusal(adapter.delete(group.id, group.id, [new.id])) == "rights"
    assert await refusal(adapter.mute(group.id, member["id"], later)) == "rights"
    assert await refusal(adapter.send(Place(group.id), HELLO)) == "unreachable"
    server.set_member(group, BOT, "kicked")
    assert await refusal(adapter.delete(group.id, group.id, [new.id])) == "unreachable"


async def test_a_revoked_token_fails_no_job_for_good_and_demotes_nobody(adapter, server, group, owner):
    server.token = "another"
    for call in (adapter.delete(group.id, group.id, [1]), adapter.rights(group.id, owner["id"])):
        with pytest.raises(TransientError):
            await call


async def test_rights_are_known_to_a_bot_that_may_not_ask_about_members(
    adapter, server, group, owner, member
):
    server.fail("getChatMember", ApiError(400, "Bad Request: CHAT_ADMIN_REQUIRED"), times=2)
    assert Right.BAN in await adapter.rights(group.id, owner["id"])
    assert await adapter.rights(group.id, member["id"]) == Right.NONE


async def test_a_call_to_an_upgraded_group_gives_its_new_id(adapter, server, owner):
    old = server.chat("Basic", owner, "group")
    server.add_bot(old)
    new = server.upgrade(old)
    with pytest.raises(MovedError) as raised:
        await adapter.send(Place(old.id), HELLO)
    assert (raised.value.old, raised.value.new) == (old.id, new.id)


@pytest.mark.parametrize(
    ("held", "rights"),
    [
        ((), Right.ADMIN),
        (("can_change_info",), Right.ADMIN | Right.CONFIGURE),
        (("can_delete_messages",), Right.ADMIN | Right.CONFIGURE | Right.DELETE),
        (("can_restrict_members",), Right.ADMIN | Right.MUTE | Right.BAN),
    ],
)
async def test_an_admins_rights(adapter, server, group, member, held, rights):
    names = ("can_change_info", "can_delete_messages", "can_restrict_members")
    server.set_member(group, member, "administrator", **{name: name in held for name in names})
    assert await adapter.rights(group.id, member["id"]) == rights


async def test_only_admins_have_rights(adapter, group, owner, member):
    assert set(await adapter.rights(group.id, owner["id"])) == set(Right)
    assert [await adapter.rights(group.id, user) for user in (member["id"], 404)] == [Right.NONE] * 2


async def test_a_mute_ends_and_can_be_lifted(adapter, group, member):
    until = time.time() + 600
    await adapter.mute(group.id, member["id"], until)
    assert group.members[member["id"]]["until_date"] == int(until)
    await adapter.unmute(group.id, member["id"])
    assert group.status(member["id"]) == "member"


@pytest.mark.parametrize("status", ["kicked", "restricted"])
async def test_a_mute_never_softens_what_an_admin_did(adapter, server, group, member, status):
    server.set_member(group, member, status)
    await adapter.mute(group.id, member["id"], time.time() + 600)
    assert (group.status(member["id"]), group.members[member["id"]]["until_date"]) == (status, 0)


async def test_lifting_one_penalty_leaves_the_other_and_removes_nobody(adapter, group, member):
    await adapter.unban(group.id, Sender(member["id"]))
    assert group.status(member["id"]) == "member"
    await adapter.ban(group.id, Sender(member["id"]))
    await adapter.unmute(group.id, member["id"])
    assert group.status(member["id"]) == "kicked"
    await adapter.unban(group.id, Sender(member["id"]))
    assert group.status(member["id"]) == "left"


@pytest.mark.parametrize(("length", "messages"), [(1024, 1), (1025, 2)])
async def test_a_picture_keeps_all_its_text_and_buttons(adapter, server, owner, length, messages):
    private = server.private(owner)
    picture = Attachment("digest.png", b"picture", picture=True)
    posted = await adapter.send(
        Place(private.id), compose("ሀ" * length, buttons=HELLO.buttons, attachment=picture)
    )
    sent = server.sent(private)
    assert (len(sent), sent[0].files) == (messages, {"digest.png": b"picture"})
    assert (sent[-1].id, sent[-1].text, sent[-1].buttons) == (posted.id, "ሀ" * length, {"Press": "data"})
    for _ in range(2):
        await adapter.edit(posted, compose("changed"))
    assert (sent[-1].text, sent[-1].buttons) == ("changed", {})


async def test_only_a_private_chat_of_the_admins_own_can_take_cards(adapter, server, group, owner, member):
    def log(creator=owner, type="supergroup", readers=(), bot=True, **fields):
        chat = server.chat("Log", creator, type, **fields)
        for reader in readers:
            server.set_member(chat, reader)
        if bot:
            server.add_bot(chat)
        return chat.id

    silent = log(type="channel")
    server.set_member(server.chats[silent], BOT, "administrator", can_post_messages=False)
    second, run_by_a_member = server.user("Second"), log()
    server.set_member(group, second, "administrator")
    server.set_member(server.chats[run_by_a_member], member, "administrator")
    problems = {
        run_by_a_member: "public",
        log(readers=[second]): None,
        log(): None,
        log(type="channel"): None,
        owner["id"]: None,
        group.id: "public",
        log(username="open"): "public",
        log(readers=[second, member]): "public",
        log(member): "foreign",
        member["id"]: "foreign",
        log(bot=False): "unreachable",
        silent: "unreachable",
    }
    assert {chat: await adapter.log_problem(group.id, chat, owner["id"]) for chat in problems} == problems


async def test_a_refused_deletion_is_not_called_gone_because_of_a_later_call(adapter, server, group, member):
    old = server.say(group, member, "a", date=int(time.time()) - 49 * 3600)
    server.fail("getChatMember", bad_request("member not found"))
    assert await refusal(adapter.delete(group.id, group.id, [old.id])) == "refused"
