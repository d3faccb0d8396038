"""The try-it page and the API's docs, in headless Chromium on a phone-sized screen."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from amhate.service.protocol import MAX_CHARACTERS
from tests.support.judge import ScriptedJudge
from tests.support.service import serving

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium isn't on the PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    loopback_only = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=loopback_only)


@pytest.fixture
def page(browser):
    """Whatever a test does on it, nothing is asked of another host and no script fails."""
    asked, errors = [], []
    with browser.new_context(viewport={"width": 320, "height": 640}, is_mobile=True) as context:
        page = context.new_page()
        page.on("request", lambda request: asked.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        yield page
    assert [url for url in asked if not url.startswith(("http://127.0.0.1:", "data:", "blob:"))] == []
    assert errors == []


def check(page, text):
    page.get_by_label("Message").fill(text)
    page.get_by_role("button", name="Check").click()


def test_it_shows_the_label_six_scores_and_the_words(page, url):
    page.goto(url)
    long_word = "ሀ" * 80
    check(page, f"አንድ [religious 0.9] {long_word} [racist 0.1]")
    expect(page.locator("#label")).to_contain_text("Religious hate")
    expect(page.locator("#summary")).to_have_text("Hate score: 90%. Read as Amharic.")
    expect(page.locator(".share")).to_have_text(["0%", "90%", "0%", "0%", "0%", "10%"])
    expect(page.locator("#words li")).to_have_text(["አንድ", long_word])
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.evaluate("async () => [...await document.fonts.ready].map(font => font.status)") == ["loaded"]

    page.get_by_label("Message").fill("ሌላ")
    expect(page.locator("#result")).to_be_hidden()

    check(page, "[tigrinya]")
    expect(page.locator("#summary")).to_contain_text("This looks like Tigrinya")
    expect(page.locator(".share")).to_have_count(0)

    check(page, "a " * (MAX_CHARACTERS // 2 + 1))
    expect(page.get_by_role("alert")).to_contain_text("too long")


def test_markup_stays_text_and_a_stopped_service_is_reported(page):
    judge = ScriptedJudge()
    judge.explain = lambda text: [text]
    with serving(judge) as url:
        page.goto(url)
        check(page, "<b>ቃል</b>")
        expect(page.locator("#words li")).to_have_text(["<b>ቃል</b>"])
    check(page, "ሰላም")
    expect(page.get_by_role("alert")).to_have_text("The service can't be reached.")


def test_it_asks_for_the_key_only_when_there_is_one(page, locked_url):
    page.goto(locked_url)
    expect(page.get_by_label("Key")).to_be_hidden()
    check(page, "[positive 0.9]")
    page.get_by_label("Key").fill("ስህተት")
    check(page, "[positive 0.9]")
    expect(page.get_by_role("alert")).to_have_text("That is not this service's key.")
    page.get_by_label("Key").fill("right-key")
    check(page, "[positive 0.9]")
    expect(page.locator("#label")).to_contain_text("Positive")


def test_the_api_docs_draw_from_the_service_alone(page, url):
    page.goto(url)
    page.get_by_role("link", name="API").click()
    expect(page.locator('[data-path="/v1/moderations"]')).to_be_visible()
