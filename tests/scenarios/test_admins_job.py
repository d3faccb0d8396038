"""From adding the bot to undoing its mistake."""

import csv
import io

from tests.scenarios.stage import CLEAN, DOUBTFUL, EXTREME, HATE


async def test_add_pick_a_preset_delete_appeal_restore(bare):
    stage, admin, member = bare, bare.admin, bare.member
    stage.group = await stage.add_group("Neighbours", admin)
    assert "I only flag" in stage.read_by(member)
    assert not stage.is_deleted(await stage.say(EXTREME))

    await stage.command(admin, "/settings")
    await stage.press(admin, "Balanced")
    assert stage.is_deleted(await stage.say(HATE))
    assert await stage.strikes() == 1
    assert "religious hate" in stage.read_by(member)
    assert HATE not in stage.read_by(member)

    assert "Your appeal has gone" in await stage.press(member, "Appeal")
    assert "Appeal" in stage.cards()[-1].text
    await stage.press(admin, "Restore")
    assert await stage.strikes() == 0
    assert "accepted your appeal" in stage.read_by(member)


async def test_a_card_shows_the_case_to_admins_only(stage):
    message = await stage.say(DOUBTFUL)
    (card,) = stage.cards()
    assert all(part in card.text for part in (DOUBTFUL, "Kebede", "religious hate", "65%"))
    assert {"Delete", "Not hate", "Mute", "Ban"} <= card.buttons.keys()
    assert not card.public
    assert not stage.is_deleted(message)
    await stage.press(stage.admin, "Delete")
    assert stage.is_deleted(message)
    assert await stage.strikes() == 1


async def test_undoing_lifts_the_mute_and_can_repost(stage, driver):
    await stage.say(EXTREME)
    assert driver.is_muted(stage.group, stage.member)
    assert not driver.is_banned(stage.group, stage.member)
    await stage.press(stage.admin, "Restore")
    assert not driver.is_muted(stage.group, stage.member)
    assert await stage.strikes() == 0
    assert EXTREME not in stage.read_by(stage.member)
    await stage.press(stage.admin, "Repost")
    assert EXTREME in stage.read_by(stage.member)


async def test_a_ban_takes_a_press_and_can_be_lifted(stage, driver):
    await stage.say(EXTREME)
    await stage.press(stage.admin, "Ban")
    assert driver.is_banned(stage.group, stage.member)
    await stage.press(stage.admin, "Unban")
    assert not driver.is_banned(stage.group, stage.member)


async def test_the_third_strike_mutes(stage, driver):
    muted = []
    for number in range(3):
        await stage.say(f"{HATE} {number}")
        muted.append(driver.is_muted(stage.group, stage.member))
    assert muted == [False, False, True]


async def test_a_case_takes_one_appeal(stage):
    await stage.say(HATE)
    notice = stage.with_button(stage.member, "Appeal")
    await stage.press(stage.member, "Appeal", notice)
    assert "already appealed" in await stage.press(stage.member, "Appeal", notice)
    assert len(stage.cards()) == 2
    await stage.press(stage.admin, "Keep removed")
    assert "the decision stands" in stage.read_by(stage.member)
    assert await stage.strikes() == 1


async def test_a_second_admins_press_changes_nothing_and_says_who_decided(stage, driver):
    second = await stage.newcomer("Tigist", admin=True)
    await driver.subscribe(stage.group, second)
    message = await stage.say(DOUBTFUL)
    stale = stage.with_button(second, "Delete")
    await stage.press(stage.admin, "Not hate")
    assert "Decided by Almaz. Nothing was changed." in await stage.press(second, "Delete", stale)
    assert not stage.is_deleted(message)


async def test_check_answers_and_a_report_opens_a_case_without_deleting(stage):
    asker = await stage.newcomer("Hana")
    assert "looks like religious hate" in await stage.command(asker, f"/check {HATE}")
    assert not any(case.sender_id == asker.id for case in await stage.cases())
    message = await stage.say(CLEAN)
    assert "does not look like hate" in await stage.command(asker, "/check", about=message)
    await stage.press(asker, "Report to admins")
    card = stage.cards()[-1]
    assert CLEAN in card.text
    assert "Hana" not in card.text
    assert not stage.is_deleted(message)


async def test_hate_typed_after_check_is_flagged_and_never_counts_against_the_asker(stage, driver):
    asked, edited = await stage.say(f"/check {EXTREME}"), await stage.say(f"/check {CLEAN}")
    await stage.edit(edited, f"/check {HATE}")
    assert list(map(stage.is_deleted, (asked, edited))) == [False, False]
    assert [case.action for case in await stage.cases()] == ["flag", "flag"]
    assert (await stage.strikes(), driver.is_muted(stage.group, stage.member)) == (0, False)
    assert "Kebede" not in stage.read_by(stage.admin)


async def test_a_bad_setting_changes_nothing_and_a_good_one_applies(stage):
    before = stage.stored.settings
    for line in ("/settings religious delete 180%", "/settings religious delete 10%", "/settings colour red"):
        assert await stage.command(stage.admin, line)
    assert stage.stored.settings == before
    await stage.command(stage.admin, "/settings religious delete 0,62")
    assert stage.is_deleted(await stage.say(DOUBTFUL))


async def test_records_reach_the_admin_and_no_member(stage, driver):
    clean, _ = await stage.say(CLEAN), await stage.say(f"={DOUBTFUL}")
    assert DOUBTFUL in await stage.command(stage.admin, "/queue")
    assert DOUBTFUL in await stage.command(stage.admin, "/history", about=clean)
    assert "Cases: 1" in await stage.command(stage.admin, "/stats")
    assert "Preset: Balanced" in await stage.command(stage.admin, "/audit")
    await stage.command(stage.admin, "/export")
    (content,) = [content for shown in driver.seen_by(stage.admin) for content in shown.files.values()]
    (row,) = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    assert f"'={DOUBTFUL}" in row.values()
    assert not any(DOUBTFUL in shown.text or shown.files for shown in driver.seen_by(stage.member))


async def test_a_trusted_member_is_left_alone_and_a_watched_word_is_flagged(stage):
    await stage.command(stage.admin, "/watch ጅብ")
    message = await stage.say("ሰላም፡የጅብ።")
    assert len(stage.cards()) == 1
    await stage.command(stage.admin, "/trust", about=message)
    assert not stage.is_deleted(await stage.say(HATE))


async def test_settings_and_buttons_outlive_a_restart(stage):
    await stage.say(HATE)
    await stage.restart()
    assert stage.is_deleted(await stage.say(f"{HATE} again"))
    assert await stage.strikes() == 2
    await stage.press(stage.admin, "Restore", stage.cards()[0])
    assert await stage.strikes() == 1


async def test_a_group_can_be_run_in_amharic(stage, driver):
    await stage.command(stage.admin, "/settings language am")
    await stage.say(HATE)
    for person in (stage.admin, stage.member):
        labels = [label for shown in driver.seen_by(person)[-1:] for label in shown.buttons]
        assert labels
        assert not any(label.isascii() for label in labels)
