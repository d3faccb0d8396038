"""Telegram and Discord fail, refuse, or shut the bot out."""

import asyncio
import math

from tests.faults.site import FULL, HATE, soon
from tests.servers.discord.guilds import BOT as GRANT
from tests.servers.discord.guilds import Permission
from tests.servers.telegram.chats import ApiError, too_many_requests
from tests.servers.telegram.server import BAD_GATEWAY, CUT, CUT_AFTER, HANG
from tests.servers.telegram.world import BOT

DELETE = "DELETE /channels"
BROKEN = ApiError(500, "Internal Server Error")


async def test_passing_faults_are_retried_and_a_poison_message_blocks_nothing(site):
    telegram, discord = site.telegram.server, site.discord.server

    async def on_telegram(room):
        for fault in [too_many_requests(1), BROKEN, BAD_GATEWAY, CUT, CUT_AFTER] + [HANG] * FULL:
            before = len(telegram.called("deleteMessage"))
            telegram.fail("deleteMessage", fault)
            await room.say(HATE)
            await room.settled()
            assert len(telegram.called("deleteMessage")) == before + 2
        # A second poller, and then the same faults while polling.
        for fault in (BROKEN, CUT, CUT_AFTER):
            telegram.fail("getUpdates", fault)
        telegram.interrupt_poll()
        await soon(lambda: "Another process is polling" in site.log)

    async def on_discord(room):
        for fault in [429, 500, 503, "cut"] + ["hang"] * FULL:
            before = len(discord.called(DELETE))
            discord.fail(DELETE, fault)
            await room.say(HATE)
            await room.settled()
            assert len(discord.called(DELETE)) == before + 2
        for fault in [discord.gateway.ask_to_resume, discord.gateway.cut] + [
            discord.gateway.invalidate
        ] * FULL:
            fault()
            await room.say(HATE)
            await room.settled()
        assert (discord.gateway.resumes, discord.gateway.identifies) == (2, 1 + FULL)

    async with site.running():
        rooms = await site.rooms()
        await asyncio.gather(on_telegram(rooms[0]), on_discord(rooms[1]))
        for room in rooms:
            await room.say("[poison]")
            await room.say(HATE)
            await room.settled()
    assert site.log.count("A text broke the classifier") == 2


async def test_losing_its_rights_or_its_place_mid_action_fails_visibly_and_once(site):
    telegram, discord = site.telegram.server, site.discord.server
    async with site.running():
        demoted, kicked = await site.rooms(), await site.rooms()
        for room in demoted + kicked:
            await room.say(HATE)
        telegram.set_member(telegram.chats[demoted[0].id], BOT, "administrator", can_delete_messages=False)
        telegram.set_member(telegram.chats[kicked[0].id], BOT, "kicked")
        guild = discord.guilds[demoted[1].id]
        discord.role(guild, GRANT & ~Permission.MANAGE_MESSAGES, guild.bot_role)
        discord.kick_bot(discord.guilds[kicked[1].id])
        await soon(lambda: all(room.rows("cases", "removal") == [("failed",)] for room in demoted + kicked))
        await soon(lambda: all(room.shown("still up") and room.shown("I lack the right") for room in demoted))
    assert (len(telegram.called("deleteMessage")), len(discord.called(DELETE))) == (2, 2)
    assert len(site.query("SELECT id FROM groups WHERE left_at IS NOT NULL")) == 2


async def test_revoked_tokens_end_it_with_a_reason_and_its_work_waits_for_new_ones(site):
    telegram, discord = site.telegram.server, site.discord.server
    tokens = telegram.token, discord.token
    async with site.running() as process:
        rooms = await site.rooms()
        telegram.fail("deleteMessage", BROKEN, times=1000)
        fault = discord.fail(DELETE, 503, times=math.inf)
        for room in rooms:
            await room.say(HATE)
        await soon(lambda: telegram.called("deleteMessage") and discord.called(DELETE))
        telegram.token = None
        telegram.interrupt_poll()
        discord.revoke_token()
        assert await asyncio.wait_for(process.wait(), 60) != 0
    assert "Telegram rejected the token" in site.log.splitlines()[-1]
    assert "Discord refused the token" in site.log.splitlines()[-1]
    telegram.token, discord.token, fault.times = *tokens, 0
    telegram.mend()
    async with site.running():
        for room in rooms:
            await room.settled()
