"""Faults reported of other moderation bots, where both platforms can have them."""

from tests.scenarios.stage import CLEAN, DOUBTFUL, EXTREME, HATE
from tests.support.waiting import until


async def test_an_admin_is_flagged_at_most(stage):
    assert not stage.is_deleted(await stage.say(EXTREME, stage.admin))
    assert len(stage.cards()) == 1
    assert await stage.strikes(stage.admin.id) == 0


async def test_large_ids_are_stored_whole(stage):
    await stage.say(HATE)
    (case,) = await stage.cases()
    assert min(abs(stage.group), stage.member.id) > 2**32
    assert (stage.stored.chat_id, case.sender_id) == (stage.group, stage.member.id)


async def test_a_clean_or_approved_message_edited_into_hate_is_judged_again(stage):
    clean, approved = await stage.say(CLEAN), await stage.say(DOUBTFUL)
    await stage.press(stage.admin, "Not hate")
    for message in (clean, approved):
        await stage.edit(message, HATE)
        assert stage.is_deleted(message)


async def test_five_edits_are_one_case_and_one_strike(stage, driver):
    message = await driver.say(stage.group, stage.member, DOUBTFUL)
    for number in range(5):
        await driver.edit(stage.group, message, f"{HATE} {number}")
    await stage.settle()
    assert stage.is_deleted(message)
    assert (len(await stage.cases()), await stage.strikes()) == (1, 1)


async def test_a_dismissed_text_stays_dismissed_through_an_empty_edit_and_a_repost(stage):
    message = await stage.say(DOUBTFUL)
    await stage.press(stage.admin, "Not hate")
    await stage.edit(message, DOUBTFUL)
    await stage.say(DOUBTFUL)
    assert [case.status for case in await stage.cases()] == ["overturned"]
    assert len(stage.cards()) == 1


async def test_someone_who_objects_to_hate_is_judged_on_their_own_words(stage):
    objector = await stage.newcomer("Hana")
    await stage.say("እንዲህ አይባልም", objector, reply_to=await stage.say(DOUBTFUL))
    assert [case.sender_id for case in await stage.cases()] == [stage.member.id]


async def test_markup_in_a_name_or_text_is_shown_as_it_is(stage):
    name, text = "a_b_ <b>@everyone</b>", f"*x* __y__ <i>z</i> `w` @everyone [a](b) {DOUBTFUL}"
    await stage.say(text, await stage.newcomer(name))
    (card,) = stage.cards()
    assert name in card.text
    assert text in card.text


async def test_the_longest_message_still_gets_its_card(stage):
    await stage.say(DOUBTFUL.rjust(4000, "_"))
    await stage.say(f"{DOUBTFUL} {'😀' * 1980}")
    assert [DOUBTFUL.split()[1] in card.text for card in stage.cards()] == [True, True]


async def test_a_raid_is_deleted_with_few_cards_and_holds_up_no_other_group(stage, driver):
    other_admin = driver.person("Other owner")
    other = await stage.add_group("Elsewhere", other_admin, "balanced")
    raiders = [await stage.newcomer(f"Raider {number}") for number in range(3)]
    before = len(driver.seen_by(stage.admin))
    raid = [await driver.say(stage.group, raiders[number % 3], f"{HATE} {number}") for number in range(300)]
    elsewhere = await driver.say(other, stage.member, HATE)
    await until(lambda: driver.is_deleted(other, elsewhere) and stage.cards(other_admin))
    await until(lambda: all(map(stage.is_deleted, raid)))
    await stage.settle()
    assert len(driver.seen_by(stage.admin)) - before < 15
    assert stage.read_by(stage.admin).count("Possible raid") == 1


async def test_without_the_right_to_delete_admins_are_told_once_and_no_card_says_deleted(bare):
    stage = bare
    stage.group = await stage.add_group("Neighbours", stage.admin, "balanced", can_delete=False)
    assert stage.read_by(stage.admin).count("I lack the right to: delete messages") == 1
    for number in range(2):
        await stage.say(f"{HATE} {number}")
    assert stage.read_by(stage.admin).count("I lack the right to: delete messages") == 2
    assert ["still up" in card.text and "deleted" not in card.text for card in stage.cards()] == [True, True]
    assert "was removed" not in stage.read_by(stage.member)


async def test_a_deletion_happens_though_nothing_can_be_sent(stage, driver):
    driver.fail_sending()
    assert stage.is_deleted(await stage.say(HATE))
    assert stage.cards() == []


async def test_an_abusive_name_is_not_repeated_in_the_group(stage):
    await stage.say(HATE, await stage.newcomer("ስድብ"))
    await stage.press(stage.admin, "Restore")
    await stage.press(stage.admin, "Repost")
    assert HATE in stage.read_by(stage.member)
    assert "ስድብ" not in stage.read_by(stage.member)


async def test_a_message_that_breaks_the_classifier_blocks_none_behind_it(stage, driver):
    await driver.say(stage.group, stage.member, "[poison]")
    assert stage.is_deleted(await stage.say(HATE))


async def test_no_token_name_or_text_is_left_in_the_data_folder(stage, driver, tmp_path):
    await stage.say(CLEAN)
    await stage.say(HATE)
    await stage.press(stage.member, "Appeal")
    await stage.press(stage.admin, "Restore")
    stored = b"".join(path.read_bytes() for path in (tmp_path / "data").iterdir())
    (token,) = (value for name, value in driver.environment.items() if name.endswith("TOKEN"))
    assert stored
    for secret in (token, "Kebede", "Almaz", *CLEAN.split(), HATE.split()[0]):
        assert secret.encode() not in stored
