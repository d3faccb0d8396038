import time

import pytest

from tests.bot.discord.stage import HATE
from tests.servers.discord import Permission, snowflake
from tests.servers.discord.guilds import BOT, THREAD, Channel
from tests.support.waiting import until

LINK = "https://example.org/story"
PREVIEW = [{"type": "article", "url": LINK, "title": HATE}]


def poll(question, answer):
    return {"question": {"text": question}, "answers": [{"answer_id": 1, "poll_media": {"text": answer}}]}


async def test_hate_in_a_forward_an_embed_a_poll_or_a_file_name_is_deleted(stage):
    clean = stage.say("selam", poll=poll("lunch?", "shiro"))
    await stage.deleted(
        stage.server.forward(stage.general, stage.member.id, HATE),
        stage.say("", embeds=[{"fields": [{"name": "a", "value": HATE}]}]),
        stage.say("", poll=poll("who?", HATE)),
        stage.say("", attachments=[{"filename": f"{HATE}.pdf"}]),
    )
    await stage.settled()
    assert not stage.is_deleted(clean)


async def test_a_webhook_or_a_bot_has_its_hate_deleted_and_nobody_is_punished(stage):
    other_bot = stage.server.user("Bridge", bot=True)
    stage.guild.members[other_bot] = [stage.guild.admin_role]
    relayed = [stage.server.relay(stage.general, "Member", "[religious 1.0]") for _ in range(4)]
    await stage.deleted(*relayed, stage.server.say(stage.general, other_bot, HATE))
    await stage.settled()
    assert [case.strike_until for case in stage.cases()] == [None] * 5
    assert not stage.server.called("/members/|/bans/|@me/channels")


async def test_a_post_of_a_followed_announcement_channel_is_only_flagged(stage):
    stage.server.relay(stage.general, "News", HATE, flags=2)
    await stage.settled()
    assert [(case.action, case.strike_until) for case in stage.cases()] == [("flag", None)]


async def test_the_bot_does_not_judge_its_own_cards_or_discords_notices(stage):
    await stage.driver.subscribe(stage.guild.id, stage.owner)
    stage.say(HATE, type=18)
    await stage.deleted(stage.say(HATE))
    await until(lambda: any(HATE in each.text for each in stage.driver.seen_by(stage.owner)))
    await stage.settled()
    assert len(stage.cases()) == 1


async def test_a_moderator_is_only_flagged_but_what_everyone_may_do_protects_nobody(stage):
    moderator = stage.join("Moderator", stage.server.role(stage.guild, Permission.MODERATE_MEMBERS))
    stage.server.role(
        stage.guild, stage.guild.roles[stage.guild.id] | Permission.MANAGE_MESSAGES, stage.guild.id
    )
    for person in stage.owner, moderator, stage.member:
        stage.server.say(stage.general, person.id, HATE)
    await stage.settled()
    assert [case.action == "flag" for case in stage.cases()] == [True, True, False]


async def test_a_quotation_or_a_link_preview_is_flagged_and_earns_no_strike(stage):
    stage.say(f"> {HATE}\nthis is wrong")
    stage.say(LINK, embeds=PREVIEW)
    await stage.settled()
    assert [(case.action, case.strike_until) for case in stage.cases()] == [("flag", None)] * 2


async def test_an_edit_to_a_message_that_the_bot_never_saw_is_judged(offline):
    old = offline.say("selam", id=snowflake(ago=90 * 86400))
    async with offline.running():
        offline.server.edit(offline.general, old, HATE)
        await offline.deleted(old)


async def test_a_pin_or_a_late_link_preview_does_nothing(offline):
    older_than_the_bot = offline.say(HATE, id=snowflake(ago=3600))
    async with offline.running():
        offline.server.edit(offline.general, older_than_the_bot, pinned=True)
        offline.server.edit(offline.general, offline.say(LINK), embeds=PREVIEW)
        await offline.settled()
        assert (offline.cases(), offline.counted()) == ([], 1)


async def test_a_forum_post_with_a_hateful_title_loses_its_title_and_first_message_in_one_case(stage):
    post = stage.post(HATE)
    await stage.deleted(post.id)
    await stage.settled()
    assert (post.name, len(stage.cases())) == ("…", 1)


