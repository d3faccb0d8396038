"""The digest as an admin meets it, through the real libraries."""

import time
from datetime import timedelta

import pytest

from bot.digest.schedule import Schedule
from tests.scenarios.discord_driver import DiscordDriver
from tests.scenarios.running import in_process
from tests.scenarios.telegram_driver import TelegramDriver
from tests.support.history import History
from tests.support.waiting import until

PHRASE = "ሰማያዊ ጫማ ለባሾች"


@pytest.mark.parametrize("platform", [TelegramDriver, DiscordDriver])
async def test_an_admin_reads_it_and_acts_on_it(platform, judge, tmp_path):
    async with platform() as driver, in_process(driver.environment, tmp_path, judge) as core:
        await driver.connected()
        admin, member = driver.person("Admin"), driver.person("Member")
        chat = await driver.add_group("Neighbours", admin)
        await driver.join(chat, member)
        await driver.subscribe(chat, admin)
        (group,) = core.groups.served()
        today = group.day(time.time())
        history = History(core.store, chat, "Neighbours", group.platform)
        history.weeks(4, today - timedelta(27))
        history.cases(today, 12, text=PHRASE)
        history.cases(today, 10, category="political", score=0.65, status="overturned")

        def seen(person, words):
            return [each for each in driver.seen_by(person) if words in each.text]

        await driver.command(chat, admin, "/digest")
        (digest,) = await until(lambda: seen(admin, "Rising phrases"))
        assert any(each.files.get("digest.png", b"").startswith(b"\x89PNG") for each in driver.seen_by(admin))
        watch, apply = digest.buttons[f"Watch «{PHRASE}»"], digest.buttons["Apply: Political, Flag from 70%"]
        await driver.press(admin, digest, watch)
        await driver.press(admin, digest, apply)
        await until(lambda: group.settings.watch and group.settings.thresholds)
        assert group.settings.thresholds == {"political": {"flag": 0.7}}
        await driver.say(chat, member, "semayawi chama lebashochu meta")
        await until(lambda: seen(admin, "lebashochu"))

        await driver.command(chat, admin, "/digest 99")
        await until(lambda: seen(admin, "no figures for that week"))
        await driver.command(chat, member, "/digest")
        await driver.delivered()

        group.joined_at -= 15 * 86_400
        await Schedule(core).send_due()
        await until(lambda: len(seen(admin, "Weekly digest")) > 1)
        await core.idle()
        assert not seen(member, "Weekly digest")
