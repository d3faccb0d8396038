import asyncio

import pytest

from tests.bot.discord.stage import HATE
from tests.servers.discord import Permission, snowflake
from tests.support.waiting import until

READ = r"GET /channels/\S+/messages$"


async def test_after_a_restart_what_was_missed_is_judged_once(offline):
    before_the_bot = offline.say(HATE, id=snowflake(ago=60))
    async with offline.running():
        offline.say("selam")
        await offline.settled()
    thread = offline.server.thread(offline.general, offline.member.id, "new thread")
    missed = [offline.say(HATE), *(offline.say("selam") for _ in range(250)), offline.say(HATE, thread)]
    async with offline.running():
        offline.say("selam")
        await offline.deleted(missed[0], missed[-1])
        await until(lambda: offline.counted() == 254)
        await offline.settled()
        assert (offline.counted(), len(offline.cases())) == (254, 2)
    assert not offline.is_deleted(before_the_bot)
    async with offline.running():
        await offline.deleted(offline.say(HATE))
        await offline.settled()
        assert offline.counted() == 255


async def test_the_history_spares_admins_and_trusted_roles_and_leaves_old_commands_unanswered(offline):
    role = offline.server.role(offline.guild)
    moderator = offline.join("Moderator", offline.server.role(offline.guild, Permission.MANAGE_MESSAGES))
    async with offline.running():
        await offline.slash("trust", role=role)
    for person in offline.join("Trusted", role), moderator:
        offline.server.say(offline.general, person.id, HATE)
    offline.say("/check selam")
    last = offline.say(HATE)
    async with offline.running():
        await offline.deleted(last)
        await offline.settled()
        assert [case.action == "flag" for case in offline.cases()] == [True, False]
    assert not any(each.message.get("message_reference") for each in offline.server.posted)


async def test_the_bot_reaches_back_only_so_far(offline):
    async with offline.running():
        pass
    too_old = offline.say(HATE)
    recent = offline.say(HATE, id=snowflake(ago=-7200))
    async with offline.running(discord__catch_up_hours=0):
        await offline.deleted(recent)
        await offline.settled()
    assert not offline.is_deleted(too_old)


async def test_new_messages_are_judged_while_the_history_fails_and_the_gap_outlives_a_restart(offline):
    async with offline.running():
        pass
    missed = offline.say(HATE)
    fault = offline.server.fail(READ, 503, times=10_000)
    async with offline.running():
        edited = offline.say("selam")
        await offline.deleted(offline.say(HATE))
    assert not offline.is_deleted(missed)
    offline.server.edit(offline.general, edited, HATE)
    later = offline.say(HATE)
    fault.times = 1
    async with offline.running() as core:
        await offline.deleted(missed, edited, later)
        await offline.settled()
        assert offline.counted() == 4
        assert not [key for key in await core.inboxes["discord"].cursors() if "+" in key]


async def test_overload_leaves_messages_in_the_history_and_loses_none(stage, monkeypatch):
    monkeypatch.setattr("bot.discord.backlog.CAPACITY", 5)
    messages = [stage.say(HATE if number % 40 == 0 else "selam") for number in range(240)]
    await stage.deleted(*messages[::40])
    await until(lambda: stage.counted() >= 240)
    assert stage.server.called(READ)
    assert len(stage.cases()) == 6


@pytest.fixture
async def overloaded(stage, monkeypatch):
    """The core takes nothing until `go` is set, and the server's share of the backlog is full."""
    monkeypatch.setattr("bot.discord.backlog.CAPACITY", 5)
    monkeypatch.setattr("bot.discord.backlog.RESERVE", 5)
    stage.earlier = [stage.say("selam") for _ in range(130)]
    await until(lambda: stage.counted() == 130)
    inbox, stage.go, stage.taken = stage.core.inboxes["discord"], asyncio.Event(), []
    handle, holding = inbox.handle, asyncio.Event()

    async def held(events):
        holding.set()
        await stage.go.wait()
        stage.taken += events
        await handle(events)

    monkeypatch.setattr(inbox, "handle", held)
    stage.say("selam")
    # A batch taken after the backlog had filled would make room again.
    await holding.wait()
    for _ in range(9):
        stage.say("selam")
    await stage.server.gateway.received()
    return stage


