import json

import pytest
from PIL import Image
from typer.testing import CliRunner

from amhate.analysis import commands
from amhate.errors import AmhateError
from amhate.terminal import command_line

app = command_line("")
app.command()(commands.patterns)
app.command()(commands.keywords)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("".join(f"w{n} blue shoes x{n}\n" for n in range(12)))
    (tmp_path / "b.csv").write_text("Text\n" + "".join(f"w{n} x{n}\n" for n in range(20)))
    (tmp_path / "c.csv").write_text("body,kind\nቀይ ጫማ,$a$\nጫማ,$a$\n파란 신발,b\n신발,b\n", "utf-8")
    (tmp_path / "empty.txt").write_text("\n")
    return lambda line: CliRunner().invoke(app, line, catch_exceptions=False)


def test_patterns(run):
    assert run("patterns a.txt b.csv").stdout == "blue shoes\t12/12\t0/20\n"
    assert json.loads(run("patterns a.txt b.csv --json").stdout)["pattern"] == "blue shoes"
    nothing = run("patterns a.txt a.txt")
    assert (nothing.exit_code, nothing.stdout) == (0, "")
    assert "beyond chance" in nothing.stderr


def test_a_long_file_is_sampled(run, monkeypatch):
    monkeypatch.setattr(commands, "MAX_ROWS", 10)
    assert run("patterns a.txt b.csv").stdout == "blue shoes\t10/10\t0/10\n"


def test_keywords_by_class_with_a_cloud(run, tmp_path):
    result = run("keywords c.csv --column Body --label kind")
    assert result.stdout == "$a$\tጫማ\nb\t신발\n"
    assert "can't draw 1 of the terms" in result.stderr
    with Image.open(tmp_path / "c-keywords.png") as picture:
        assert picture.convert("L").getextrema()[0] < 100


def test_keywords_without_classes(run):
    assert run("keywords a.txt --cloud out.png").stdout == "all\tshoes, blue\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("patterns a.txt empty.txt", "no texts"),
        ("patterns a.txt c.csv", "'text'"),
        ("keywords b.csv --label kind", "'kind'"),
        ("keywords b.csv", "two or more texts"),
        ("keywords a.txt --font a.txt", "not a TrueType"),
    ],
)
def test_names_the_cause(run, line, cause):
    with pytest.raises(AmhateError, match=cause):
        run(line)
