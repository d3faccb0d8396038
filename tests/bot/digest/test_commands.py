import csv
import json
import random
import re
import subprocess
from collections import Counter
from datetime import date, datetime, timedelta

import pytest

from bot.store.database import Store
from tests.scenarios.running import COMMAND, environment
from tests.support.history import MONDAY, History
from tests.support.shared import DATA, needs_data

PHRASE = "ሰማያዊ ጫማ ለባሾች"


@pytest.fixture
def run(tmp_path):
    def run(*args):
        options = {"cwd": tmp_path, "env": environment({}, tmp_path), "encoding": "utf-8"}
        return subprocess.run([COMMAND, *args], capture_output=True, **options)

    return run


def test_digest_writes_the_page_of_a_group_and_week(run, tmp_path):
    missing = run("digest")
    assert (missing.returncode, "no database" in missing.stderr, list(tmp_path.iterdir())) == (1, True, [])
    monday = date(2025, 3, 3)
    with Store.open(tmp_path / "data") as store:
        History(store, -1, "First", first=monday).weeks(2, monday)
        History(store, -2, "Second", first=monday).weeks(2, monday, hate=0)

    assert "Hateful: 14" in run("digest", "--group", "-1", "--week", "2025-03-12").stdout
    page = (tmp_path / "digest.html").read_text("utf-8")
    assert ("First" in page, "Second" in page) == (True, False)
    for args, cause in (("--group=7", "-1, -2"), ("--week=2020-01-01", "no figures"), ("--out=a/b", "a/b")):
        failed = run("digest", args)
        assert (failed.returncode, cause in failed.stderr, failed.stderr.count("\n")) == (1, True, 1)


@needs_data
@pytest.mark.parametrize("planted", [0, 25])
def test_four_weeks_of_real_tweets_against_an_independent_count(run, tmp_path, planted):
    lines = (DATA / "ranlp2023/with_annotators_train.csv").read_text("utf-8").split("\n")
    dice = random.Random(0)
    tweets = [row for line in dice.sample(lines, 1700) if len(row := line.split("\t")) == 5][:1680]
    days = [MONDAY + timedelta(number // 60) for number in range(len(tweets))]
    for row in [row for row in tweets[-420:] if row[3].endswith("hate")][:planted]:
        words = row[4].split()
        words.insert(dice.randint(0, len(words)), PHRASE)
        row[4] = " ".join(words)
    with (tmp_path / "chat.csv").open("w", encoding="utf-8", newline="") as file:
        rows = (
            (f"{day} {dice.randrange(24):02}:30", dice.randrange(300), row[4])
            for day, row in zip(days, tweets, strict=True)
        )
        csv.writer(file).writerows([("date", "sender", "text"), *rows])

    printed = run("replay", "chat.csv", "--preset", "strict", "--json", "--report", "page.html").stdout
    results = list(zip(days, map(json.loads, printed.splitlines()), strict=True))
    page = (tmp_path / "page.html").read_text("utf-8")

    hate = Counter((day, each["category"]) for day, each in results if each["action"] != "allow")
    table = {
        datetime.strptime(f"{day} 2026 Z", "%d %b %Y %z").date(): [int(n) for n in re.findall(r"\d+", cells)]
        for day, cells in re.findall(r'<th scope="row">(.*?)</th>(.*?)</tr>', page)
    }
    assert table == {
        day: [60, *(hate[day, kind] for kind in ("political", "religious", "racist"))] for day in days
    }
    last = [each for _, each in results[-420:]]
    labels, actions = Counter(each["label"] for each in last), Counter(each["action"] for each in last)
    latest = page.split("<article")[1]
    assert f"420 ({labels['positive'] / 420:.0%} positive, {labels['neutral'] / 420:.0%} neutral)" in latest
    assert f"Hateful: {420 - actions['allow']} " in latest
    assert f"deleted {actions['delete'] + actions['escalate']}" in latest
    assert re.findall("• «(.*?)»", latest) == [PHRASE] * bool(planted)
    assert "Hate is rising" not in page