async def test_under_overload_edits_take_no_room_and_the_last_of_each_is_judged(overloaded):
    stage, edited = overloaded, overloaded.earlier[::43]
    for text in *(f"selam {number}" for number in range(20)), HATE:
        for message in edited:
            stage.server.edit(stage.general, message, text)
    await stage.server.gateway.received()
    stage.server.fail(READ, 503, times=2)
    stage.go.set()
    await stage.deleted(*edited)
    assert [event.text for event in stage.taken if getattr(event, "edited", False)] == [HATE] * 4


async def test_one_servers_overload_shuts_out_no_other_and_no_private_chat(overloaded):
    stage, server = overloaded, overloaded.server
    other = server.guild("Other", stage.owner.id)
    other.members[stage.member.id] = []
    server.fail(READ, 503, times=10_000)
    elsewhere = stage.say(HATE, other.general)
    asked = stage.say("selam", server.direct(stage.member.id))
    await server.gateway.received()
    stage.go.set()
    await stage.deleted(elsewhere, guild=other)
    await server.until(
        lambda: any(
            each.message.get("message_reference", {}).get("message_id") == str(asked)
            for each in server.posted
        )
    )


async def test_an_edit_made_while_the_bot_was_down_is_judged_and_an_earlier_one_is_not_judged_again(offline):
    role = offline.server.role(offline.guild)
    offline.guild.members[offline.member.id] = [role]
    async with offline.running():
        await offline.slash("trust", role=role)
        excused = offline.say("selam", id=snowflake(ago=60))
        offline.server.edit(offline.general, excused, HATE)
        await offline.settled()
        offline.guild.members[offline.member.id] = []
        edited, admins = offline.say("selam"), offline.server.say(offline.general, offline.owner.id, "selam")
        await offline.settled()
    for message in edited, admins:
        offline.server.edit(offline.general, message, HATE)
    async with offline.running():
        await offline.deleted(edited)
        await until(lambda: len(offline.cases()) >= 2)
        assert [(case.message_id, case.action == "flag") for case in offline.cases()] == [
            (edited, False),
            (admins, True),
        ]
        assert offline.counted() == 2


async def test_a_message_that_comes_ahead_of_its_server_spares_an_admin_and_hides_no_missed_one(
    offline, monkeypatch
):
    server, guild = offline.server, offline.guild
    async with offline.running():
        pass
    missed, payload = offline.say(HATE), server.guild_payload

    def after_a_message(guild):
        server.say(guild.general, offline.owner.id, HATE)
        return payload(guild)

    monkeypatch.setattr(server, "guild_payload", after_a_message)
    async with offline.running():
        await offline.deleted(missed, guild=guild)
        await until(lambda: len(offline.cases()) == 2)
        assert [case.action == "flag" for case in offline.cases()] == [False, True]


async def test_a_resumed_session_replays_and_a_lost_one_is_read_from_the_history(stage):
    gateway = stage.server.gateway
    gateway.ask_to_resume()
    await stage.deleted(stage.say(HATE))
    gateway.cut()
    await stage.deleted(stage.say(HATE))
    assert (gateway.identifies, gateway.resumes, stage.server.called(READ)) == (1, 2, [])
    gateway.invalidate()
    await stage.deleted(stage.say(HATE))
    await stage.settled()
    assert (gateway.identifies, stage.counted()) == (2, 3)


async def test_if_the_core_fails_to_take_a_batch_the_session_starts_again_and_reads_it(stage, monkeypatch):
    monkeypatch.setattr("bot.discord.listener.DRAIN_SECONDS", 0)
    monkeypatch.setattr(stage.core.inboxes["discord"], "handle", None)
    await stage.deleted(stage.say(HATE))
    assert stage.server.gateway.identifies == 2


async def test_being_removed_is_noticed_while_running_and_at_the_next_start(offline):
    other = offline.server.guild("Other", offline.owner.id)
    async with offline.running() as core:
        offline.server.kick_bot(other)
        await offline.settled()
        assert [group.title for group in core.groups.served()] == ["Sefer"]
    offline.server.kick_bot(offline.guild)
    async with offline.running() as core:
        assert core.groups.served() == []
