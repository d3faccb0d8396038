"""The process is killed, or told to stop."""

import asyncio
import re
import socket
import threading
from collections import Counter
from random import Random

import pytest

from tests.faults.site import CLEAN, DOUBTFUL, EXTREME, FULL, HATE, soon
from tests.scenarios.running import as_process
from tests.servers.telegram.server import HANG
from tests.support.waiting import until

KILLS = 50 if FULL else 3
TICK_SECONDS = 0.02


async def talk(busy, quiet):
    """Goes on while the bot is down. The quiet groups' cases are few enough to get a card each."""
    random = Random(1)
    people = {room.id: [await room.newcomer() for _ in range(40)] for room in busy}
    while True:
        for room in busy:
            (score,) = random.choices([CLEAN, DOUBTFUL, HATE, EXTREME], [70, 5, 20, 5])
            await room.say(score, random.choice(people[room.id]))
        if random.random() < 0.02:
            await random.choice(quiet).say(HATE)
        await asyncio.sleep(TICK_SECONDS)


@pytest.mark.timeout(1200)
async def test_sigkill_at_random_moments_loses_nothing_and_doubles_nothing(site):
    random = Random(0)
    async with site.running():
        busy, quiet = await site.rooms(), await site.rooms()
    talking = asyncio.create_task(talk(busy, quiet))
    try:
        for kill in range(1, KILLS + 1):
            before = site.log.count("Running on")
            async with site.started() as process:
                # Every tenth falls during the start, and the rest while it catches up or has just done so.
                if kill % 10:
                    await soon(lambda before=before: site.log.count("Running on") >= before + 2)
                await asyncio.sleep(random.uniform(0, 1))
                process.kill()
            assert process.returncode == -9
    finally:
        talking.cancel()
    async with site.running():
        for room in busy + quiet:
            await room.settled()
        await soon(
            lambda: not any(room.rows("outbox", "id", "kind IN ('card', 'post')") for room in quiet), 120
        )
    for room in busy:
        assert all(room.driver.is_muted(room.id, room.said[each][0]) for each in room.scored(EXTREME))
    assert site.query("PRAGMA integrity_check") == [("ok",)]
    for room in busy + quiet:
        cards = Counter(shown.buttons["Restore"] for shown in room.shown("") if "Restore" in shown.buttons)
        repeated = cards.total() - len(cards)
        print(f"{type(room.driver).__name__}: {len(room.said)} said, {len(room.deleted)} deleted, ", end="")
        print(f"{len(cards)} single cards, {repeated} sent again")
        assert repeated <= KILLS
        if room in quiet:
            merged = [int(re.search(r"New cases: (\d+)", each.text)[1]) for each in room.shown("New cases")]
            assert len(cards) + sum(merged) >= len(room.said)


async def stops_in_time(process):
    process.terminate()
    return await asyncio.wait_for(process.wait(), 10) == 0


async def test_sigterm_ends_it_in_ten_seconds_whatever_hangs(site, judge, monkeypatch, tmp_path_factory):
    asked, released, classify = threading.Event(), threading.Event(), judge.classify

    def hang(texts):
        asked.set()
        released.wait(60)
        return classify(texts)

    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.setblocking(False)
        database = {"database__url": f"postgresql://amhate@127.0.0.1:{silent.getsockname()[1]}/amhate"}
        # Beside the first, so that the suite waits only once: a bot whose database never answers.
        stuck = as_process(site.servers, tmp_path_factory.mktemp("stuck"), **site.settings | database)
        async with site.running() as process, stuck as other:
            rooms, telegram, discord = await site.rooms(), site.telegram.server, site.discord.server
            telegram.fail("deleteMessage", HANG)
            discord.fail("DELETE /channels", "hang")
            for room in rooms:
                await room.say(HATE)
            await until(lambda: telegram.called("deleteMessage") and discord.called("DELETE /channels"))
            monkeypatch.setattr(judge, "classify", hang)
            for room in rooms:
                await room.say(HATE)
            await until(asked.is_set)
            connection, _ = await asyncio.wait_for(asyncio.get_running_loop().sock_accept(silent), 60)
            with connection:
                try:
                    assert await asyncio.gather(stops_in_time(process), stops_in_time(other)) == [True, True]
                finally:
                    released.set()
    async with site.running():
        for room in rooms:
            await room.settled()
