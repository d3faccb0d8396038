from dataclasses import replace

import pytest

from bot.core.events import Sender
from bot.core.port import PermanentError, Right, TransientError
from bot.store import tables
from tests.support.rig import ADMIN, DOUBTFUL, EXTREME, GROUP, HATE, MEMBER


async def test_delete_gives_a_strike_tells_the_sender_and_is_audited(rig):
    message = await rig.say(DOUBTFUL)
    await rig.press("Delete")
    assert (rig.deleted, await rig.strikes(), rig.seen(GROUP.id)) == (
        [message.id],
        1,
        ["An admin removed a message.\nIf it was yours, you can appeal."],
    )
    assert "Decided by Almaz" in rig.seen()[0]
    assert (await rig.rows(tables.audit))[-1][3:] == (ADMIN.id, "delete", "1")


async def test_deleting_a_quotation_gives_no_strike(rig):
    await rig.say("ይህ ስህተት ነው", quoted=EXTREME)
    await rig.press("Delete")
    assert (len(rig.deleted), await rig.strikes()) == (1, 0)


async def test_not_hate_can_be_taken_back(rig):
    await rig.say(HATE)
    await rig.press("Restore")
    await rig.say(f"{HATE}\u200b 😀")
    assert (len(rig.deleted), await rig.strikes()) == (1, 0)
    await rig.press("Undo")
    assert await rig.strikes() == 1
    await rig.say(HATE)
    assert len(rig.deleted) == 2


async def test_restoring_calls_off_what_has_not_happened_yet(rig):
    rig.port.fail("delete", TransientError("502"))
    rig.port.fail("mute", TransientError("502"))
    await rig.say(EXTREME)
    await rig.press("Restore")
    await rig.wait(5)
    assert (rig.deleted, rig.port.made("mute"), rig.seen(GROUP.id)) == ([], [], [])


async def test_restoring_one_case_leaves_the_mute_of_another(rig):
    await rig.say(EXTREME)
    await rig.wait(600)
    await rig.say(EXTREME + " 2")
    await rig.press("Restore")
    assert (rig.port.made("unmute"), rig.port.made("mute")[-1]) == ([], rig.port.made("mute")[0])
    assert "stays muted" in rig.seen()[1]
    await rig.press("Restore")
    assert rig.port.made("unmute") == [(GROUP.id, MEMBER.id)]


async def test_nothing_about_a_mute_lets_a_banned_member_back_in(rig):
    await rig.say(EXTREME)
    first = rig.find("Restore")
    await rig.say(DOUBTFUL)
    await rig.press("Ban")
    await rig.push(*first)
    await rig.say(EXTREME + " 2")
    assert [call[0] for call in rig.port.calls if "mute" in call[0] or "ban" in call[0]] == ["mute", "ban"]


async def test_an_undo_that_fails_is_not_shown_as_done(rig):
    await rig.say(EXTREME)
    rig.port.fail("unmute", PermanentError("403", "rights"))
    await rig.press("Unmute")
    assert "Muted until" in rig.seen()[0]
    assert "mute members" in rig.seen()[1]


@pytest.mark.parametrize(
    ("held", "label"), [(Right.DELETE, "Ban"), (Right.DELETE, "Restore"), (Right.BAN, "Unmute")]
)
async def test_each_press_takes_its_own_right(rig, held, label):
    await rig.say(EXTREME)
    before, rig.port.held[GROUP.id, ADMIN.id] = await rig.cases(), Right.ADMIN | held
    assert "don't have the admin right" in await rig.press(label)
    assert await rig.cases() == before


async def test_an_admin_cannot_be_muted_or_struck_through_a_card(rig):
    await rig.say(EXTREME, ADMIN)
    assert "can't mute or ban an admin" in await rig.press("Mute")
    await rig.press("Delete")
    assert (len(rig.deleted), await rig.strikes(ADMIN)) == (1, 0)


async def test_a_press_on_text_that_has_since_been_edited_changes_nothing(rig):
    message = await rig.say(DOUBTFUL)
    stale = rig.find("Not hate")
    await rig.handle(replace(message, texts=("ሌላ [religious 0.8]",), edited=True))
    assert "has changed" in await rig.push(*stale)
    assert "ሌላ" in rig.seen()[0]


async def test_a_press_that_is_delivered_twice_acts_once(rig):
    await rig.say(HATE)
    await rig.press("Restore")
    repost = rig.find("Repost")
    await rig.push(*repost)
    await rig.push(*repost)
    assert sum(HATE in text for text in rig.seen(GROUP.id)) == 1


async def test_a_long_text_is_reposted_whole(rig):
    await rig.say(text := f"{HATE} " + "😀ቃል " * 800)
    await rig.press("Restore")
    await rig.press("Repost")
    assert " ".join(rig.seen(GROUP.id)[1:]).split("\n", 1)[1] == text.strip()


async def test_a_refused_appeal_is_answered_and_the_sender_learns_their_standing(rig):
    await rig.say(EXTREME)
    answer = await rig.command("/start appeal_1", MEMBER, group=None)
    assert all(part in answer for part in ("racist", "Strikes: 1 of 3", "Muted until", "✋ Appeal"))
    await rig.press("Keep removed")
    assert "decision stands" in rig.seen(MEMBER.id)[-1]
    assert "already appealed" in await rig.command("/start appeal_1", MEMBER, group=None)


async def test_asking_to_appeal_does_not_reveal_a_flag(rig):
    await rig.say(DOUBTFUL)
    answers = {await rig.command("/start appeal_1", who, group=None) for who in (MEMBER, Sender(9))}
    assert len(answers) == 1


async def test_unmute_frees_the_person_whatever_their_other_cases(rig):
    await rig.handle(rig.message(EXTREME), rig.message(EXTREME + " 2"))
    await rig.press("Unmute")
    assert rig.port.made("unmute") == [(GROUP.id, MEMBER.id)]
    assert ["mute was lifted" in text for text in rig.seen()] == [True, True]
