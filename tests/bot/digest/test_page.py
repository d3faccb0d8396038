import shutil

import pytest
from playwright.sync_api import sync_playwright

from bot.digest import offline
from bot.digest.page import write_page
from tests.support.history import MONDAY, History
from tests.support.judge import POINTS

CHROMIUM = shutil.which("chromium")
OFFLINE = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]
MARKUP = "<img src=x onerror=a()>"


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")
def test_is_self_contained_fits_a_phone_and_keeps_text_as_text(store, tmp_path):
    history = History(store, title=f"</title>{MARKUP}{'ረ' * 60}", language="am")
    history.weeks(2)
    history.cases(MONDAY, 3, sender_id=1, name=MARKUP, text="<script>alert(1)</script>")
    path = tmp_path / "digest.html"
    write_page(path, offline.weeks(store, history.group, POINTS))
    assert path.stat().st_mode & 0o077 == 0

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE) as browser,
    ):
        page, requests = browser.new_page(viewport={"width": 360, "height": 740}), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
        assert page.locator("article").last.inner_text().count(MARKUP) == 2
        assert page.evaluate("[...document.images].map(each => each.naturalWidth)") == [1080, 1080]
        assert page.evaluate("document.scripts.length") == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.evaluate("document.fonts.ready.then(fonts => [...fonts][0].status)") == "loaded"
