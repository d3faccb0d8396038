"""Times one digest as the running bot makes it: queries, decryption, a new process, mining and drawing.

The group has five equal weeks. Each case joins halves of two real tweets, and 1% of the last week's hold a
new phrase, which the digest must name.
"""

import asyncio
import resource
import time
from datetime import date
from random import Random
from statistics import median

import typer
from sqlalchemy import insert

from amhate.operating import Levels, OperatingPoints
from amhate.training.corpora import public_examples
from amhate.verdict import CATEGORIES
from benchmarks.traffic import DATA
from bot.core.settings import Settings
from bot.digest import live
from bot.digest.period import Period
from bot.digest.studio import Studio
from bot.store import groups, tables
from bot.store.database import Store
from bot.store.groups import Group

WEEK = Period(date(2026, 12, 7))
PHRASE = "ሰማያዊ ጫማ ለባሾች"
POINTS = OperatingPoints({"balanced": Levels(0.6, 0.85, 0.97), "strict": Levels(0.5, 0.7, 0.9)}, [])


def fill(store: Store, tweets: list[list[str]], messages: int, cases: int) -> Group:
    dice = Random(0)
    with store.engine.begin() as db:
        group = groups.join(db, store.vault, "telegram", -1, "Benchmark", Settings(), 0)
        for age in range(5):
            days = WEEK.back(age).dates
            labels = dict.fromkeys(("positive", "neutral", "offensive", "hate"), messages // 28)
            counts = [{"group_id": group.id, "day": day, "messages": messages // 7, **labels} for day in days]
            db.execute(insert(tables.counts), counts)
            rows = []
            for number in range(cases):
                first, second = dice.sample(tweets, 2)
                planted = [PHRASE] if age == 0 and number < max(12, cases // 100) else []
                text = " ".join([*first[: len(first) // 2], *planted, *second[len(second) // 2 :]])
                rows.append(
                    {
                        "message_id": age * cases + number,
                        "sender_id": dice.randrange(cases),
                        "day": dice.choice(days),
                        "category": dice.choice(CATEGORIES),
                        "score": dice.uniform(0.6, 1),
                        "status": dice.choice(("open", "confirmed")),
                        "sealed": store.vault.seal({"text": text, "name": f"Member {number}"}),
                    }
                )
            alike = {
                "chat_id": -1,
                "sender_kind": "member",
                "created_at": 0,
                "source": "model",
                "revision": 0,
            }
            db.execute(insert(tables.cases).values(group_id=group.id, action="flag", **alike), rows)
    return group


async def measure(store: Store, group: Group) -> tuple[float, float]:
    """Seconds for a digest, and the longest that the event loop was kept waiting meanwhile."""

    async def make() -> None:
        async with Studio() as studio:
            digest = await live.make(store, group, POINTS, WEEK, studio)
        assert digest.picture and digest.findings.phrases[0].text == PHRASE and PHRASE in digest.text

    start, stall = time.perf_counter(), 0.0
    task = asyncio.create_task(make())
    while not task.done():
        before = time.perf_counter()
        await asyncio.wait([task], timeout=0.005)
        stall = max(stall, time.perf_counter() - before - 0.005)
    task.result()
    return time.perf_counter() - start, stall


def main(messages: int = 100_000, cases: int = 2_000, runs: int = 3) -> None:
    """Prints the median of the runs at the given size, and at ten times that."""
    examples = public_examples(DATA)
    tweets = [each.text.split() for each in examples if each.tag == "hate"]
    print("| Messages | Cases | Seconds | Longest stall of the event loop, ms |\n|---|---|---|---|")
    for scale in (1, 10):
        with Store.temporary() as store:
            group = fill(store, tweets, scale * messages, scale * cases)
            seconds, stalls = zip(*(asyncio.run(measure(store, group)) for _ in range(runs)), strict=True)
        print(
            f"| {scale * messages:,} | {scale * cases:,} | {median(seconds):.2f} | {1000 * max(stalls):.0f} |"
        )
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"\nThe drawing process used at most {used.ru_maxrss // 1024} MB.")


if __name__ == "__main__":
    typer.run(main)
