import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.outgoing import MAX_TEXT, Span, bold, code, compose, line, units
from bot.discord.render import markdown, payload
from tests.scenarios.discord_driver import drawn


@pytest.mark.parametrize(
    ("text", "written"),
    [
        (line("a_b_ **c** ||d|| `e`"), r"a\_b\_ \*\*c\*\* \|\|d\|\| \`e\`"),
        (line("<@1> [a](https://b.c)"), r"\<@1> \[a\](https\://b.c)"),
        (line("# a\n > b\n-# c - d"), "\\# a\n \\> b\n\\-# c - d"),
        (line("a", bold(" b \nc"), code("d_"), code("e`")), "a **b** \n**c**`d_`e\\`"),
        (line(Span("a\n\nb ", quote=True), Span("c", "bold", quote=True), "\nd"), "> a\n> \n> b **c**\nd"),
        (line(Span("Open", url="https://a.b/c")), "[Open](<https://a.b/c>)"),
        (line(Span("A member", mention=7), ", hello"), "A member, hello"),
    ],
)
def test_markdown(text, written):
    assert markdown(text) == written


def test_nobody_is_notified_and_a_member_is_named_only_in_an_ephemeral_answer():
    message = compose(line("@everyone ", Span("admin 7", mention=7)))
    public, ephemeral = payload(message), payload(message, ephemeral=True)
    assert (public["content"], ephemeral["content"]) == ("@everyone admin 7", "@everyone admin 7 <@7>")
    assert public["allowed_mentions"] == ephemeral["allowed_mentions"] == {"parse": []}


def test_a_text_that_escaping_makes_too_long_goes_whole_into_an_embed():
    body = payload(compose("_" * MAX_TEXT))
    assert (body["content"], body["flags"]) == ("", 0)
    assert drawn(body) == "_" * MAX_TEXT


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.text(st.sampled_from("*_~`|<>[]()\\#-:/@ \nሀ😀a"), max_size=40), st.integers(1, 200))
def test_any_text_fits_and_reads_as_it_was_typed(piece, times):
    message = compose("From", Span(piece * times, quote=True), "End")
    body = payload(message)
    assert units(body["content"]) <= 2000
    assert all(units(embed["description"]) <= 4096 for embed in body["embeds"])
    if units(markdown(message.text)) <= 4096:
        assert drawn(body) == message.plain
