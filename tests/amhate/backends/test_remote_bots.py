"""Real bots on one service."""

import asyncio
from contextlib import closing

from amhate.backends.remote import Remote
from tests.scenarios.running import as_process, in_process
from tests.scenarios.telegram_driver import TelegramDriver
from tests.support.service import free_port, serving
from tests.support.waiting import until


async def group_with_member(driver):
    group, member = await driver.add_group("Group", driver.person("Owner")), driver.person("Member")
    await driver.join(group, member)
    return group, member


async def test_a_bot_keeps_its_messages_while_the_service_is_down(tmp_path, judge):
    port, log = free_port(), tmp_path / "bot.log"
    settings = {"classifier__url": f"http://127.0.0.1:{port}", "classifier__key": "right-key"}
    async with (
        TelegramDriver() as driver,
        as_process(driver.environment, tmp_path, policy__default_preset="strict", **settings),
    ):
        group, member = await group_with_member(driver)
        # First before the service has ever been up, then after it has stopped.
        for complaint in ("doesn't answer", "can't be used"):
            clean = await driver.say(group, member, "ሰላም")
            hateful = await driver.say(group, member, f"{complaint} [racist 0.8]")
            await until(lambda complaint=complaint: complaint in log.read_text(), 60)
            with serving(judge, "right-key", port):
                await until(lambda hateful=hateful: driver.is_deleted(group, hateful))
            assert not driver.is_deleted(group, clean)
    assert "right-key" not in log.read_text()


async def test_two_bots_share_a_service_and_step_round_a_text_that_breaks_it(tmp_path, judge):
    async def moderate(folder, url):
        folder.mkdir()
        with closing(Remote(url)) as remote:
            async with (
                TelegramDriver() as driver,
                in_process(driver.environment, folder, remote, policy__default_preset="strict"),
            ):
                group, member = await group_with_member(driver)
                poison = await driver.say(group, member, "[poison]")
                hateful = await driver.say(group, member, "[racist 0.8]")
                await until(lambda: driver.is_deleted(group, hateful))
                assert not driver.is_deleted(group, poison)

    with serving(judge) as url:
        await asyncio.gather(moderate(tmp_path / "one", url), moderate(tmp_path / "two", url))
