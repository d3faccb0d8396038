from tests.bot.discord.stage import HATE
from tests.scenarios.running import in_process
from tests.support.waiting import until


def two_shards(stage):
    stage.server.shards = 2
    stage.server.kick_bot(stage.guild)
    guilds = [stage.server.guild(f"Shard {shard}", stage.owner.id, shard=(shard, 2)) for shard in (0, 1)]
    for guild in guilds:
        guild.members[stage.member.id] = []
    return guilds


async def test_the_bot_runs_as_many_shards_as_discord_advises(offline):
    guilds = two_shards(offline)
    async with offline.running():
        await offline.driver.connected()
        for guild in guilds:
            await offline.deleted(offline.say(HATE, guild.general), guild=guild)


async def test_two_processes_on_one_database_each_act_once_and_an_appeal_crosses_shards(
    offline, tmp_path, judge
):
    guilds, driver = two_shards(offline), offline.driver
    shared = {"policy__default_preset": "strict", "discord__shard_count": 2}
    async with (
        offline.running(**shared, discord__shard_ids=[0]) as first,
        in_process(driver.environment, tmp_path, judge, **shared, discord__shard_ids=[1]) as second,
    ):
        await driver.connected()
        await driver.subscribe(guilds[1].id, offline.owner)
        for guild in guilds:
            await offline.deleted(offline.say(HATE, guild.general), guild=guild)
        notices = await until(
            lambda: [
                each
                for each in driver.seen_by(offline.member)
                if "Appeal" in each.buttons and "Shard 1" in each.text
            ]
        )
        # Direct messages, and presses in them, all reach shard 0.
        await driver.press(offline.member, notices[0], notices[0].buttons["Appeal"])
        await until(lambda: any("Keep removed" in each.buttons for each in driver.seen_by(offline.owner)))
        assert [[group.chat_id for group in core.groups.served()] for core in (first, second)] == [
            [guilds[0].id],
            [guilds[1].id],
        ]
    assert len(offline.server.called("DELETE")) == 2
    assert len(offline.server.called("PUT /applications")) == 1
