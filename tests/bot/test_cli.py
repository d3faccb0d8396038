import asyncio
import sys
from pathlib import Path

import pytest

from bot import cli
from tests.scenarios.stage import Stage
from tests.scenarios.telegram_driver import TelegramDriver


@pytest.fixture
def amhate_bot(tmp_path, monkeypatch, capsys):
    """Runs the command here. Gives its exit status or error line, and its output."""
    monkeypatch.chdir(tmp_path)
    # It would replace pytest's own log handlers.
    monkeypatch.setattr("bot.logs.start", lambda *_: None)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["amhate-bot", *arguments])
        with pytest.raises(SystemExit) as ending:
            cli.main()
        return ending.value.code, capsys.readouterr().out

    return run


def test_run_without_a_token_says_so_and_makes_nothing(amhate_bot):
    assert "No bot token" in amhate_bot("run")[0]
    assert list(Path().iterdir()) == []


def test_run_with_a_damaged_model_says_so(amhate_bot):
    Path("model").mkdir()
    Path("model/model.json").write_text("{")
    Path("bot.toml").write_text(
        'telegram = {token = "1:x", api_url = "http://127.0.0.1:1"}\nclassifier.model = "model"'
    )
    error, _ = amhate_bot("run", "--config", "bot.toml")
    assert error.startswith("Error: ")
    assert "model" in error
    assert "\n" not in error


def test_doctor_goes_on_past_a_failure_and_makes_no_database(amhate_bot, monkeypatch):
    monkeypatch.setenv("AMHATE_CLASSIFIER__MODEL", "missing")
    status, out = amhate_bot("doctor")
    assert (status, [line.split(":")[0] for line in out.splitlines()]) == (
        1,
        ["FAIL model", "ok   database", "FAIL tokens"],
    )
    assert list(Path().iterdir()) == []


async def test_doctor_backup_and_restore_beside_a_running_bot(amhate_bot, tmp_path, judge, monkeypatch):
    monkeypatch.setattr("bot.process.load_judge", lambda _: judge)
    async with TelegramDriver() as driver:
        for name, value in driver.environment.items():
            monkeypatch.setenv(name, value)
        await (stage := Stage(driver, tmp_path, judge)).start()
        try:
            await stage.add_group("Neighbours", stage.admin, can_delete=False)
            assert (await asyncio.to_thread(amhate_bot, "backup", "copy.db"))[0] == 0
        finally:
            await stage.stop()
        (tmp_path / "data/amhate.db").unlink()
        assert amhate_bot("restore", "copy.db")[0] == 0
        status, out = await asyncio.to_thread(amhate_bot, "doctor")
    assert (status, "Groups: 1" in out) == (1, True)
    assert ["Delete messages" in line for line in out.splitlines() if line.startswith("FAIL")] == [True]
