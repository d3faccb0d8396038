from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from bot.core import cards
from bot.core.i18n import LANGUAGES
from bot.core.outgoing import MAX_DATA_BYTES, MAX_ROW_BUTTONS, MAX_TEXT, units
from bot.core.settings import Settings
from bot.store.cases import Case, Evidence
from bot.store.groups import Group
from tests.support.rig import HATE

# Half of a surrogate pair can arrive in JSON.
anything = st.builds(
    str.__mul__,
    st.text(st.characters(exclude_categories=()) | st.sampled_from("😀*_`<\n\ud83d"), max_size=20),
    st.integers(0, 300),
)
progress = st.sampled_from([None, "pending", "done", "failed", "skipped", "undoing", "undone", "kept"])
any_case = st.builds(
    Case,
    id=st.just(2**40),
    group_id=st.just(2**31),
    sender_id=st.none() | st.just(2**63 - 1),
    created_at=st.just(0.0),
    day=st.just(date(2027, 1, 1)),
    score=st.floats(0, 1),
    **dict.fromkeys(["removal", "mute", "ban", "repost"], progress),
    **dict.fromkeys(["muted_until", "reported_at", "appealed_at", "decided_at"], st.none() | st.just(2e9)),
    status=...,
    source=...,
    sender_kind=...,
    evidence=st.builds(
        Evidence,
        text=anything,
        name=anything,
        decider=anything,
        marks=st.lists(st.text(max_size=3), max_size=5),
        link=st.just("https://example.org"),
    ),
)


@given(any_case, anything, st.sampled_from(LANGUAGES))
def test_any_text_and_name_make_a_card_within_the_limits(case, title, language):
    nothing = dict.fromkeys(["former_chat_id", "log_chat_id", "log_named_by", "left_at"])
    group = Group(
        id=2**31,
        platform="",
        chat_id=1,
        title=title,
        settings=Settings(language=language),
        joined_at=0,
        **nothing,
    )
    card = cards.card(group, case, 2, 1e9)
    assert card.plain.encode()
    # Under the limit without the last cut, which would take the case's state with it.
    assert units(card.plain) < MAX_TEXT
    assert all(len(row) <= MAX_ROW_BUTTONS for row in card.buttons)
    assert all(len(button.data.encode()) <= MAX_DATA_BYTES for row in card.buttons for button in row)
    assert (
        "".join(span.text for span in card.text if not span.quote).split("\n")[1].startswith(("Score", "ነጥብ"))
    )


async def test_a_long_text_is_cut_round_the_word_that_weighed_most(rig):
    await rig.say("ሰላም " * 1000 + "መርዝ [racist 0.9]")
    (card,) = (message for message in rig.port.shown.values() if "Score" in message.plain)
    assert [span.text for span in card.text if span.quote and span.style == "bold"] == ["መርዝ"]


async def test_words_are_weighed_only_after_the_deletion_and_a_failure_there_costs_no_card(
    rig, judge, monkeypatch
):
    deleted_by_then = []
    monkeypatch.setattr(judge, "explain", lambda text: deleted_by_then.extend(rig.deleted) or 1 / 0)
    await rig.say(HATE)
    assert deleted_by_then == [1]
    assert HATE in rig.seen()[0]