async def test_each_renaming_of_a_post_into_hate_is_taken_down(stage):
    post = stage.post("a")
    for cases in 1, 2:
        stage.server.rename(post, HATE)
        await stage.server.until(lambda: post.name == "…")
        await stage.settled()
        assert len(stage.cases()) == cases
    assert not stage.is_deleted(post.id)


async def test_a_limit_on_renaming_holds_up_no_deletion(stage):
    fault = stage.server.fail("PATCH /channels", 429, times=999, retry_after=600)
    await stage.deleted((post := stage.post(HATE)).id)
    await stage.server.until(lambda: fault.times < 999)
    await stage.deleted(stage.say(HATE), stage.say(HATE, post))
    fault.times = 0
    await stage.server.until(lambda: post.name == "…")


async def test_a_title_that_stays_up_is_not_called_deleted(stage):
    stage.server.role(stage.guild, BOT & ~Permission.MANAGE_THREADS, stage.guild.bot_role)
    post = stage.post(HATE)
    await stage.deleted(post.id, stage.say(HATE, post))
    await stage.settled()
    assert [case.removal == "done" for case in stage.cases()] == [False, True]


async def test_a_renaming_is_judged_even_if_looking_up_its_owner_fails_at_first(stage):
    post = stage.post("a")
    stage.server.fail("GET /guilds", 503, times=2)
    stage.server.rename(post, HATE)
    await stage.server.until(lambda: post.name == "…")


async def test_nobody_is_muted_when_their_old_words_are_unpinned_or_leave_the_archive(offline):
    server, guild, worst = offline.server, offline.guild, "[religious 1.0]"
    pinned = offline.say(worst, id=snowflake(ago=3600), pinned=True)
    forum = server.channel(guild, "forum", forum=True)
    post = Channel(worst, guild, THREAD, snowflake(ago=3600), forum, offline.member.id)
    async with offline.running():
        server.edit(offline.general, pinned, pinned=False)
        server.channels[post.id] = post
        server.rename(post, post.name)
        await until(lambda: len(offline.cases()) == 2)
        await offline.settled()
    assert not guild.timeouts


async def test_a_threads_title_may_be_someone_elses_words_so_it_is_only_flagged(stage):
    stage.server.thread(stage.general, stage.member.id, HATE)
    (case,) = await until(stage.cases)
    assert (case.action, case.strike_until) == ("flag", None)


async def test_a_thread_follows_its_channels_settings(stage):
    exempt = stage.server.channel(stage.guild, "debate")
    await stage.slash("exempt", channel=exempt.id)
    spared = stage.say(HATE, stage.server.thread(exempt, stage.member.id, "a"))
    await stage.deleted(stage.say(HATE, stage.server.thread(stage.general, stage.member.id, "b")))
    await stage.settled()
    assert not stage.is_deleted(spared)


async def test_a_malformed_event_does_not_stop_those_behind_it(stage):
    stage.server.gateway.dispatch(stage.guild, "MESSAGE_CREATE", {"id": "1", "guild_id": str(stage.guild.id)})
    await stage.deleted(stage.say(HATE))
    assert stage.server.gateway.identifies == 1


@pytest.fixture
def slow(judge, monkeypatch):
    classify = judge.classify
    monkeypatch.setattr(judge, "classify", lambda texts: time.sleep(0.6) or classify(texts))


async def test_heartbeats_go_on_while_the_classifier_works(slow, offline):
    offline.server.gateway.heartbeat_interval = 0.05
    async with offline.running():
        message = offline.say(HATE)
        await offline.server.gateway.received()
        beats = len(offline.server.gateway.heartbeats)
        await offline.server.until(lambda: len(offline.server.gateway.heartbeats) > beats + 1)
        assert not offline.is_deleted(message)
        await offline.deleted(message)


async def test_a_raid_is_deleted_in_batches_and_another_server_does_not_wait_for_it(stage):
    other = stage.server.guild("Other", stage.owner.id)
    other.members[stage.member.id] = []
    raid = [stage.server.relay(stage.general, "Raider", f"{HATE} {number}") for number in range(300)]
    single = stage.say(HATE, other.general)
    await stage.deleted(*raid)
    await stage.deleted(single, guild=other)
    assert len(stage.server.called("DELETE|bulk-delete")) < 20
    assert stage.server.deleted_at[other.id, single] < stage.server.deleted_at[stage.guild.id, raid[-1]]
