import asyncio

import pytest

from bot.core import outbox
from bot.core.admin_mail import MERGE_SECONDS
from bot.core.events import Migrated, Sender
from bot.core.outgoing import Attachment, Button, bold, compose
from bot.core.port import MovedError, PermanentError, Right, TransientError
from bot.store import tables
from tests.support.rig import ADMIN, DOUBTFUL, EVERY_RIGHT, EXTREME, GROUP, HATE, MEMBER, OTHER
from tests.support.waiting import until


def raid(rig, size, start=1):
    return [rig.message(f"{HATE} {each}", Sender(each, admin=False)) for each in range(start, start + size)]


async def test_a_transient_fault_is_retried_with_back_off_and_the_card_follows(rig):
    rig.port.fail("delete", *[TransientError("502")] * 3)
    message = await rig.say(HATE)
    assert "Removing" in rig.seen()[0]
    for pause in (0.5, 1, 1.9):
        await rig.wait(pause)
        assert rig.deleted == []
    await rig.wait(0.2)
    assert rig.deleted == [message.id]
    assert ["was deleted" in text for text in rig.seen()] == [True]


async def test_a_429_holds_that_lane_for_as_long_as_it_says(rig):
    rig.port.fail("delete", TransientError("429", retry_after=30))
    await rig.say(HATE)
    await rig.say(HATE + " 2")
    elsewhere = await rig.say(HATE, group=OTHER)
    await rig.wait(29)
    assert rig.deleted == [elsewhere.id]
    await rig.wait(1)
    assert rig.port.made("delete")[-1] == (GROUP.id, GROUP.id, [1, 2])


async def test_a_fault_that_never_ends_becomes_a_visible_failure(rig):
    rig.port.fail("delete", *[TransientError("502")] * 99)
    await rig.say(HATE)
    for _ in range(6):
        await rig.wait(outbox.GIVE_UP_SECONDS / 4)
    assert "could not remove" in rig.seen()[0]
    assert (await rig.rows(tables.outbox), (await rig.cases())[0].status) == ([], "open")


@pytest.mark.parametrize("error", [PermanentError("too old"), KeyError("a bug")])
async def test_one_bad_message_fails_alone_and_for_good(rig, error):
    async def refuse(group, chat, ids):
        if 3 in ids:
            raise error

    rig.port.faults["delete"] = refuse
    await rig.handle(*raid(rig, 5))
    assert [case.removal for case in await rig.cases()] == ["done", "done", "failed", "done", "done"]
    assert [row for row in await rig.rows(tables.outbox) if row.kind == "delete"] == []


async def test_a_message_that_is_gone_already_counts_as_removed(rig):
    rig.port.fail("delete", PermanentError("not found", "gone"))
    await rig.say(HATE)
    assert (await rig.cases())[0].removal == "done"


async def test_a_missing_right_is_told_in_the_group_if_no_admin_listens(rig):
    await rig.command("/log off", group=None)
    rig.port.fail("delete", *[PermanentError("403", "rights")] * 2)
    await rig.say(HATE)
    await rig.say(HATE + " 2")
    assert ["delete messages" in text for text in rig.seen(GROUP.id)] == [True]


async def test_a_raid_is_batched_and_merged_with_one_alert_and_one_notice(rig):
    for wave in range(3):
        await rig.handle(*raid(rig, 250, start=1 + 250 * wave))
    await rig.wait(MERGE_SECONDS)
    assert sorted(rig.deleted) == list(range(1, 751))
    assert len(rig.port.made("delete")) <= 9
    assert [text.split(" · ")[0].split("\n")[0] for text in rig.seen()] == [
        "🚨 Possible raid in Neighbours",
        "🗂 New cases: 250",
        "🗂 New cases: 500",
    ]
    assert len(rig.seen(GROUP.id)) == 1
    assert "gone to the admins" in await rig.command("/start appeal", Sender(700), group=None)


