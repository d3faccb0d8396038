"""The stand-in refuses what Telegram refuses, or the tests that use it would prove little."""

import asyncio
import time

import pytest
from telegram import Bot, ChatPermissions, InlineKeyboardButton, InlineKeyboardMarkup
from telegram.error import (
    BadRequest,
    ChatMigrated,
    Conflict,
    Forbidden,
    InvalidToken,
    NetworkError,
    RetryAfter,
)

from tests.servers.telegram import TelegramServer, spec
from tests.servers.telegram.server import BAD_GATEWAY, CUT, CUT_AFTER, HANG
from tests.servers.telegram.world import BOT


@pytest.fixture
async def server():
    async with TelegramServer() as server:
        yield server


@pytest.fixture
async def bot(server):
    async with Bot(server.token, base_url=f"{server.url}/bot") as bot:
        yield bot


@pytest.fixture
def owner(server):
    return server.user("Owner")


@pytest.fixture
def group(server, owner):
    group = server.chat("Group", owner)
    server.add_bot(group)
    return group


@pytest.mark.skipif(not spec.SPEC.exists(), reason="needs ../shared/specs/telegram/api.json")
@pytest.mark.parametrize(
    ("extra", "fault"),
    [
        ({"colour": 1}, "sendMessage.colour: unknown"),
        ({"protect_content": 1}, "sendMessage.protect_content: not Boolean"),
        ({"entities": [{"type": "bold", "offset": 0}]}, "sendMessage.entities.length: missing"),
    ],
)
async def test_a_call_that_breaks_the_spec_is_refused_and_recorded(server, bot, group, extra, fault):
    with pytest.raises(BadRequest):
        await bot.send_message(group.id, "hello", api_kwargs=extra)
    assert server.violations == [fault]
    server.violations.clear()


async def test_updates_come_again_until_an_offset_confirms_them(server, bot, group, owner):
    first = await bot.get_updates()
    assert await bot.get_updates() == first
    waiting = asyncio.create_task(bot.get_updates(first[-1].update_id + 1, timeout=30))
    server.say(group, owner, "ሰላም")
    assert [update.message.text for update in await waiting] == ["ሰላም"]
    assert len(server.updates) == 1


async def test_a_second_poller_ends_the_first(server, bot):
    async with Bot(server.token, base_url=f"{server.url}/bot") as other:
        polls = [asyncio.create_task(poller.get_updates(timeout=30)) for poller in (bot, other)]
        (ended,), (waiting,) = await asyncio.wait(polls, return_when=asyncio.FIRST_COMPLETED)
        waiting.cancel()
        await asyncio.wait([waiting])
    assert isinstance(ended.exception(), Conflict)


async def test_one_old_message_fails_a_whole_deletion(server, bot, group, owner):
    new, old = server.say(group, owner, "a"), server.say(group, owner, "b", date=int(time.time()) - 49 * 3600)
    with pytest.raises(BadRequest, match="can't be deleted"):
        await bot.delete_messages(group.id, [new.id, old.id])
    assert not new.deleted
    await bot.delete_messages(group.id, [new.id, 999])
    assert new.deleted


async def test_rights_are_kept_and_checked(server, bot, group, owner):
    member, silence = server.user("Member"), ChatPermissions.no_permissions()
    with pytest.raises(BadRequest, match="remove chat owner"):
        await bot.restrict_chat_member(group.id, owner["id"], silence)
    await bot.restrict_chat_member(group.id, member["id"], silence, until_date=int(time.time()) + 5)
    assert group.members[member["id"]]["until_date"] == 0, "under 30 seconds is for ever"
    server.set_member(group, BOT, "administrator", can_restrict_members=False)
    with pytest.raises(BadRequest, match="Not enough rights"):
        await bot.ban_chat_member(group.id, member["id"])
    server.set_member(group, BOT, "kicked")
    with pytest.raises(Forbidden, match="kicked"):
        await bot.send_message(group.id, "hello")
    with pytest.raises(Forbidden, match="initiate"):
        await bot.send_message(member["id"], "hello")


async def test_sizes_and_rates_are_limited(bot, group, monkeypatch):
    monkeypatch.setenv("PTB_TIMEDELTA", "true")
    with pytest.raises(BadRequest, match="too long"):
        await bot.send_message(group.id, "😀" * 2049)
    keyboard = InlineKeyboardMarkup.from_button(InlineKeyboardButton("a", callback_data="ሀ" * 22))
    with pytest.raises(BadRequest, match="data_invalid"):
        await bot.send_message(group.id, "a", reply_markup=keyboard)
    for _ in range(20):
        await bot.send_message(group.id, "a")
    with pytest.raises(RetryAfter):
        await bot.send_message(group.id, "a")


async def test_an_upgraded_group_names_its_new_id(server, bot, owner):
    old = server.chat("Group", owner, "group")
    server.add_bot(old)
    new = server.upgrade(old)
    with pytest.raises(ChatMigrated) as raised:
        await bot.send_message(old.id, "hello")
    assert raised.value.new_chat_id == new.id


@pytest.mark.parametrize(("fault", "sent"), [(CUT, 0), (CUT_AFTER, 1), (HANG, 0), (BAD_GATEWAY, 0)])
async def test_a_fault_strikes_once(server, bot, group, fault, sent):
    server.fail("sendMessage", fault)
    with pytest.raises(NetworkError):
        await bot.send_message(group.id, "a", read_timeout=0.2 if fault == HANG else 30)
    await bot.send_message(group.id, "b")
    assert len(server.sent(group)) == sent + 1


async def test_a_revoked_token_is_refused(server, bot):
    server.token = "another"
    with pytest.raises(InvalidToken):
        await bot.get_me()
