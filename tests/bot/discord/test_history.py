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
        offline.say("selam")
        await offline.deleted(offline.say(HATE))
    assert not offline.is_deleted(missed)
    later = offline.say(HATE)
    fault.times = 1
    async with offline.running() as core:
        await offline.deleted(missed, later)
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
