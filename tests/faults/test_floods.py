"""More arrives than the bot can take at once. benchmarks/raid.py times it."""

import time

from tests.faults.site import CLEAN, EXTREME, FULL, HATE, soon
from tests.servers.discord import snowflake

RAID = 5000 if FULL else 500
BACKLOG = 5000 if FULL else 500
DAY, HOUR = 86_400, 3600


async def test_a_raid_is_deleted_in_batches_with_a_few_cards_and_one_alert(site):
    telegram, discord = site.telegram.server, site.discord.server
    async with site.running():
        raided, others = await site.rooms(), await site.rooms()
        for room, other in zip(raided, others, strict=True):
            raiders = [await room.newcomer() for _ in range(50)]
            for number in range(RAID):
                await room.say(HATE, raiders[number % 50])
            await other.say(HATE)
            await other.settled()
            await room.settled()
            await soon(lambda room=room, other=other: room.shown("New cases") and other.shown("was deleted"))
    calls = [
        telegram.called("deleteMessage", "deleteMessages"),
        discord.called("bulk-delete|DELETE /channels"),
    ]
    mutes = [telegram.called("restrictChatMember"), discord.called("PATCH /guilds")]
    for room, deletions, muting in zip(raided, calls, mutes, strict=True):
        cards = room.shown("New cases") + room.shown("Score: ")
        print(
            f"{type(room.driver).__name__}: {len(deletions)} delete calls, {len(muting)} mutes, {len(cards)} cards"
        )
        assert len(deletions) <= RAID / 25
        assert all(room.driver.is_muted(room.id, raider) for raider, _ in room.said.values())
        assert len(cards) < 20
        assert len(room.shown("Possible raid")) == 1


async def test_a_days_backlog_is_judged_without_notices_or_mutes(site):
    telegram, discord = site.telegram.server, site.discord.server
    async with site.running():
        rooms = on_telegram, on_discord = await site.rooms()
        people = [[await room.newcomer() for _ in range(7)] for room in rooms]
    site.query("UPDATE cursors SET position = ? WHERE platform = 'discord'", snowflake(ago=DAY))
    chat, channel = telegram.chats[on_telegram.id], discord.guilds[on_discord.id].general
    for number in range(BACKLOG):
        ago = DAY - HOUR / 2 - (DAY - HOUR) * number / BACKLOG
        score = {0: HATE, 20: EXTREME}.get(number % 40, CLEAN)
        one, other = (each[number % 7] for each in people)
        post = telegram.say(
            chat, telegram.users[one.id], on_telegram.text(score), date=int(time.time() - ago)
        )
        on_telegram.said[post.id] = one, score
        message = discord.say(channel, other.id, on_discord.text(score), id=snowflake(ago))
        on_discord.said[message] = other, score
    before = [len(room.driver.seen_by(members[0])) for room, members in zip(rooms, people, strict=True)]
    async with site.running():
        for room in rooms:
            await room.settled()
            await soon(lambda room=room: room.shown("New cases") or room.shown("Score: "))
    for room, members, seen in zip(rooms, people, before, strict=True):
        cards = room.shown("New cases") + room.shown("Score: ")
        print(f"{type(room.driver).__name__}: {len(room.deleted)} deleted, {len(cards)} cards")
        assert not any(room.driver.is_muted(room.id, member) for member in members)
        assert {len(room.driver.seen_by(member)) for member in members} == {seen}
        assert not room.shown("Possible raid")
        assert len(cards) < 30
