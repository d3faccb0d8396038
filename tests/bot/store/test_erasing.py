import pytest

from bot.core import parcels
from bot.core.events import Place, Press, Removed, Sender
from bot.core.port import TransientError
from bot.digest.job import Findings
from bot.digest.schedule import Schedule
from bot.digest.studio import Studio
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
    await rig.command("/forget", MEMBER)
    kept = [case.evidence and (case.evidence.text, case.evidence.name) for case in await rig.cases()]
    assert kept == [None, ("", ""), None, (DOUBTFUL + " ሌላ", "Other")]
    assert (await rig.strikes(), (await rig.cases())[1].evidence.link) == (1, "https://example.org/1")
    assert not any("Kebede" in text for text in rig.seen())


async def test_a_waiting_digest_is_erased_by_forget_and_made_again_without_the_name(rig, monkeypatch):
    async def nothing(*_):
        return Findings()

    for step in ("start", "examine"):
        monkeypatch.setattr(Studio, step, nothing)
    await rig.command("/log off", group=None)
    await rig.command("/settings digest daily")
    await rig.handle(*(rig.message(f"{HATE} {each}") for each in range(2)))
    rig.now += DAY
    await Schedule(rig.core).send_due()
    await rig.wait(0)
    (waiting,) = [row.sealed for row in await rig.rows(tables.outbox) if row.sealed]
    assert "Kebede (2)" in parcels.unpack(rig.store.vault, waiting).plain
    await rig.command("/forget", MEMBER)
    assert [row for row in await rig.rows(tables.outbox) if row.sealed] == []
    await rig.restart()
    await Schedule(rig.core).send_due()
    await rig.command("/log", group=None)
    (digest,) = [text for text in rig.seen() if "Daily digest" in text]
    assert ("15 Jan 2027" in digest, "name erased (2)" in digest, "Kebede" in digest) == (True, True, False)


async def test_forget_reaches_a_merged_card_that_waits_behind_a_rate_limit(rig):
    rig.port.fail("send", TransientError("429", 30))
    await rig.handle(
        *(rig.message(f"{DOUBTFUL} {each}", Sender(each)) for each in range(1, 20)),
        rig.message("ምስጢር [religious 0.65]"),
    )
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


async def test_a_press_on_an_old_button_does_not_keep_a_left_groups_data(rig):
    await rig.command("/settings")
    await rig.handle(Removed(group=GROUP))
    posted, button = rig.find("Strict", GROUP.id)
    where = {"group": GROUP, "place": Place(GROUP.id), "private": False}
    await rig.handle(Press(sender=MEMBER, data=button.data, message_id=posted.id, **where))
    await pass_days(rig, 30.01)
    assert await rig.rows(tables.groups) == []
