import pytest
from hypothesis import given
from hypothesis import strategies as st

from amhate.verdict import CATEGORIES, LABELS, Verdict
from bot.core.policy import Reading, Standing, decide, severity
from bot.core.settings import OFF, PRESETS, STEPS, Settings
from tests.support.judge import POINTS, verdict


def action(found, preset="balanced", standing=Standing(), **settings):  # noqa: B008
    return decide(Reading((found,)), Settings(preset=preset, **settings), POINTS, standing).action


@pytest.mark.parametrize(
    ("preset", "category", "expected"),
    [
        ("review", "racist", ["allow", "flag", "flag", "flag", "flag"]),
        ("balanced", "political", ["allow", "flag", "flag", "flag", "flag"]),
        ("balanced", "religious", ["allow", "flag", "flag", "delete", "escalate"]),
        ("balanced", "racist", ["allow", "flag", "flag", "delete", "escalate"]),
        ("strict", "political", ["flag", "flag", "delete", "delete", "escalate"]),
    ],
)
def test_presets(preset, category, expected):
    assert [action(verdict(category, score), preset) for score in (0.55, 0.6, 0.75, 0.85, 0.99)] == expected


def test_a_threshold_is_compared_with_all_hate_together():
    split = Verdict(
        dict.fromkeys(LABELS, 0.0) | {"political_hate": 0.44, "racist_hate": 0.46, "neutral": 0.1}
    )
    assert action(split) == "delete"


def test_insults_and_unjudged_languages_are_allowed():
    lowest = {"political": {"flag": 0.01}}
    assert action(verdict("offensive"), "strict") == "allow"
    assert action(Verdict.unjudged("ti"), "strict", thresholds=lowest) == "allow"


@pytest.mark.parametrize(
    ("standing", "score", "expected", "strike"),
    [
        (Standing(strikes=1), 0.9, "delete", True),
        (Standing(strikes=2), 0.9, "escalate", True),
        (Standing(strikes=9), 0.7, "flag", False),
        (Standing(admin=True), 0.99, "flag", False),
        (Standing("group"), 0.99, "flag", False),
        (Standing("relay", strikes=9), 0.99, "delete", False),
        (Standing("channel"), 0.9, "delete", True),
    ],
)
def test_standing(standing, score, expected, strike):
    decision = decide(Reading((verdict("racist", score),)), Settings(preset="balanced"), POINTS, standing)
    assert (decision.action, decision.strike) == (expected, strike)


def test_the_part_with_the_harshest_outcome_decides():
    parts = Reading((verdict("political", 0.99), verdict("racist", 0.9)))
    decision = decide(parts, Settings(preset="balanced"), POINTS, Standing())
    assert (decision.action, decision.verdict.category) == ("delete", "racist")


levels = st.dictionaries(st.sampled_from(STEPS), st.floats(0.01, 1) | st.just(OFF))


@given(
    st.sampled_from(PRESETS),
    st.sampled_from(CATEGORIES),
    levels,
    st.builds(
        Standing, st.sampled_from(["member", "channel", "relay", "group"]), st.booleans(), st.integers(0, 4)
    ),
    st.lists(st.floats(0.001, 1), min_size=2, max_size=6),
)
def test_a_higher_score_never_gives_a_milder_action(preset, category, own, standing, scores):
    actions = [
        action(verdict(category, each), preset, standing, thresholds={category: own})
        for each in sorted(scores)
    ]
    assert actions == sorted(actions, key=severity)
