import pytest

from bot.core.events import Removed, Sender
from bot.core.outgoing import compose
from bot.core.port import TransientError
from bot.store import tables
from bot.store.erasing import DAY
from tests.support.rig import ADMIN, DOUBTFUL, GROUP, HATE, MEMBER, OTHER


async def pass_days(rig, days):
    rig.now += DAY * days
    await rig.core.keep_house()
    await rig.core.idle()


async def test_retention_erases_on_time_from_the_store_and_the_cards(rig):
    await rig.say(DOUBTFUL)
    await pass_days(rig, 29.99)
    assert (await rig.cases())[0].evidence.text == DOUBTFUL
    await pass_days(rig, 0.02)
    (case,) = await rig.cases()
    assert (case.evidence, case.sender_id, case.status, case.category) == (None, None, "expired", "religious")
    assert ["ቃል" in text or "Kebede" in text for text in rig.seen()] == [False]
    assert (await rig.counted(), await rig.rows(tables.cards)) == (1, [])


async def test_a_strike_outlasts_a_short_retention_and_then_its_id_goes_too(rig):
    await rig.command("/settings retention 1")
    await rig.say(HATE)
    await pass_days(rig, 2)
    assert ((await rig.cases())[0].evidence, await rig.strikes()) == (None, 1)
    await pass_days(rig, 29)
    assert (await rig.cases())[0].sender_id is None


async def test_forget_erases_one_persons_text_and_name_everywhere_and_keeps_their_strikes(rig):
    await rig.say(HATE)
    await rig.say(DOUBTFUL, link="https://example.org/1")
    await rig.say(HATE, group=OTHER)
    await rig.say(DOUBTFUL + " ሌላ", Sender(9, "Other"))
    await rig.core.post(
        rig.core.groups.by_chat("test", OTHER.id), compose("Repeat offenders: Kebede"), "week"
    )
    await rig.core.idle()
    await rig.command("/forget", MEMBER)
    kept = [case.evidence and (case.evidence.text, case.evidence.name) for case in await rig.cases()]
    assert kept == [None, ("", ""), None, (DOUBTFUL + " ሌላ", "Other")]
    assert (await rig.strikes(), (await rig.cases())[1].evidence.link) == (1, "https://example.org/1")
    assert not any("Kebede" in text for text in rig.seen())
    assert [row for row in await rig.rows(tables.outbox) if row.sealed] == []


async def test_forget_reaches_a_merged_card_and_a_digest_that_wait_behind_a_rate_limit(rig):
    rig.port.fail("send", TransientError("429", 30))
    await rig.handle(
        *(rig.message(f"{DOUBTFUL} {each}", Sender(each)) for each in range(1, 20)),
        rig.message("ምስጢር [religious 0.65]"),
    )
    await rig.core.post(rig.group, compose("Repeat offenders: Kebede"), "week")
    await rig.command("/forget", MEMBER)
    assert rig.seen() == []
    await rig.wait(31)
    alert, merged = rig.seen()
    assert "Possible raid" in alert
    assert ("New cases: 20" in merged, f"{DOUBTFUL} 19" in merged, "ምስጢር" in merged) == (True, True, False)


async def test_forget_erases_an_admins_name_from_what_they_decided(rig):
    await rig.say(DOUBTFUL)
    await rig.press("Not hate")
    await rig.command("/forget", ADMIN)
    assert "Decided by an admin." in rig.seen()[0]


async def test_a_groups_data_goes_thirty_days_after_the_bot_does(rig):
    await rig.say(HATE, album="a")
    await rig.press("Restore")
    await rig.say("ሰላም", group=OTHER)
    await rig.handle(Removed(group=GROUP), Removed(group=OTHER))
    await pass_days(rig, 29)
    await rig.say("ሰላም", group=OTHER)
    assert len(await rig.cases()) == 1
    gone = rig.group.id
    await pass_days(rig, 1.01)
    for table in tables.metadata.tables.values():
        assert "group_id" not in table.c or gone not in [row.group_id for row in await rig.rows(table)]
    assert ([row.chat_id for row in await rig.rows(tables.groups)], rig.group) == ([OTHER.id], None)


@pytest.mark.parametrize("url", ["sqlite"], indirect=True)
async def test_erased_ciphertext_is_gone_from_the_files_too(rig, tmp_path):
    await rig.say(HATE)
    sealed = (await rig.rows(tables.cases))[0].sealed

    def on_disk():
        return any(sealed in path.read_bytes() for path in tmp_path.iterdir())

    assert on_disk()
    await pass_days(rig, 31)
    assert not on_disk()
