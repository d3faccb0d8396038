"""A raid on one group, and how long deletions in another group take meanwhile.

A real `amhate-bot run` with the bundled model, behind a loopback platform server that runs in this process.
"""

import asyncio
import json
import time
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import typer

from benchmarks.bot import Key, Load, Platform, running
from benchmarks.traffic import DATA, Traffic

PROBE_SECONDS = 0.1
CANDIDATES = 1000


async def raid(load: Load, texts: list[str], messages: int, rate: float) -> list[Key]:
    sent, start = [], time.perf_counter()
    for number, text in zip(range(messages), cycle(texts)):
        if rate:
            await asyncio.sleep(start + number / rate - time.perf_counter())
        sent.append(await load.say(text))
    await load.finish(sent)
    return sent


async def measure(platform: Platform, traffic: Traffic, messages: int, rate: float) -> dict[str, Any]:
    async with running(platform) as (driver, _):
        raided, other = Load(driver, cycle(traffic.hateful)), Load(driver, iter(()))
        await raided.add_groups(1)
        await other.add_groups(1)
        texts = [text for text, sure in await raided.script(min(messages, CANDIDATES)) if sure]
        probes: dict[Key, float] = {}
        start = time.perf_counter()
        raiding = asyncio.create_task(raid(raided, texts, messages, rate))
        while not raiding.done():
            await asyncio.wait([raiding], timeout=PROBE_SECONDS)
            now, key = time.perf_counter(), await other.say(texts[len(probes) % len(texts)])
            probes[key] = now
        last = max(driver.deleted_at[key] for key in raiding.result())
        await other.finish(list(probes))
    median, worst = np.percentile([driver.deleted_at[key] - at for key, at in probes.items()], [50, 100])
    return {
        "platform": platform,
        "messages": messages,
        "rate": rate,
        "all_deleted_s": round(last - start, 1),
        "other_group_deletions": len(probes),
        "other_group_p50_ms": round(1000 * median),
        "other_group_worst_ms": round(1000 * worst),
    }


def main(platform: Platform, messages: int = 5000, rate: float = 200, data: Path = DATA) -> None:
    """Sends MESSAGES hateful tweets to one group, RATE a second, or all at once if RATE is 0."""
    print(json.dumps(asyncio.run(measure(platform, Traffic(data), messages, rate))))


if __name__ == "__main__":
    typer.run(main)
