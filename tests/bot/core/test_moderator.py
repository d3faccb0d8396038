import asyncio
from dataclasses import replace

import pytest
from sqlalchemy import event

from bot.core import casework
from bot.core.events import Cursor, Sender
from bot.core.port import PermanentError, TransientError
from bot.store import tables
from bot.store.erasing import DAY
from tests.support.judge import ScriptedJudge
from tests.support.rig import ADMIN, DOUBTFUL, EXTREME, GROUP, HATE, MEMBER, OTHER
from tests.support.waiting import until


async def test_ordinary_messages_cost_one_transaction_however_many_there_are(rig):
    statements = []
    event.listen(
        rig.store.engine, "before_cursor_execute", lambda *args: statements.append(args[2].split()[0])
    )
    await rig.inbox.handle([rig.message(f"ሰላም {each}", cursor=Cursor("poll", each)) for each in range(500)])
    assert statements == ["BEGIN", "INSERT", "INSERT"]
    assert (await rig.counted(), await rig.inbox.cursors(), await rig.cases()) == (500, {"poll": 499}, [])


async def test_messages_are_counted_by_label_on_the_groups_own_day(rig):
    await rig.command("/settings timezone Asia/Kolkata")
    midnight = rig.now - rig.now % DAY + DAY - 5.5 * 3600
    texts = ["ሰላም", "[positive 0.9]", "[offensive 0.9]", HATE, "[tigrinya]", ""]
    await rig.handle(
        *(rig.message(text, sent_at=midnight) for text in texts), rig.message("ሰላም", sent_at=midnight - 1)
    )
    await rig.say("ሰላም", edited=True)
    assert sorted(row[2:] for row in await rig.rows(tables.counts)) == [(1, 0, 1, 0, 0), (6, 1, 1, 1, 1)]


async def test_a_redelivered_message_is_one_case_one_strike_and_one_deletion(rig):
    message = rig.message(HATE)
    await rig.handle(message, message)
    await rig.restart()
    await rig.handle(message)
    assert (len(await rig.cases()), await rig.strikes(), rig.deleted, await rig.counted()) == (
        1,
        1,
        [message.id],
        1,
    )


async def test_strikes_add_up_within_one_batch_and_then_expire(rig):
    decisions = await rig.inbox.moderate([rig.message(f"{HATE} {each}") for each in range(3)])
    assert [decision.action for decision in decisions] == ["delete", "delete", "escalate"]
    await rig.wait(30 * DAY + 1)
    assert [decision.action for decision in await rig.inbox.moderate([rig.message(HATE)])] == ["delete"]


async def test_a_raiders_many_messages_cost_one_mute_and_a_later_one_costs_another(rig):
    await rig.handle(*(rig.message(f"{EXTREME} {each}") for each in range(250)))
    assert (len(rig.port.made("mute")), {case.mute for case in await rig.cases()}) == (1, {"done"})
    rig.now += 1
    await rig.say(EXTREME)
    assert len(rig.port.made("mute")) == 2


async def test_strikes_belong_to_one_group(rig):
    await rig.handle(*(rig.message(f"{HATE} {each}", group=OTHER) for each in range(2)), rig.message(HATE))
    assert (await rig.strikes(), rig.port.made("mute")) == (1, [])


async def test_a_setting_applies_from_its_place_in_the_batch(rig):
    before, after = rig.message("ሀ [racist 0.75]"), rig.message("ለ [racist 0.75]")
    await rig.handle(before, rig.typed("/settings strict", cursor=Cursor("poll", 1)), after)
    assert (rig.deleted, await rig.inbox.cursors()) == ([after.id], {"poll": 1})


async def test_an_edit_to_something_milder_keeps_the_evidence(rig):
    message = await rig.say("ሀ [religious 0.8]")
    await rig.handle(replace(message, texts=("ለ [religious 0.65]",), edited=True))
    await rig.handle(replace(message, texts=("ሰላም",), edited=True))
    assert [(case.evidence.text, case.status) for case in await rig.cases()] == [
        ("ሀ [religious 0.8]", "open")
    ]


async def test_a_days_backlog_is_removed_without_notices_or_mutes(rig):
    old = [rig.message(f"{EXTREME} {each}", Sender(each + 1), sent_at=rig.now - DAY) for each in range(40)]
    await rig.handle(*old)
    assert rig.deleted == [message.id for message in old]
    assert (rig.port.made("mute"), rig.seen(GROUP.id)) == ([], [])
    assert [text.split(" · ")[0] for text in rig.seen()] == ["🗂 New cases: 40"]


