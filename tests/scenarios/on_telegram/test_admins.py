"""The whole bot, in the parts of an admin's job that only Telegram has."""

import pytest

from tests.scenarios.stage import CLEAN, DOUBTFUL, EXTREME, HATE
from tests.scenarios.telegram_driver import START_LINK
from tests.support.waiting import until


@pytest.mark.parametrize("one_by_one", [False, True])
async def test_settings_cases_and_strikes_follow_a_group_that_becomes_a_supergroup(
    bare, server, owner, member, one_by_one
):
    stage, old = bare, server.chat("Basic", owner, "group")
    server.add_bot(old)
    stage.group = old.id
    await stage.driver.subscribe(old.id, stage.admin)
    await stage.command(stage.admin, "/settings strict")
    await stage.say(HATE)
    server.batch = 1 if one_by_one else 100
    new = server.upgrade(old)
    stage.group = new.id
    assert stage.is_deleted(await stage.say(f"{HATE} again"))
    assert (len(stage.cards()), await stage.strikes()) == (2, 2)
    assert [group.chat_id for group in stage.core.groups.served()] == [new.id]
    assert not any("I only flag" in post.text for post in server.sent(new))
    await stage.press(stage.admin, "Restore", stage.cards()[0])
    assert await stage.strikes() == 1


async def test_a_channel_is_watched_and_its_readers_hear_nothing(bare, server, owner):
    stage, private, channel = bare, server.private(owner), server.chat("News", owner, "channel")
    server.add_bot(channel)
    await until(lambda: server.sent(private))
    await stage.press(stage.admin, "Get cards in private")
    post = server.say(channel, None, CLEAN)
    server.say(channel, None, "/help")
    server.edit(channel, post, text=EXTREME)
    await stage.settle()
    assert [EXTREME in card.text for card in stage.cards()] == [True]
    assert not post.deleted
    assert server.sent(channel) == []


async def test_cases_from_before_any_admin_listened_wait_in_the_queue(bare, server, driver):
    stage = bare
    stage.group = await driver.add_group("Neighbours", stage.admin)
    await stage.say(HATE)
    assert HATE not in await stage.command(stage.admin, "/queue")
    assert HATE in await stage.press(stage.admin, "Open in private")
    assert not any(card.public for card in stage.cards())


async def test_cards_can_go_to_a_private_log_chat_until_it_is_opened_up(stage, server, owner):
    log = server.chat("Admins", owner)
    server.add_bot(log)
    await stage.command(stage.admin, "/log", group=log.id)
    await stage.press(stage.admin, "Neighbours")
    await stage.say(DOUBTFUL)
    assert DOUBTFUL in server.sent(log)[-1].text
    log.json = {**log.json, "username": "public"}
    await stage.say(f"{DOUBTFUL} later")
    assert "later" not in server.sent(log)[-1].text


async def test_an_admin_without_the_matching_right_is_refused(stage, server, chat, driver):
    junior = await stage.newcomer("Junior")
    server.set_member(chat, server.users[junior.id], "administrator", can_restrict_members=False)
    await driver.subscribe(stage.group, junior)
    message = await stage.say(DOUBTFUL)
    assert "right" in await stage.press(junior, "Ban")
    assert not driver.is_banned(stage.group, stage.member)
    await stage.press(junior, "Delete")
    assert stage.is_deleted(message)


@pytest.mark.parametrize(
    "payload", ["settings_{group}_review", "trust_{group}_{member}", "log_{group}_off", "forget"]
)
async def test_a_link_that_a_member_makes_up_changes_nothing_when_an_admin_taps_it(stage, payload):
    await stage.say(DOUBTFUL, stage.admin)
    before = stage.stored.settings, await stage.cases()
    link = START_LINK + payload.format(group=stage.stored.id, member=stage.member.id)
    await stage.forge(stage.admin, None, link)
    assert (stage.stored.settings, await stage.cases()) == before
    await stage.say(HATE)
    assert HATE in stage.cards()[-1].text


@pytest.mark.parametrize("shared", [True, False], ids=["their group", "their private chat"])
async def test_a_demoted_admin_does_not_go_on_reading_cases_through_a_log_chat(stage, server, chat, shared):
    former = await stage.newcomer("Former", admin=True)
    user = server.users[former.id]
    log = server.chat("Theirs", user) if shared else server.private(user)
    if shared:
        server.add_bot(log)
    await stage.command(former, f"/log {log.id}")
    await stage.say(DOUBTFUL)
    assert DOUBTFUL in server.sent(log)[-1].text
    server.set_member(chat, user, "member")
    await stage.say(f"{DOUBTFUL} later")
    assert "Cases wait in /queue" in server.sent(log)[-1].text
    assert "later" not in stage.read_by(former)
