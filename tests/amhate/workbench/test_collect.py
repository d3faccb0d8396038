from itertools import pairwise

import pytest

from amhate import AmhateError
from amhate.files import read_rows, read_texts
from amhate.workbench import collect as module


def page(*texts, onward=None):
    comments = "".join(f"<div class=c>{text}</div>" for text in texts)
    return f"<p>menu</p>{comments}" + (f"<a rel=next href='{onward}'>2</a>" if onward else "")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.csv"


@pytest.fixture
def collect(amhate, site, out):
    def run(*arguments):
        amhate("collect", f"{site.url}/1", "--selector", ".c", "--out", out, "--delay", 0, *arguments)
        return list(read_texts(out))

    return run


def test_it_follows_pages_and_writes_each_text_once_as_text(site, collect, out):
    site.pages = {
        "/1": page("ሰላም ነው", "one<br>two <b>th</b>ree<script>x()</script>", " ", onward="2#top"),
        "/2": page("ሠላም  ነው", '=1+1, "so"', onward="/1"),
    }
    assert collect() == ["ሰላም ነው", "one two three", '\'=1+1, "so"']
    assert site.asked == ["/robots.txt", "/1", "/2"]
    assert list(read_rows(out, ("label", "url")))[-1].cells == {"label": "", "url": f"{site.url}/2"}


@pytest.mark.parametrize(
    ("link", "arguments"),
    [
        ("<a href=/2>Next »</a>", ()),
        ("<a href=/2>다음</a>", ()),
        ("<li class=next><a href=2>2</a></li>", ()),
        ("<a rel=next>no address</a><a class=more href=/2>…</a>", ("--next", "a")),
    ],
)
def test_it_finds_the_next_page(site, collect, link, arguments):
    site.pages = {"/1": page("a") + link, "/2": page("b")}
    assert collect(*arguments) == ["a", "b"]


def test_it_stops_at_the_page_limit(site, collect):
    site.pages = {f"/{number}": page(number, onward=number + 1) for number in range(1, 9)}
    assert collect("--pages", 3) == ["1", "2", "3"]
    assert "/4" not in site.asked


def test_a_page_declares_its_own_encoding(site, collect):
    site.pages["/1"] = (
        200,
        {"Content-Type": "text/html"},
        f"<meta charset=euc-kr>{page('안녕')}".encode("euc-kr"),
    )
    assert collect() == ["안녕"]


def test_it_stays_on_the_site(site, other_site, collect, out):
    site.pages = {"/1": page("a", onward=f"{other_site.url}/2")}
    assert collect() == ["a"]
    out.unlink()
    site.pages = {"/1": (302, {"Location": f"{other_site.url}/2"}, "")}
    with pytest.raises(AmhateError, match="leads off the site"):
        collect()
    assert other_site.asked == []


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ((500, {}, ""), "answered 500"),
        ((302, {"Location": "/2"}, ""), "redirects in a loop"),
        ((302, {"Location": "/a?private=1"}, ""), "robots.txt forbids"),
        ((200, {"Content-Length": 999}, "cut short"), "closed connection"),
        ((200, {"Content-Type": "application/pdf"}, "%PDF"), "not a web page"),
        ("x" * 2_000, "larger than 1,000 bytes"),
    ],
)
def test_a_failing_page_is_named_and_loses_nothing(site, collect, out, monkeypatch, second, message):
    monkeypatch.setattr(module, "MAX_PAGE", 1_000)
    robots = "User-agent: *\nDisallow: /*?private"
    site.pages = {"/robots.txt": robots, "/1": page("a", "b", onward="/2"), "/2": second}
    with pytest.raises(AmhateError, match=f"/2: .*{message}.* The 2 texts before it are kept"):
        collect()
    assert list(read_texts(out)) == ["a", "b"]
    assert "/a?private=1" not in site.asked


@pytest.mark.parametrize("robots", ["User-agent: amhate\nDisallow: /", (503, {}, ""), (403, {}, "")])
def test_nothing_is_read_without_leave(site, collect, out, robots):
    site.pages = {"/robots.txt": robots, "/1": page("a")}
    with pytest.raises(AmhateError, match=r"robots\.txt"):
        collect()
    assert (site.asked, out.exists()) == (["/robots.txt"], False)


@pytest.mark.parametrize(("asked", "own"), [(0.1, 0), (0, 0.1)])
def test_it_waits_the_longer_of_the_two_delays(site, collect, asked, own):
    site.pages = {
        "/robots.txt": f"User-agent: *\nCrawl-delay: {asked}",
        "/1": page("a", onward="2"),
        "/2": "",
    }
    collect("--delay", own)
    assert [after - before >= 0.1 for before, after in pairwise(site.times)] == [True, True]


def test_bad_arguments_are_named(amhate, site, collect, out):
    site.pages["/1"] = page("a")
    for url, selector, message in (
        (f"{site.url}/1", "div[", "not a CSS selector"),
        (f"{site.url}/1", ".none", "No text matches"),
        ("/forum", ".c", "whole address"),
    ):
        with pytest.raises(AmhateError, match=message):
            amhate("collect", url, "--selector", selector, "--delay", 0)
    out.write_text("labelled already")
    with pytest.raises(AmhateError, match="may hold labels"):
        collect()
    assert out.read_text() == "labelled already"
