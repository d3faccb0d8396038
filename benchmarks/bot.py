"""The whole bot: a real `amhate-bot run` process, its database on, behind a loopback platform server.

The server runs in this process, so it competes with the bot for the machine. Memory is read from Linux's /proc.
"""

import asyncio
import json
import re
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from enum import StrEnum
from importlib import import_module
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import typer

from amhate import Classifier
from benchmarks.traffic import DATA, Traffic

MEMBERS_PER_GROUP = 10
LATENCY_RATE = 100
# As far as the feed runs ahead of the bot.
BURST = 2000
MEMORY_SAMPLES = 10
BASELINE_TEXTS = 408
# Scores vary a little with a text's batch mates, so only clear cases are waited for.
MARGIN = 0.03

Key = tuple[int, int]


class Platform(StrEnum):
    TELEGRAM = "telegram"
    DISCORD = "discord"


class Load:
    """Groups under the `strict` preset, whose members talk."""

    def __init__(self, driver: Any, texts: Iterator[str]) -> None:
        self.driver, self._texts = driver, texts
        self._classifier = Classifier.load()
        self._members: list[tuple[int, Any]] = []
        self._random = Random(0)

    async def add_groups(self, count: int) -> None:
        """Each has an admin who gets its cards."""
        for number in range(count):
            owner = self.driver.person(f"Admin {number}")
            group = await self.driver.add_group(f"Group {number}", owner)
            await self.driver.subscribe(group, owner)
            for _ in range(MEMBERS_PER_GROUP):
                member = self.driver.person(f"Member {len(self._members)}")
                await self.driver.join(group, member)
                self._members.append((group, member))
        await self.driver.delivered()

    async def script(self, count: int) -> list[tuple[str, bool]]:
        """Texts, each with whether the bot is sure to delete it."""
        texts = list(islice(self._texts, count))
        sure = self._classifier.operating_points.levels["strict"].delete + MARGIN
        # In a thread, so that the server goes on answering the bot.
        verdicts = await asyncio.to_thread(self._classifier.classify, texts)
        return [(text, verdict.hate >= sure) for text, verdict in zip(texts, verdicts, strict=True)]

    async def say(self, text: str) -> Key:
        group, member = self._random.choice(self._members)
        return group, await self.driver.say(group, member, text)

    async def finish(self, doomed: list[Key]) -> None:
        """Waits until all is taken in, and these messages are gone."""
        await self.driver.delivered()
        for key in doomed:
            await import_module("tests.support.waiting").until(
                lambda key=key: key in self.driver.deleted_at, 120
            )


async def latency(load: Load, seconds: int) -> dict[str, float]:
    """From a message reaching the server to its delete call reaching it."""
    script, sent = await load.script(LATENCY_RATE * seconds), {}
    start = time.perf_counter()
    for index, (text, doomed) in enumerate(script):
        await asyncio.sleep(start + index / LATENCY_RATE - time.perf_counter())
        now, key = time.perf_counter(), await load.say(text)
        if doomed:
            sent[key] = now
    await load.finish(list(sent))
    delays = [1000 * (load.driver.deleted_at[key] - at) for key, at in sent.items()]
    median, p99 = np.percentile(delays, [50, 99])
    return {"deletions_timed": len(delays), "delete_p50_ms": round(median, 1), "delete_p99_ms": round(p99, 1)}


async def flood(load: Load, messages: int, pid: int) -> dict[str, Any]:
    """As fast as the bot takes them, until the last deletion."""
    script = await load.script(messages)
    # A deletion comes last, so that the clock can't stop on a platform that has only queued the rest.
    script.append(script.pop(max(index for index, (_, sure) in enumerate(script) if sure)))
    doomed, memory = [], [_megabytes(pid, "VmRSS")]
    start = time.perf_counter()
    for count, (text, sure) in enumerate(script, 1):
        key = await load.say(text)
        if sure:
            doomed.append(key)
        if count % BURST == 0:
            await load.driver.delivered()
        if count % max(1, messages // MEMORY_SAMPLES) == 0:
            memory.append(_megabytes(pid, "VmRSS"))
    await load.finish(doomed)
    return {
        "messages_a_second": round(messages / (time.perf_counter() - start)),
        "memory_mb": memory,
        "peak_memory_mb": _megabytes(pid, "VmHWM"),
    }


def _megabytes(pid: int, field: str) -> int:
    (kilobytes,) = re.findall(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kilobytes) // 1024


@asynccontextmanager
async def running(platform: Platform) -> AsyncIterator[tuple[Any, int]]:
    """Gives the platform's driver, and the process id of a bot that is connected to it."""
    # The tests' drivers are untyped, and only one platform's is needed.
    make_driver = getattr(import_module(f"tests.scenarios.{platform}_driver"), f"{platform.title()}Driver")
    as_process = import_module("tests.scenarios.running").as_process
    with TemporaryDirectory() as folder:
        async with (
            make_driver(checked=False) as driver,
            as_process(driver.environment, Path(folder), policy__default_preset="strict") as process,
        ):
            await driver.connected()
            yield driver, process.pid


async def measure(
    platform: Platform, traffic: Traffic, groups: int, messages: int, seconds: int
) -> dict[str, Any]:
    async with running(platform) as (driver, pid):
        load = Load(driver, traffic.group())
        await load.add_groups(groups)
        figures = {**await latency(load, seconds), **await flood(load, messages, pid)}
    return {"platform": platform, "groups": groups, "messages": messages, **figures}


def main(
    platform: Platform,
    groups: int = 1000,
    messages: int = 200_000,
    seconds: int = 120,
    baseline: bool = True,
    data: Path = DATA,
) -> None:
    """Times deletions for SECONDS at 100 messages a second, then floods the bot with MESSAGES."""
    traffic = Traffic(data)
    figures = asyncio.run(measure(platform, traffic, groups, messages, seconds))
    if baseline:
        from benchmarks import peers

        rate = peers.rate(peers.baseline(), list(islice(traffic.group(), BASELINE_TEXTS)))
        figures |= {
            "baseline": round(rate, 1),
            "times_baseline": round(figures["messages_a_second"] / rate, 1),
        }
    print(json.dumps(figures))


if __name__ == "__main__":
    typer.run(main)
