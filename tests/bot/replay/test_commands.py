import json
import os
import subprocess
from collections import Counter

import pytest
from typer.testing import CliRunner

from amhate import AmhateError
from amhate.files import read_texts
from bot.cli import app
from bot.replay.commands import DEMO_CHAT
from tests.scenarios.running import COMMAND


@pytest.fixture
def replay(tmp_path, monkeypatch, judge):
    """Replays the rows of a CSV file, in an empty working folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bot.replay.run.load_judge", lambda _: judge)
    monkeypatch.setattr("bot.replay.rehearsal.BATCH", 3)

    def replay(rows, *options):
        (tmp_path / "chat.csv").write_text("\n".join(rows), "utf-8")
        return CliRunner().invoke(app, ["replay", "chat.csv", *options], catch_exceptions=False).stdout

    return replay


def actions(printed):
    return [json.loads(line)["action"] for line in printed.splitlines()]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], ["allow", "flag", "flag", "flag", "allow"]),
        (["--preset", "balanced"], ["allow", "flag", "delete", "escalate", "allow"]),
        (["--preset", "Strict"], ["allow", "delete", "delete", "escalate", "allow"]),
    ],
)
def test_each_message_gets_its_presets_action_in_order(replay, tmp_path, options, expected):
    texts = ["ሰላም\u2028", "[political 0.9]", "[racist 0.9]", "[racist 0.99]", "[poison]"]
    printed = replay(["text", *texts], "--json", *options)
    assert actions(printed) == expected
    assert [json.loads(line)["text"] for line in printed.splitlines()] == texts
    assert [path.name for path in tmp_path.iterdir()] == ["chat.csv"]


def test_strikes_add_up_by_sender_and_expire_by_the_chats_own_dates(replay):
    days = [
        "A,2020-01-01",
        ",2020-01-02",
        ",2020-01-02",
        ",2020-01-02",
        "A,2020-01-03",
        "A,2020-01-04",
        "A,2020-06-01",
    ]
    printed = replay(
        ["sender,date,text", *(f"{day},[racist 0.9]" for day in days)], "--json", "--preset", "strict"
    )
    assert actions(printed) == ["delete"] * 5 + ["escalate", "delete"]


def test_the_summary_counts_every_message_and_lists_the_first_cases(replay, monkeypatch):
    monkeypatch.setattr("bot.replay.output.LISTED", 1)
    lines = replay(
        ["text", "selam", "\x1b[2J[racist 0.9]", "[racist 0.7]", "selam"], "--preset", "balanced"
    ).splitlines()
    assert lines[0].split() == ["3", "delete", "racist", "90%", "[2J[racist", "0.9]"]
    assert "and 1 more" in lines[1]
    assert [line.split()[:3] for line in lines[-4:]] == [
        ["2", "50.0%", "allow"],
        ["1", "25.0%", "flag"],
        ["1", "25.0%", "delete"],
        ["0", "0.0%", "escalate"],
    ]


def test_the_report_counts_removals_and_keeps_names_as_text(replay, tmp_path):
    rows = [f"<script>,2020-01-0{day},[racist 0.9]" for day in (1, 2)]
    printed = replay(["sender,date,text", *rows], "--json", "--preset", "strict", "--report", "a.html")
    page = (tmp_path / "a.html").read_text("utf-8")
    assert actions(printed) == ["delete"] * 2
    assert "deleted 2" in page
    assert "&lt;script&gt;" in page


@pytest.mark.parametrize(
    ("out", "cause"), [("chat.csv", "being replayed"), ("no/a.html", "can't write there")]
)
def test_a_report_never_overwrites_the_chat_or_fails_after_the_work(replay, tmp_path, out, cause):
    with pytest.raises(AmhateError, match=cause):
        replay(["text", "selam"], "--report", out)
    assert list(read_texts(tmp_path / "chat.csv")) == ["selam"]


def test_an_empty_file_says_so(replay):
    assert replay(["text"]) == "The file holds no messages.\n"
    assert replay(["text"], "--json") == ""


def test_the_demo_runs_the_bundled_model_and_ends_in_its_digest(tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("AMHATE_")}
    command = [COMMAND, "demo", "--picture", "week.png"]
    printed = subprocess.run(
        command, cwd=tmp_path, env=environment, check=True, capture_output=True
    ).stdout.decode()
    counted = Counter(
        {
            words[2]: int(words[0])
            for line in printed.splitlines()
            if len(words := line.split()) > 2 and words[1].endswith("%")
        }
    )
    assert counted.total() == len(list(read_texts(DEMO_CHAT)))
    assert counted["allow"] > 0.75 * counted.total()
    assert counted["delete"] + counted["escalate"] > 5
    assert "Weekly digest: Neighbours" in printed
    assert (tmp_path / "week.png").read_bytes().startswith(b"\x89PNG")
    assert [path.name for path in tmp_path.iterdir()] == ["week.png"]
