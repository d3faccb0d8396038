import json
import os
import pty
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
from typer.testing import CliRunner

from amhate.cli import app
from amhate.verdict import LABELS
from tests.support.service import AMHATE, FRIENDLY, HATEFUL, environment, free_port, serving

TIGRINYA = "ኣብ ትግራይ ዝርከብ ህዝቢ ሎሚ ጽቡቕ ኩነታት ኣለዎ እዩ"


def amhate(*arguments, **settings):
    return subprocess.run([AMHATE, *arguments], env=environment(**settings), capture_output=True, text=True)


def check(*arguments, **options):
    result = CliRunner().invoke(app, ["check", *map(str, arguments)], catch_exceptions=False, **options)
    assert (result.exit_code, result.stderr) == (0, "")
    return result.stdout.splitlines()


def test_json_has_one_line_for_each_input_in_order():
    texts = [HATEFUL, FRIENDLY, TIGRINYA, "", "a\nb\u2028c\x85d\x1b[2J"]
    hateful, friendly, foreign, *_ = records = list(map(json.loads, check("--json", *texts)))
    assert [record["text"] for record in records] == texts
    assert set(hateful) == {"text", "label", "hate", "category", "scores", "language", "judged"}
    assert (hateful["label"], hateful["category"], hateful["language"]) == (
        "religious_hate",
        "religious",
        "am",
    )
    assert tuple(hateful["scores"]) == LABELS
    assert sum(hateful["scores"].values()) == pytest.approx(1)
    assert friendly["label"] in ("positive", "neutral")
    assert (foreign["label"], foreign["judged"], foreign["language"]) == ("neutral", False, "ti")


def test_plain_output_is_one_safe_line_for_each_input(judge):
    with serving(judge, key="right-key") as url:
        settings = {"AMHATE_CLASSIFIER__URL": url, "AMHATE_CLASSIFIER__KEY": "right-key"}
        lines = check("[religious 0.9]", "[tigrinya]", "a\nb\x1b[2J", env=settings)
    assert lines == [
        "religious_hate  hate  90%  [religious 0.9]",
        "not judged (language: ti)  [tigrinya]",
        "neutral         hate   0%  a b [2J",
    ]


def test_a_file_follows_the_texts_and_keeps_its_order(tmp_path):
    texts = [f"{number}; ሰላም" for number in range(4000)]
    file = tmp_path / "texts.csv"
    file.write_text("Text ;id\r\n" + "".join(f'"{text}";1\r\n' for text in texts), "utf-8-sig")
    assert [json.loads(line)["text"] for line in check("first", "--file", file, "--json")] == [
        "first",
        *texts,
    ]


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (["check"], {}, "Nothing to check"),
        (["check", "--file", "absent.txt"], {}, "absent.txt: No such file"),
        (["check", "a"], {"model": "absent"}, "absent"),
        (["check", "a"], {"url": f"http://127.0.0.1:{free_port()}"}, "can't be reached"),
        (["serve", "--port", "0"], {"model": "absent"}, "absent"),
        (["serve", "--host", "0.0.0.0"], {"key": " "}, "AMHATE_CLASSIFIER__KEY"),
    ],
)
def test_a_fault_is_one_line_on_standard_error(arguments, settings, cause):
    done = amhate(*arguments, **settings)
    (line,) = done.stderr.splitlines()
    assert cause in line
    assert (done.returncode, done.stdout) == (1, "")


@pytest.mark.parametrize("arguments", [["check", "a"], ["serve", "--port", "0"]])
def test_the_environment_names_the_model_and_device(arguments):
    settings = {"AMHATE_CLASSIFIER__MODEL": "folder", "AMHATE_CLASSIFIER__DEVICE": "cuda"}
    with mock.patch("amhate.Classifier.load", side_effect=SystemExit) as load:
        CliRunner().invoke(app, arguments, env=settings)
    load.assert_called_once_with(Path("folder"), "cuda")


def test_output_is_utf8_json_whatever_the_locale_and_the_bytes_given():
    command = [AMHATE, "check", "--json", "ሰላም".encode() + b"\xff"]
    output = subprocess.check_output(command, env=environment() | {"PYTHONIOENCODING": "cp1252"})
    assert json.loads(output.decode())["text"].startswith("ሰላም")


def test_a_closed_pipe_is_quiet():
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        done = subprocess.run([AMHATE, "check", "ሰላም"], stdout=pipe, stderr=subprocess.PIPE)
    assert done.stderr == b""


def test_a_terminal_shows_progress_while_results_go_elsewhere(tmp_path):
    (file := tmp_path / "chat.txt").write_text(FRIENDLY, "utf-8")
    screen, terminal = pty.openpty()
    command = [AMHATE, "check", "--json", "--file", file]
    output = subprocess.check_output(command, stderr=terminal, env=environment() | {"TERM": "xterm"})
    drawn = os.read(screen, 10_000)
    os.close(terminal)
    os.close(screen)
    assert json.loads(output)["text"] == FRIENDLY
    assert b"chat.txt" in drawn


def test_check_loads_no_library_that_it_has_no_use_for():
    script = "import sys, amhate.cli; amhate.cli.check(['ሰላም'], device='cpu'); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {
        "torch",
        "sklearn",
        "scipy",
        "fastapi",
        "pydantic",
        "httpx",
        "matplotlib",
        "openpyxl",
    }


@pytest.mark.parametrize(
    "command",
    [
        "check",
        "serve",
        "eval",
        "patterns",
        "keywords",
        "registers",
        "train",
        "compare",
        "predict",
        "collect",
        "data fetch",
    ],
)
def test_every_command_has_help(command):
    assert CliRunner().invoke(app, [*command.split(), "--help"]).exit_code == 0
