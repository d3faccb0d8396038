"""Hate typed after /check, /report or /appeal where the group can read it."""

from dataclasses import replace

import pytest

from bot.core.events import Sender
from bot.store.erasing import DAY
from tests.support.rig import DOUBTFUL, EXTREME, GROUP, HATE, MEMBER


async def ask(rig, line, by=MEMBER, **fields):
    typed = rig.message(line, by)
    return typed, await rig.command(line, by, message=typed, **fields)


@pytest.mark.parametrize("command", ["/check", "/report", "/appeal"])
async def test_it_is_flagged_and_nothing_is_held_against_the_asker(rig, command):
    await ask(rig, f"{command} {EXTREME}")
    (case,) = await rig.cases()
    assert (rig.deleted, await rig.strikes(), rig.port.made("mute")) == ([], 0, [])
    assert (case.sender_id, case.evidence.name) == (0, "")
    (card,) = rig.seen()
    assert "doesn't count against them" in card
    assert "Kebede" not in card
    assert not any("A message was removed" in text for text in rig.seen(GROUP.id))


async def test_the_asker_gets_an_answer_and_an_admin_can_delete_the_question(rig):
    typed, _ = await ask(rig, f"/check {EXTREME}")
    (answer,) = rig.seen(GROUP.id)
    assert (rig.deleted, "looks like racist or ethnic hate" in answer) == ([], True)
    with pytest.raises(AssertionError):
        rig.find("Ban")
    await rig.press("Delete")
    assert (rig.deleted, await rig.strikes()) == ([typed.id], 0)


async def test_neither_an_edit_nor_the_rate_limit_hides_it_from_the_admins(rig):
    edited, _ = await ask(rig, "/check ሰላም")
    await rig.say(f"/Check@bot {HATE}", id=edited.id, edited=True)
    flood = [(await ask(rig, f"/check {HATE} {each}"))[0].id for each in range(11)]
    assert sorted(case.message_id for case in await rig.cases()) == [edited.id, *flood]
    assert (rig.deleted, await rig.strikes()) == ([], 0)


async def test_reporting_a_question_does_not_name_its_asker(rig):
    typed, _ = await ask(rig, "/check ሰላም")
    await rig.command("/report", Sender(9), reply_to=typed)
    assert [case.sender_id for case in await rig.cases()] == [0]


async def test_editing_a_command_in_does_not_take_a_name_off_a_case(rig):
    message = await rig.say(DOUBTFUL)
    await rig.say(f"/check {DOUBTFUL} ደግሞ", id=message.id, edited=True)
    assert [(case.sender_id, case.source) for case in await rig.cases()] == [(MEMBER.id, "model")]


async def test_a_quotation_under_a_bare_command_is_judged(rig):
    await rig.command("/help", MEMBER, message=replace(rig.message("/help"), quoted=HATE))
    assert [case.source for case in await rig.cases()] == ["quote"]


async def test_its_text_is_erased_on_time(rig):
    await ask(rig, f"/check {HATE}")
    await rig.wait(31 * DAY)
    await rig.core.keep_house()
    assert [case.evidence for case in await rig.cases()] == [None]


async def test_editing_the_command_away_makes_the_words_the_senders_own(rig):
    typed, _ = await ask(rig, f"/check {HATE}")
    await rig.say(HATE, id=typed.id, edited=True)
    assert (rig.deleted, await rig.strikes()) == ([typed.id], 1)
    assert [(case.sender_id, case.source) for case in await rig.cases()] == [(MEMBER.id, "model")]


async def test_dismissing_a_question_does_not_clear_the_hate_that_it_quotes(rig):
    await ask(rig, f"/check {HATE}")
    await rig.press("Not hate")
    await ask(rig, f"/check {HATE}")
    said = await rig.say(HATE)
    assert (rig.deleted, len(await rig.cases())) == ([said.id], 2)