async def test_jobs_left_by_a_crash_are_done_but_stale_ones_make_no_noise(rig):
    await rig.restart()
    await rig.inbox.handle([message := rig.message(EXTREME)])
    await rig.restart()
    await rig.wait(DAY)
    assert (rig.deleted, rig.port.made("mute"), rig.seen(GROUP.id)) == ([message.id], [], [])
    assert "not muted" in rig.seen()[0]


@pytest.mark.parametrize("fault", [TransientError("502"), PermanentError("404")])
async def test_an_admin_is_spared_and_a_member_is_not_when_the_list_of_admins_fails(rig, fault):
    await rig.restart()
    rig.port.fail("admins", fault, fault)
    theirs, ours = rig.message(EXTREME), rig.message(EXTREME, ADMIN, album="a")
    await rig.handle(theirs, ours, rig.message("", ADMIN, album="a"))
    for _ in range(3):
        await rig.wait(5)
    assert rig.deleted == [theirs.id]
    assert [user for _, user, _ in rig.port.made("mute")] == [MEMBER.id]
    assert [(case.action, case.status) for case in await rig.cases()][1] == ("flag", "open")
    assert await rig.strikes(ADMIN) == 0


async def test_a_message_that_breaks_a_handler_is_skipped_alone(rig, monkeypatch, caplog):
    opened = casework.Casework.open
    broken = lambda work, message, *rest: opened(work, message, *rest) if message.id != 2 else 1 / 0  # noqa: E731
    monkeypatch.setattr(casework.Casework, "open", broken)
    await rig.handle(*(rig.message(HATE, Sender(each + 1), cursor=Cursor("poll", each)) for each in range(4)))
    assert (sorted(rig.deleted), await rig.counted(), await rig.inbox.cursors()) == (
        [1, 3, 4],
        3,
        {"poll": 3},
    )
    assert "broke its handler" in caplog.text


@pytest.mark.parametrize(
    ("owner", "method", "error"),
    [(casework.Casework, "open", MemoryError), (ScriptedJudge, "classify", RuntimeError)],
)
async def test_a_fault_that_passes_is_not_blamed_on_the_message(rig, monkeypatch, owner, method, error):
    def once(*_):
        monkeypatch.undo()
        raise error

    monkeypatch.setattr(owner, method, once)
    message = await rig.say(HATE)
    assert rig.deleted == [message.id]


async def test_while_the_classifier_is_down_nothing_is_confirmed_or_lost(rig, judge, monkeypatch):
    def down(texts):
        raise ConnectionError

    with monkeypatch.context() as patch:
        patch.setattr(judge, "classify", down)
        handling = asyncio.create_task(rig.handle(message := rig.message(HATE, cursor=Cursor("poll", 1))))
        await until(lambda: rig.core.reader.outage)
        assert not handling.done()
        assert await rig.inbox.cursors() == {}
    await handling
    assert (rig.deleted, rig.core.reader.outage) == ([message.id], None)


async def test_a_command_is_no_cover_for_hate_but_an_admin_may_list_it(rig):
    for line, by in [(f"/watch {DOUBTFUL}", ADMIN), (f"/help {HATE}", MEMBER)]:
        await rig.command(line, by, message=(typed := rig.message(line, by)))
    assert [case.message_id for case in await rig.cases()] == rig.deleted == [typed.id]


async def test_an_admins_protection_ends_within_a_minute_even_if_no_event_says_so(rig):
    await rig.say(HATE, ADMIN)
    del rig.port.held[GROUP.id, ADMIN.id]
    await rig.wait(61)
    assert [(await rig.say(HATE, ADMIN)).id] == rig.deleted


@pytest.mark.parametrize(("fault", "at_first"), [(TransientError("502"), 0), (PermanentError("404"), 1)])
async def test_when_nobody_can_be_looked_up_the_admins_last_seen_are_spared(rig, fault, at_first):
    await rig.restart()
    for method in ("admins", "rights"):
        rig.port.fail(method, *[fault] * 99)
    theirs, ours = rig.message(HATE), rig.message(HATE, ADMIN)
    await rig.handle(theirs, ours)
    assert len(rig.deleted) == at_first
    for _ in range(2):
        await rig.wait(1)
    assert (rig.deleted, await rig.strikes(ADMIN)) == ([theirs.id], 0)
