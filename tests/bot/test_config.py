import re
from pathlib import Path

import pytest

from amhate import AmhateError
from bot.config import Config, Section, reveal

EXAMPLE = Path(__file__).parents[2] / "config.example.toml"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(content):
    Path("config.toml").write_bytes(content.encode() if isinstance(content, str) else content)
    return Config.load()


def test_the_example_shows_the_defaults_and_names_every_key():
    assert Config.load(EXAMPLE) == Config.load()
    uncommented = load(re.sub(r"(?m)^# (?=\w+ = )", "", EXAMPLE.read_text()))
    for name, section in uncommented:
        assert not isinstance(section, Section) or section.model_fields_set == set(
            type(section).model_fields
        ), name


def test_the_environment_wins_key_by_key(monkeypatch):
    monkeypatch.setenv("AMHATE_TELEGRAM__TOKEN", "123:abc")
    monkeypatch.setenv("AMHATE_DISCORD__TOKEN", "")
    config = load('[telegram]\ntoken = "old"\napi_url = "http://127.0.0.1:1/"')
    assert (reveal(config.telegram.token), config.telegram.api_url) == ("123:abc", "http://127.0.0.1:1")
    assert (list(config.platforms), config.secrets) == (["telegram"], ["123:abc"])


@pytest.mark.parametrize("typed", ["[-100, 2]", "-100,2", "-100, 2"])
def test_a_list_in_the_environment(monkeypatch, typed):
    monkeypatch.setenv("AMHATE_TELEGRAM__ALLOWED_GROUPS", typed)
    monkeypatch.setenv("AMHATE_DISCORD__ALLOWED_GROUPS", "7")
    assert (Config.load().telegram.allowed_groups, Config.load().discord.allowed_groups) == ({-100, 2}, {7})


def test_a_file_saved_on_windows_with_a_token_pasted_loosely():
    config = load('\ufeff[telegram]\r\ntoken = " 123:abc "\r\n[policy]\r\ndefault_preset = "Strict"\r\n')
    assert (config.telegram.token.get_secret_value(), config.policy.default_preset) == ("123:abc", "strict")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('[telegram]\ntokn = "hunter2"', "telegram.tokn is not a setting"),
        ('[telegramm]\ntoken = "hunter2"', "telegramm is not a setting"),
        ('_env_file = "hunter2"', "_env_file is not a setting"),
        ("[telegram]\ntoken = hunter2", "line 2"),
        ('[telegram]\ntoken = ["hunter2"]', "telegram.token"),
        ('[policy]\ndefault_preset = "gentle"', "'review', 'balanced' or 'strict'"),
        ('[policy]\ndefault_timezone = "Addis"', "Africa/Addis_Ababa"),
        ('[telegram]\napi_url = "example.org"', "whole address"),
        ("[discord]\nshard_ids = [0]", "shard_count"),
        ('data_dir = "x"'.encode("utf-16"), "UTF-8"),
        pytest.param("a = " + "[" * 100_000, "TOML", id="nested"),
        pytest.param("#" * 1_000_001, "1 MB", id="huge"),
    ],
)
def test_a_mistake_is_named_in_one_line_without_the_value(content, said):
    with pytest.raises(AmhateError, match=said) as refusal:
        load(content)
    assert not re.search("hunter2|\n", str(refusal.value))


@pytest.mark.parametrize(
    "name", ["AMHATE_TELEGRAM__TOKN", "AMHATE_TELEGRAMM__TOKEN", "AMHATE_TELEGRAM_TOKEN"]
)
def test_a_misspelt_variable_is_refused(monkeypatch, name):
    monkeypatch.setenv(name, "hunter2")
    with pytest.raises(AmhateError, match="is not a setting"):
        Config.load()


def test_a_named_file_must_exist():
    with pytest.raises(AmhateError, match="No such file"):
        Config.load(Path("missing.toml"))


def test_an_empty_data_folder_means_the_default_and_not_the_working_folder(tmp_path):
    (path := tmp_path / "config.toml").write_text('data_dir = ""')
    assert Config.load(path).data_dir.name == "data"
