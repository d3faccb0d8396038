import json
from collections import Counter
from hashlib import sha256
from urllib.parse import quote

import pytest

from amhate import AmhateError
from amhate.workbench import fetch as module
from amhate.workbench.fetch import File, Source, sources
from tests.support.shared import DATA, needs_data

FIRST, SECOND = "/owner/repo/abc/Some%20Data/a.csv", "/owner/repo/abc/Some%20Data/b.csv"


@pytest.fixture
def fetch(amhate, site, tmp_path, monkeypatch):
    site.pages = {FIRST: b"first", SECOND: b"second"}
    files = {
        name: File(f"Some Data/{name}", len(content), sha256(content).hexdigest())
        for name, content in zip(("a.csv", "b.csv"), site.pages.values(), strict=True)
    }
    monkeypatch.setattr(
        module, "sources", lambda: {"set": Source("owner/repo/abc", "Its makers", "MIT", files)}
    )
    return lambda *arguments: amhate("data", "fetch", tmp_path, "--server", site.url, *arguments)


def saved(tmp_path):
    return {path.name: path.read_text() for path in (tmp_path / "set").iterdir()}


def test_it_downloads_once_and_gives_credit(fetch, site, tmp_path):
    assert "Its makers. Licence: MIT" in fetch().stderr
    fetch()
    assert (saved(tmp_path), site.asked) == ({"a.csv": "first", "b.csv": "second"}, [FIRST, SECOND])


@pytest.mark.parametrize(
    ("answer", "message"),
    [(b"FIRST", "wrong checksum"), (b"first and more", "larger than"), ((404, {}, ""), "answered 404")],
)
def test_a_bad_download_is_not_kept_and_is_tried_again(fetch, site, tmp_path, answer, message):
    site.pages[FIRST] = answer
    with pytest.raises(AmhateError, match=f"a.csv: .*{message}"):
        fetch()
    assert saved(tmp_path) == {"b.csv": "second"}
    site.pages[FIRST] = b"first"
    fetch()
    assert saved(tmp_path)["a.csv"] == "first"


def test_a_file_that_was_edited_is_named_and_left(fetch, tmp_path):
    fetch()
    (tmp_path / "set/a.csv").write_text("mine")
    with pytest.raises(AmhateError, match=r"a\.csv: it differs"):
        fetch()
    assert saved(tmp_path)["a.csv"] == "mine"


def test_an_unknown_source_or_a_server_that_is_down(fetch, site):
    with pytest.raises(AmhateError, match="no source 'other': choose from set"):
        fetch("--source", "other")
    site.shutdown()
    site.server_close()
    with pytest.raises(AmhateError, match="Can't reach"):
        fetch()


@needs_data
def test_the_pinned_list_gives_every_published_file(amhate, site, tmp_path):
    site.pages = {
        f"/{source.at}/{quote(file.path)}": (DATA / name / file_name).read_bytes()
        for name, source in sources().items()
        for file_name, file in source.files.items()
    }
    amhate("data", "fetch", tmp_path, "--server", site.url)
    got, published = ({path.relative_to(root) for path in root.glob("*/*")} for root in (tmp_path, DATA))
    assert got == published


@needs_data
def test_the_tables(amhate):
    def table(*arguments):
        return list(map(json.loads, amhate("data", "table", *arguments).stdout.splitlines()))

    five = table("five-class", DATA)
    assert (len({row["text"] for row in five}), len({row["label"] for row in five})) == (7_590, 5)
    assert Counter(row["split"] for row in table("ranlp", DATA)).keys() == {"train", "dev", "test"}
    assert {row["label"] for row in table("hatecheck-fr", DATA, "--label", "hateful")} == {"hateful"}
