import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.outgoing import Span, bold, compose, line
from bot.telegram.render import entities
from tests.servers.telegram.content import content


def shown(message):
    """Each entity and its text, as Telegram would show the message."""
    accepted = content({"text": message.plain, "entities": [e.to_dict() for e in entities(message)]}, "text")
    units = message.plain.encode("utf-16-le")
    return [
        (e["type"], units[2 * e["offset"] : 2 * (e["offset"] + e["length"])].decode("utf-16-le"))
        for e in accepted.get("entities", [])
    ]


def test_styles_fall_on_their_words_after_wide_characters():
    quotation = line(Span("😀 ", quote=True), Span("ቃል", "bold", quote=True))
    message = compose(
        bold("😀 Title"), quotation, Span("Open", url="https://example.org"), Span("You", mention=5)
    )
    assert shown(message) == [
        ("bold", "😀 Title"),
        ("blockquote", "😀 ቃል"),
        ("bold", "ቃል"),
        ("text_link", "Open"),
        ("text_mention", "You"),
    ]


@pytest.mark.parametrize("live", ["@everyone", "/forget", "https://example.org/a?b", "example.org"])
def test_nothing_in_a_quotation_is_live(live):
    assert shown(compose(Span(f"ሰላም {live} <b>", quote=True)))[1:] == [("code", live)]


def test_the_bots_own_commands_stay_live_but_no_mention_does():
    assert shown(compose("@someone: see /help")) == [("code", "@someone"), ("bot_command", "/help")]


def test_more_mentions_than_telegram_has_entities_notify_nobody():
    assert [kind for kind, _ in shown(compose(Span("@someone " * 150, quote=True)))] == ["pre"]


PIECES = st.lists(st.text() | st.sampled_from(["@everyone", " ", "😀", "/ban", "<b>", "\ud83d"])).map("".join)


@settings(derandomize=True, deadline=None, database=None)
@given(name=PIECES, text=PIECES)
def test_any_name_and_text_are_accepted_and_notify_nobody(name, text):
    kinds = {kind for kind, _ in shown(compose(line("From ", bold(name)), Span(text, quote=True)))}
    assert "mention" not in kinds


def test_a_name_that_is_a_link_is_not_live():
    assert shown(compose("From: example.org/prize")) == [("code", "example.org/prize")]
