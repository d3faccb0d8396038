import asyncio
from contextlib import closing

import httpx
import pytest

from amhate.batching import BATCH_CHARACTERS, Batcher
from amhate.service.intake import QUEUE_CHARACTERS, Intake
from amhate.service.metrics import Metrics
from amhate.service.protocol import MAX_CHARACTERS
from tests.support.service import HeldJudge, serving
from tests.support.waiting import until


@pytest.fixture
def held():
    judge = HeldJudge()
    yield judge
    judge.go.set()


@pytest.fixture
def intake(held):
    with closing(Batcher(held)) as batcher:
        yield Intake(batcher, Metrics())


async def test_waiting_clients_share_a_batch_and_each_gets_its_own_verdict(held, intake):
    asked = asyncio.gather(*(intake.classify([f"[racist 0.{number}]"]) for number in range(10, 42)))
    held.go.set()
    assert [verdict.hate for (verdict,) in await asked] == [number / 100 for number in range(10, 42)]
    assert len(held.batches) == 1


async def test_a_small_request_does_not_wait_out_a_large_one(held, intake):
    large = asyncio.create_task(intake.classify(["a" * BATCH_CHARACTERS] * 3))
    await until(lambda: held.batches)
    small = asyncio.create_task(intake.classify(["small"]))
    held.go.set()
    await asyncio.gather(large, small)
    assert held.batches[1][0] == "small"


async def test_a_full_queue_gives_429_and_loses_nothing_that_it_took(held):
    body, room = {"texts": ["a" * (MAX_CHARACTERS - 100)]}, QUEUE_CHARACTERS // MAX_CHARACTERS
    with serving(held) as url:
        async with httpx.AsyncClient(base_url=url, trust_env=False, timeout=60) as client:
            asked = [asyncio.create_task(client.post("/v1/classify", json=body)) for _ in range(room + 1)]
            refused = await next(asyncio.as_completed(asked))
            healthy = await client.get("/health")
            held.go.set()
            statuses = sorted(answer.status_code for answer in await asyncio.gather(*asked))
            afterwards = await client.post("/v1/classify", json=body)
    assert (refused.headers["Retry-After"], refused.json()["error"]["code"]) == ("1", "queue_full")
    assert statuses == [200] * room + [429]
    assert healthy.is_success
    assert afterwards.is_success
