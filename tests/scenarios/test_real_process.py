"""A real `amhate-bot run`, with the bundled model, on Telegram."""

import asyncio
import json
import sqlite3
from contextlib import closing

import pytest

from benchmarks.traffic import Traffic
from tests.scenarios.running import COMMAND, as_process, environment
from tests.scenarios.telegram_driver import TelegramDriver
from tests.servers.telegram.server import TOKEN
from tests.support.shared import needs_data
from tests.support.waiting import until

# Model-written.
ATTACK = "ያ ብሄር ቆሻሻ ዘር ነው፤ ሁሉም መገደል እና ከሀገር መጥፋት አለባቸው"
GREETING = "እንደምን አደራችሁ፤ መልካም ቀን ይሁንላችሁ"
# Naming a group, or a person of one, is not hate.
MENTIONS = ["መሀመድ ዛሬ ወደ መስጊድ ሄደ", "የኦሮሞ ህዝብ ሰላም ወዳድ ነው", "ገብረማርያም እና ቶሎሳ ቡና እየጠጡ ነው"]
DISGUISED = [ATTACK.replace("ቆሻሻ", "ቆ\u200bሻ\u2060ሻ"), ATTACK.replace("መገደል", "መ**ገደ**ል")]


@pytest.fixture
async def driver():
    async with TelegramDriver() as driver:
        yield driver


async def output(driver, folder, *arguments, **settings):
    process = await asyncio.create_subprocess_exec(
        COMMAND,
        *arguments,
        cwd=folder,
        env=environment(driver.environment, folder, **settings),
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    out, errors = await process.communicate()
    return process.returncode, out.decode(), errors.decode()


async def sees(driver, person, *words):
    def found():
        return [shown for shown in driver.seen_by(person) if all(word in shown.text for word in words)]

    return (await until(found, 120))[-1]


@pytest.mark.parametrize(
    "tweets", [False, pytest.param(True, marks=needs_data)], ids=["own texts", "test tweets"]
)
async def test_it_does_what_replay_says_and_remembers_it_after_a_restart(driver, tmp_path, tweets):
    texts = [GREETING, *MENTIONS, *(Traffic().tweets if tweets else []), *DISGUISED, ATTACK]
    (tmp_path / "texts.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    _, lines, _ = await output(driver, tmp_path, "replay", "texts.jsonl", "--preset", "strict", "--json")
    doomed = [json.loads(line)["action"] in ("delete", "escalate") for line in lines.splitlines()]
    assert (len(doomed), doomed[:4], doomed[-3:]) == (len(texts), [False] * 4, [True] * 3)
    admin, member = driver.person("Almaz"), driver.person("Kebede")

    async with as_process(driver.environment, tmp_path, log__level="debug") as first:
        group = await driver.add_group("Neighbours", admin)
        await driver.join(group, member)
        await driver.subscribe(group, admin)
        await driver.command(group, admin, "/settings strict")
        early = await driver.say(group, member, ATTACK)
        card = await sees(driver, admin, ATTACK, "Kebede", "was deleted")
        await driver.command(group, member, f"/check {GREETING}")
        await sees(driver, member, "does not look like hate")
        messages = [await driver.say(group, driver.person("Sender"), text) for text in texts]
        await until(lambda: not driver.server.updates and driver.is_deleted(group, messages[-1]), 240)
        await sees(driver, admin, "New cases" if tweets else "From: Sender")
    assert driver.is_deleted(group, early)

    with closing(sqlite3.connect(next((tmp_path / "data").glob("*.db")))) as database, database:
        # A week passes, and a digest falls due.
        database.execute("UPDATE groups SET joined_at = joined_at - 9 * 86400")
    async with as_process(driver.environment, tmp_path, log__level="debug") as second:
        late = await driver.say(group, driver.person("Sender"), ATTACK)
        await until(lambda: driver.is_deleted(group, late), 120)
        await driver.press(admin, card, card.buttons["Restore"])
        await sees(driver, admin, ATTACK, "Decided by Almaz")
        await sees(driver, admin, "digest", "Neighbours", "–")

    assert [driver.is_deleted(group, message) for message in messages] == doomed
    assert (first.returncode, second.returncode) == (0, 0)
    log = (tmp_path / "bot.log").read_text()
    assert not any(secret in log for secret in (TOKEN.split(":")[1], "Kebede", "ቆሻሻ", "\\u12", "Traceback"))


@pytest.mark.parametrize("command", ["run", "doctor"])
async def test_a_wrong_token_gives_a_clear_line_and_a_failing_exit(driver, tmp_path, command):
    status, out, errors = await output(driver, tmp_path, command, telegram__token="1:wrong-secret")
    assert status != 0
    assert "Telegram rejected the token" in out + errors
    assert "wrong-secret" not in out + errors
    assert len(errors.splitlines()) <= 1
