"""Gathers texts from a site's pages, as politely as the site asks."""

import csv
import re
import sys
import time
import warnings
from collections.abc import Iterable, Iterator
from typing import TextIO

import httpx
import soupsieve
from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from protego import Protego

from amhate.errors import AmhateError
from amhate.terminal import one_line
from amhate.workbench import web
from amhate.workbench.labelled import same_text

MAX_PAGE = 10_000_000
"""Bytes."""

_REDIRECTS = 5
_NEXT_MARKED = "a[rel~=next i], link[rel~=next i], a.next, .next > a"
_NEXT_WORDS = re.compile(r"(?:next(?: page)?|ቀጣይ(?: ገጽ)?|다음|suivante?)\W*|[›>]", re.IGNORECASE)
_BLOCKS = "br, p, div, li, tr, td, th, blockquote, h1, h2, h3, h4, h5, h6"


class Site:
    """Reads pages of one site, and only those that its robots.txt allows."""

    def __init__(self, client: httpx.Client, start: httpx.URL, delay: float) -> None:
        self._client, self._start, self._delay = client, start, delay
        self._rules: dict[httpx.URL, Protego] = {}
        self._last = -float("inf")

    def has(self, url: httpx.URL) -> bool:
        """The same host and port, with or without www, by http or https."""
        here, there = ((each.host.removeprefix("www."), each.port) for each in (self._start, url))
        return url.scheme in ("http", "https") and here == there

    def page(self, url: httpx.URL) -> tuple[httpx.URL, BeautifulSoup]:
        """Where the page was found in the end, and its contents."""
        response, content = self._get(url, ask_robots=True)
        if "html" not in response.headers.get("content-type", "html").lower():
            raise AmhateError("it is not a web page")
        with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
            return response.url, BeautifulSoup(
                content, "html.parser", from_encoding=response.charset_encoding
            )

    def _get(self, url: httpx.URL, *, ask_robots: bool) -> tuple[httpx.Response, bytes]:
        # Redirects are followed here, since each step must be on the site and allowed.
        for _ in range(_REDIRECTS + 1):
            if not self.has(url):
                raise AmhateError(f"it leads off the site, to {url}")
            if ask_robots and not self._robots(url).can_fetch(str(url), web.AGENT):
                raise AmhateError("the site's robots.txt forbids it")
            time.sleep(max(0, self._last + self._delay - time.monotonic()))
            try:
                with self._client.stream("GET", url) as response:
                    if response.next_request is None:
                        return response, b"".join(web.body(response, MAX_PAGE))
                    url = response.next_request.url
            finally:
                self._last = time.monotonic()
        raise AmhateError("it redirects in a loop")

    def _robots(self, url: httpx.URL) -> Protego:
        address = url.join("/robots.txt")
        if address not in self._rules:
            try:
                content = self._get(address, ask_robots=False)[1]
            except httpx.HTTPStatusError as error:
                # A site without one allows everything. One that fails or refuses may not.
                if error.response.status_code not in (404, 410):
                    raise AmhateError(f"its robots.txt can't be read: {web.cause(error)}") from None
                content = b""
            rules = self._rules[address] = Protego.parse(content.decode("utf-8-sig", "replace"))
            self._delay = max(self._delay, rules.crawl_delay(web.AGENT) or 0)
        return self._rules[address]


def crawl(
    start: str, selector: str, next_link: str | None, pages: int, delay: float
) -> Iterator[tuple[str, str]]:
    """Each distinct text that the selector finds, with its page's address."""
    wanted, following = _compiled(selector), _compiled(next_link) if next_link else None
    seen: set[str] = set()
    visited: set[httpx.URL] = set()
    at: httpx.URL | str = start
    try:
        with web.client(follow_redirects=False) as client:
            url = httpx.URL(start)
            if url.scheme not in ("http", "https") or not url.host:
                raise AmhateError("give a whole address, starting with https://")
            site = Site(client, url, delay)
            for _ in range(pages):
                at = url
                found, page = site.page(url)
                visited |= {url, found}
                links = list(_next_links(page, found, following))
                for text in _texts(page, wanted):
                    if (key := same_text(text)) not in seen:
                        seen.add(key)
                        yield text, str(found.copy_with(userinfo=b""))
                print(f"{found.copy_with(userinfo=b'')}: {len(seen):,} texts so far", file=sys.stderr)
                if not (onward := [link for link in links if site.has(link) and link not in visited]):
                    break
                url = onward[0]
    except (AmhateError, *web.FAULTS) as error:
        kept = f" The {len(seen):,} texts before it are kept." if seen else ""
        raise AmhateError(f"Can't collect {at}: {web.cause(error)}.{kept}") from None
    if not seen:
        raise AmhateError(f"No text matches the selector {selector!r} at {start}.")


def write_for_labelling(found: Iterable[tuple[str, str]], file: TextIO) -> None:
    """Writes each row as it comes, so that a later failure loses nothing."""
    writer = csv.writer(file)
    writer.writerow(("text", "label", "url"))
    for text, url in found:
        # A spreadsheet would run these as formulas. The normaliser drops the apostrophe again.
        writer.writerow((f"'{text}" if text[0] in "=+-@" else text, "", url))
        file.flush()


def _compiled(selector: str) -> soupsieve.SoupSieve:
    try:
        return soupsieve.compile(selector)
    except (soupsieve.SelectorSyntaxError, NotImplementedError):
        raise AmhateError(f"{selector!r} is not a CSS selector.") from None


def _texts(page: BeautifulSoup, wanted: soupsieve.SoupSieve) -> Iterator[str]:
    elements = wanted.select(page)
    # Blocks and line breaks part words; other tags can stand inside one.
    for block in page.select(_BLOCKS):
        block.insert(0, " ")
        block.append(" ")
    return filter(None, (" ".join(one_line(element.get_text()).split()) for element in elements))


def _next_links(
    page: BeautifulSoup, url: httpx.URL, chosen: soupsieve.SoupSieve | None
) -> Iterator[httpx.URL]:
    links: list[Tag] = chosen.select(page) if chosen else [*page.select(_NEXT_MARKED)]
    if not chosen:
        links += [link for link in page.select("a") if _NEXT_WORDS.fullmatch(link.get_text().strip())]
    base = page.select_one("base[href]")
    for link in links:
        try:
            root = url.join(str(base["href"])) if base else url
            yield root.join(str(link["href"]).strip()).copy_with(fragment=None)
        except (KeyError, ValueError, httpx.InvalidURL):
            continue
