"""The whole bot, against the loopback servers."""

import asyncio
import json
import socket
import time

import httpx
import pytest

from amhate import AmhateError
from tests.scenarios.discord_driver import DiscordDriver
from tests.scenarios.running import as_process, in_process
from tests.scenarios.stage import HATE, Stage
from tests.scenarios.telegram_driver import TelegramDriver
from tests.support.waiting import until

WRONG_TOKEN = "123456:" + "x" * 35


@pytest.fixture
async def telegram():
    async with TelegramDriver() as driver:
        yield driver


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


async def get(port, path):
    async with httpx.AsyncClient(trust_env=False) as client:
        return await client.get(f"http://127.0.0.1:{port}{path}")


async def test_health_and_metrics(telegram, tmp_path, judge, port):
    stage = Stage(telegram, tmp_path, judge)
    await stage.start(monitoring__port=port)
    try:
        stage.group = await stage.add_group("Neighbours", stage.admin, "balanced")
        await stage.say(HATE)
        health, metrics = await get(port, "/health"), (await get(port, "/metrics")).text
        stage.core.store.outage = "database or disk is full"
        failing = await get(port, "/health")
    finally:
        await stage.stop()
    assert health.json() == {
        "status": "ok",
        "checks": {"database": True, "classifier": True, "telegram": True},
    }
    assert (failing.status_code, failing.json()["checks"]["database"]) == (503, False)
    for series in (
        'amhate_messages_total{action="delete",platform="telegram"}',
        'amhate_jobs_total{kind="delete",outcome="done",platform="telegram"}',
        'amhate_outbox_depth{platform="telegram"}',
        'amhate_job_seconds_count{kind="delete"}',
    ):
        assert series in metrics


async def test_one_platform_failing_leaves_the_other_running(telegram, tmp_path, judge, port, caplog):
    async with DiscordDriver() as discord:
        both = telegram.environment | discord.environment
        settings = {
            "telegram__token": WRONG_TOKEN,
            "policy__default_preset": "strict",
            "monitoring__port": port,
        }
        async with in_process(both, tmp_path, judge, **settings) as core:
            await until(lambda: "telegram has stopped" in caplog.text)
            await discord.connected()
            group = await discord.add_group("Neighbours", discord.person("Almaz"))
            await discord.join(group, member := discord.person("Kebede"))
            await until(core.groups.served)
            message = await discord.say(group, member, HATE)
            await until(lambda: discord.is_deleted(group, message))
            checks = (await get(port, "/health")).json()["checks"]
    assert (checks["telegram"], checks["discord"]) == (False, True)


async def test_a_monitoring_port_that_is_taken_is_named(telegram, tmp_path, judge):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(AmhateError, match="Can't serve /health"),
    ):
        async with in_process(telegram.environment, tmp_path, judge, monitoring__port=taken.getsockname()[1]):
            pass


async def test_stopping_finishes_what_has_been_decided(telegram, tmp_path, judge):
    stage = Stage(telegram, tmp_path, judge)
    await stage.start()
    try:
        stage.group = await stage.add_group("Neighbours", stage.admin, "balanced")
        messages = [await telegram.say(stage.group, stage.member, f"{HATE} {each}") for each in range(3)]
        await telegram.delivered()
    finally:
        await stage.stop()
    assert all(map(stage.is_deleted, messages))
    assert len(stage.cards()) == 3


async def test_sigterm_ends_the_process_cleanly_and_its_log_is_json(telegram, tmp_path):
    async with as_process(telegram.environment, tmp_path, log__level="debug") as process:
        await telegram.connected()
        process.terminate()
        began = time.monotonic()
        assert await asyncio.wait_for(process.wait(), 30) == 0
    assert time.monotonic() - began < 10
    log = (tmp_path / "bot.log").read_text()
    assert "Stopping." in [json.loads(line)["message"] for line in log.splitlines()]
    assert telegram.environment["AMHATE_TELEGRAM__TOKEN"] not in log
