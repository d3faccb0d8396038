import pytest

from tests.bot.discord.stage import HATE
from tests.scenarios.discord_driver import drawn
from tests.servers.discord import Permission, Refusal
from tests.servers.discord.interactions import EPHEMERAL
from tests.support.waiting import until


def log_channel(stage):
    return stage.core.groups.served()[0].log_chat_id


async def test_check_answers_in_four_ways_and_never_counts_against_the_asker(stage):
    server, asker = stage.server, stage.join("Asker")
    about = server.say(stage.general, stage.owner.id, "[religious 0.2]")
    by_slash = await stage.slash("check", asker, text=HATE)
    by_menu = server.interactions.menu(stage.general, asker.id, "Check for hate", about)
    typed = server.say(stage.general, asker.id, " /Check ", reply_to=about)
    direct = server.say(server.direct(asker.id), asker.id, HATE)
    await stage.settled()

    replies = {
        int(each.message.get("message_reference", {}).get("message_id", 0)): each for each in server.posted
    }
    assert by_slash["flags"] & by_menu.answers[0]["flags"] & EPHEMERAL
    assert drawn(replies[direct].message).split("\n")[0] == drawn(by_slash).split("\n")[0]
    assert drawn(replies[typed].message).split("\n")[0] == drawn(by_menu.answers[0]).split("\n")[0]
    assert drawn(by_slash) != drawn(by_menu.answers[0])
    assert stage.cases() == []


async def test_the_report_menu_opens_a_case_and_deletes_nothing(stage):
    about = stage.say("selam")
    stage.server.interactions.menu(stage.general, stage.join("Reporter").id, "Report to admins", about)
    await stage.settled()
    assert [(case.source, case.sender_id) for case in stage.cases()] == [("report", stage.member.id)]
    assert not stage.is_deleted(about)


async def test_settings_are_suggested_as_they_are_typed(stage):
    asked = stage.server.interactions.slash(
        stage.general, stage.owner.id, "settings", change="stri", focused="change"
    )
    await stage.server.until(lambda: asked.response)
    assert "strict" in [choice["value"] for choice in asked.response["data"]["choices"]]


async def test_the_menu_is_in_both_languages_and_hides_admins_commands(stage):
    commands = stage.server.commands
    assert "Check a message" in commands["check"]["description"]
    assert any("ሀ" <= letter <= "ፚ" for letter in commands["check"]["description"])
    assert commands["check"]["default_member_permissions"] is None
    assert commands["queue"]["default_member_permissions"] == Permission.MANAGE_MESSAGES


@pytest.mark.parametrize(
    "flaw",
    ["everyone reads it", "a members' role reads it", "one member reads it", "the bot can't write", None],
)
async def test_cards_go_only_to_a_channel_that_members_cannot_read(stage, flaw):
    server, guild = stage.server, stage.guild
    channel = server.channel(guild, "cards", private=flaw != "everyone reads it")
    server.overwrite(channel, server.role(guild, Permission.BAN_MEMBERS), allow=Permission.VIEW_CHANNEL)
    if flaw == "a members' role reads it":
        server.overwrite(channel, server.role(guild), allow=Permission.VIEW_CHANNEL)
    for reader in stage.join("Admin", guild.admin_role).id, server.user("Has left"):
        server.overwrite(channel, reader, allow=Permission.VIEW_CHANNEL)
    if flaw == "one member reads it":
        server.overwrite(channel, stage.member.id, allow=Permission.VIEW_CHANNEL)
    if flaw == "the bot can't write":
        server.overwrite(channel, server.bot, deny=Permission.SEND_MESSAGES)
    await stage.slash("log", channel=channel.id)
    assert log_channel(stage) == (None if flaw else channel.id)


async def test_managing_messages_in_one_channel_opens_no_cases(stage):
    stage.server.overwrite(stage.general, stage.member.id, allow=Permission.MANAGE_MESSAGES)
    stage.server.say(stage.general, stage.owner.id, HATE)
    await stage.settled()
    await stage.slash("queue", stage.member)
    await stage.slash("queue", stage.owner)
    await stage.settled()
    for person, allowed in (stage.member, False), (stage.owner, True):
        assert any(HATE in each.text for each in stage.driver.seen_by(person)) == allowed


async def test_a_cards_buttons_work_after_a_restart(offline):
    def card():
        return next((each for each in offline.driver.seen_by(offline.owner) if "Ban" in each.buttons), None)

    async with offline.running():
        await offline.driver.subscribe(offline.guild.id, offline.owner)
        offline.say("[religious 1.0]")
        shown = await until(card)
    async with offline.running():
        await offline.driver.press(offline.owner, shown, shown.buttons["Ban"])
        await offline.server.until(lambda: offline.member.id in offline.guild.bans)


async def test_a_sender_who_takes_no_direct_messages_can_appeal_from_a_notice_that_names_nobody(stage):
    stage.server.closed_to_direct.add(stage.member.id)
    await stage.driver.subscribe(stage.guild.id, stage.owner)
    stage.say(f"@everyone {HATE}")
    (notice,) = await stage.server.until(
        lambda: [each for each in stage.driver.seen_by(stage.member) if "Appeal" in each.buttons]
    )
    assert notice.public
    assert (
        notice.handle["content"]
        == "A message was removed as likely religious hate.\nIf it was yours, you can appeal."
    )
    await stage.driver.press(stage.member, notice, notice.buttons["Appeal"])
    await until(lambda: any("Keep removed" in each.buttons for each in stage.driver.seen_by(stage.owner)))


async def test_a_command_that_discord_has_given_up_on_changes_nothing(stage):
    stage.server.fail("/callback", Refusal(10062))
    stage.server.interactions.slash(stage.general, stage.owner.id, "settings", change="review")
    await stage.slash("help")
    assert stage.core.groups.served()[0].settings.preset == "strict"


async def test_a_card_that_was_due_before_the_gateway_connected_is_still_sent(offline):
    async with offline.running():
        await offline.driver.subscribe(offline.guild.id, offline.owner)
        fault = offline.server.fail(r"POST /channels/\S+/messages$", 503, times=10_000)
        offline.server.say(offline.general, offline.owner.id, HATE)
        await offline.server.until(lambda: fault.times < 10_000)
    fault.times = 0
    async with offline.running():
        await until(lambda: any(HATE in each.text for each in offline.driver.seen_by(offline.owner)))
