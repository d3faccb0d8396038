from bot.core.commands.audit import PAGE
from bot.core.events import Sender
from tests.support.rig import ADMIN, DOUBTFUL, EVERY_RIGHT, GROUP, OTHER


async def test_it_says_who_changed_and_decided_what_and_only_to_an_admin(rig):
    second = Sender(77, "Tigist")
    rig.port.held |= {(GROUP.id, second.id): EVERY_RIGHT, (OTHER.id, second.id): EVERY_RIGHT}
    for line in (
        "/settings mute 60",
        "/settings religious delete 0,8",
        "/settings flag default",
        "/watch ጅብ",
    ):
        await rig.command(line, second)
    await rig.command("/settings strict", second, group=OTHER)
    await rig.command("/settings strikes 99", second)
    await rig.command("/settings language en", Sender(GROUP.id, kind="group"))
    await rig.say(DOUBTFUL)
    await rig.press("Mute")
    await rig.command("/audit")
    entries = [entry.partition(" · ")[2] for entry in rig.seen()[-1].split("\n\n")[1:]]
    assert entries == [
        "Almaz\ncase 1: Mute",
        "an anonymous admin\nLanguage: English",
        "admin 77\nWatch list: Added.",
        "admin 77\nFlag: As in the preset",
        "admin 77\nReligious · Delete: 80%",
        "admin 77\nMute length: 1 h",
        "Almaz\nCards in private: On",
        "Almaz\nAdded the bot",
    ]
    assert rig.seen(GROUP.id)[-1] == "I have answered you in private."


async def test_it_pages_back_to_the_start(rig):
    for count in range(1, PAGE + 1):
        await rig.command(f"/settings strikes {count}")
    assert "Added the bot" not in await rig.command("/audit", group=None)
    await rig.press("More")
    assert rig.seen()[-1].endswith(f"admin {ADMIN.id}\nAdded the bot")