async def test_a_call_that_hangs_holds_up_no_other_group_and_no_other_lane(rig):
    release = asyncio.Event()

    async def hang(place, message):
        await release.wait()

    async def hang_here(group, chat, ids):
        if ids == [2]:
            await release.wait()

    rig.port.faults = {"send": hang, "delete": hang_here}
    for number, group in enumerate([GROUP, GROUP, OTHER]):
        await rig.inbox.handle([rig.message(f"{HATE} {number}", group=group)])
        await until(lambda: rig.deleted)
    await until(lambda: rig.deleted == [1, 3])
    release.set()


async def test_a_retry_does_not_repeat_a_card_to_those_who_have_it(rig):
    second = Sender(5, "Second")
    rig.port.held[GROUP.id, second.id] = EVERY_RIGHT
    await rig.command(f"/start log_{rig.group.id}", second, group=None)
    reached = []

    async def fail_the_second(place, message):
        reached.append(place.chat)
        if len(reached) == 2:
            raise TransientError("502")

    rig.port.faults["send"] = fail_the_second
    await rig.say(DOUBTFUL)
    await rig.wait(1)
    assert [sum("Score" in text for text in rig.seen(each.id)) for each in (ADMIN, second)] == [1, 1]


async def test_a_demoted_admin_gets_no_more_cards(rig):
    rig.port.held[GROUP.id, ADMIN.id] = Right.NONE
    await rig.say(DOUBTFUL)
    assert (rig.seen(), await rig.rows(tables.admins)) == ([], [])


async def test_a_log_chat_that_is_opened_up_gets_nothing_and_its_admin_hears_once(rig):
    await rig.command("/log off", group=None)
    await rig.command("/log 77")
    await rig.say(DOUBTFUL)
    rig.port.log_problems[77] = "public"
    await rig.handle(rig.message(DOUBTFUL + " 2"))
    await rig.handle(rig.message(DOUBTFUL + " 3"))
    assert len(rig.seen(77)) == 1
    assert sum("no longer private" in text for text in rig.seen()) == 1


async def test_a_post_is_sent_once_and_waits_for_somewhere_to_go(rig):
    await rig.command("/log off", group=None)
    picture = Attachment("a.png", b"\x89PNG\0", picture=True)
    message = compose(bold("ሳምንት"), buttons=[[Button("Go", "x")]], attachment=picture)
    assert [await rig.core.post(rig.group, message, once="week 1") for _ in range(2)] == [True, False]
    await rig.wait(3600)
    await rig.command("/log", group=None)
    assert list(rig.port.shown.values()).count(message) == 1


async def test_a_job_follows_its_group_to_a_new_id_but_never_deletes_there_by_an_old_number(rig):
    rig.port.fail("delete", MovedError(GROUP.id, -5))
    rig.port.fail("mute", MovedError(GROUP.id, -5))
    await rig.say(EXTREME)
    await rig.wait(1)
    await rig.handle(Migrated(old=GROUP.id, new=-5))
    assert [call[:2] for call in rig.port.made("mute")] == [(-5, MEMBER.id)]
    assert (rig.deleted, (await rig.cases())[0].removal) == ([], "failed")


async def test_another_shards_jobs_are_left_for_it(rig):
    await rig.say("ሰላም")
    rig.port.foreign = {GROUP.id}
    await rig.say(HATE)
    assert (rig.deleted, rig.core.groups.served()) == ([], [])
    rig.port.foreign = set()
    await rig.wait(0)
    assert rig.deleted == [2]


async def test_a_flood_of_commands_that_cannot_be_answered_does_not_stop_intake(rig):
    async def flooded(place, message):
        raise TransientError("429", retry_after=60)

    rig.port.faults["send"] = flooded
    await rig.inbox.handle([*(rig.typed("/help", Sender(each)) for each in range(1, 600)), rig.message(HATE)])
    await until(lambda: rig.deleted)
