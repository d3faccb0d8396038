from datetime import timedelta
from io import BytesIO

import pytest
from matplotlib.text import Text
from PIL import Image
from sqlalchemy import update

from amhate.analysis.fonts import REGULAR, alphabet
from bot.core.outgoing import MAX_TEXT, units
from bot.digest import offline, picture
from bot.store.tables import cases
from tests.support.history import MONDAY, History
from tests.support.judge import POINTS

LAST_WEEK = MONDAY + timedelta(21)


def latest(history):
    return offline.latest(history.store, history.group, POINTS)


def busy(history):
    history.weeks(4)
    history.cases(LAST_WEEK, 18, text="ሰማያዊ ጫማ", category="religious", status="confirmed")
    history.cases(LAST_WEEK, 2, sender_id=5, name="Abebe\n• Kebede\u202e")
    history.cases(LAST_WEEK, 12, category="political", score=0.66, status="overturned")


def test_a_busy_week(history):
    busy(history)
    assert latest(history).text.splitlines() == [
        "Weekly digest: ሰፈራችን",
        "23 Nov – 29 Nov 2026",
        "",
        "▲ Hate is rising",
        "24 per 1,000 messages; 10.0 in the weeks before",
        "Up: religious hate",
        "",
        "Messages: 1,400 (25% positive, 50% neutral)",
        "Hateful: 34 (religious 18, racist 16)",
        "Actions: flagged 32, deleted 14, undone 12",
        "",
        "Rising phrases",
        "• «ሰማያዊ ጫማ»: 18 cases, 18 senders; 0 before",
        "",
        "Needs you",
        "• Cases still open: 2 (/queue)",
        "• Repeat offenders: Abebe • Kebede (2)",
        "• 12 of 12 political flags under 70% were dismissed. Flag only from 70%?",
    ]


def test_a_quiet_week_is_one_line(history):
    history.weeks(1)
    history.weeks(1, MONDAY + timedelta(7), hate=0)
    assert (
        latest(history).text
        == "Weekly digest: ሰፈራችን · 9 Nov – 15 Nov 2026 · Quiet: no hate. Messages: 1,400."
    )


def test_a_first_week_claims_no_rise(history):
    history.weeks(1)
    history.cases(MONDAY, 30, text="ሰማያዊ ጫማ")
    digest = latest(history)
    assert (digest.figures.trend(), digest.findings.phrases) == ("first", [])
    assert {"ሰማያዊ", "ጫማ"} <= set(digest.findings.keywords)


def test_an_outbreak_in_a_calm_group_is_set_against_everyday_text(history):
    history.weeks(4, hate=0)
    history.cases(LAST_WEEK, 15, text="ሰማያዊ ጫማ")
    assert latest(history).findings.phrases[0].text == "ሰማያዊ ጫማ"


def test_overturned_and_listed_phrases_are_not_named(store):
    history = History(store, watch=("semayawi chama",))
    busy(history)
    history.cases(LAST_WEEK, 20, text="ቀይ ቆብ", status="overturned")
    findings = latest(history).findings
    assert findings.phrases == []
    assert "ቆብ" not in findings.keywords


def test_figures_outlive_the_erased_texts(history, store):
    busy(history)
    with store.engine.begin() as db:
        db.execute(update(cases).values(sealed=None))
    digest = latest(history)
    assert (digest.figures.now.cases(), digest.findings.keywords) == (34, [])
    assert "Repeat offenders: name erased (2)" in digest.text


def test_weeks_skips_those_without_messages(history):
    history.weeks(1, hate=0)
    history.weeks(1, LAST_WEEK, hate=0)
    starts = [each.figures.period.start for each in offline.weeks(history.store, history.group, POINTS)]
    assert starts == [LAST_WEEK, MONDAY]


@pytest.mark.parametrize("language", ["en", "am"])
@pytest.mark.parametrize("week", ["busy", "quiet", "first", "huge"])
def test_no_label_is_clipped_overlapped_or_undrawable(store, monkeypatch, language, week):
    history = History(store, language=language, title="ረ" * 128)
    if week in ("quiet", "first"):
        history.weeks(1, hate=int(week == "first"))
    else:
        busy(history)
    if week == "huge":
        for day in range(7):
            history.messages(LAST_WEEK + timedelta(day), 987_654)
            history.cases(LAST_WEEK + timedelta(day), 100)
    sheets, finish = [], picture._Sheet.finish
    monkeypatch.setattr(
        picture._Sheet, "finish", lambda sheet, footer: sheets.append(sheet) or finish(sheet, footer)
    )
    digest = latest(history)

    (figure,) = (sheet.figure for sheet in sheets)
    legend = figure.axes[0].get_legend().texts
    labels: list[Text] = [*figure.texts, *legend, *(text for axes in figure.axes for text in axes.texts)]
    boxes = [label.get_window_extent() for label in labels]
    width, height = Image.open(BytesIO(digest.picture)).size
    for number, (label, box) in enumerate(zip(labels, boxes, strict=True)):
        assert alphabet(REGULAR) >= set(label.get_text())
        assert label.get_fontsize() >= 10.5
        assert 0 < box.x0 < box.x1 < width
        assert figure.bbox.height - height < box.y0 < box.y1 < figure.bbox.height
        assert not box.padded(-3).count_overlaps([each.padded(-3) for each in boxes[:number]]), label
    assert height < figure.bbox.height
    assert units(digest.text) < MAX_TEXT
    assert ("ዓ.ም." in digest.text) == (language == "am")
