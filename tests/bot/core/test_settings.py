import pytest

from bot.core import menu
from bot.core.fields import FIELDS, completions
from bot.core.outgoing import MAX_ROW_BUTTONS, MAX_ROWS
from bot.core.settings import OFF
from tests.support.judge import POINTS
from tests.support.rig import ADMIN, GROUP


async def test_a_threshold_is_read_as_people_type_it(rig):
    for typed in [
        "religious delete 0.8",
        "Religious   DELETE 80%",
        "delete religious 0,8",
        "religious.delete=.8",
        "set religious_hate delete 80 %",
        "delete 0.8",
    ]:
        await rig.command("/settings balanced")
        await rig.command(f"/settings {typed}")
        assert rig.group.settings.levels("religious", POINTS) == (0.6, 0.8, 0.97), typed


async def test_other_settings_are_read_as_people_type_them(rig):
    for typed, field, value in [
        ("preset Strict", "preset", "strict"),
        ("strike limit 5", "strike_limit", 5),
        ("strike expiry 7 days", "strike_days", 7),
        ("mute 2 hours", "mute_minutes", 120),
        ("mute 90", "mute_minutes", 90),
        ("time zone new york", "timezone", "America/New_York"),
        ("digest daily", "digest", "daily"),
        ("digest day Fri", "digest_day", 4),
        ("day monday", "digest_day", 0),
        ("hour 00:00", "digest_hour", 0),
        ("retention 7d", "retention_days", 7),
        ("language አማርኛ", "language", "am"),
    ]:
        await rig.command(f"/settings {typed}")
        assert getattr(rig.group.settings, field) == value, typed


async def test_a_bad_value_is_explained_and_changes_nothing(rig):
    before = rig.group.settings
    for typed, said in [
        *(
            (f"racist flag {value}", "from 0.01 to 1")
            for value in ("80", "-0.5", "0", "101%", "nan", "1e-1", "٠.٥")
        ),
        ("racist flag 0.9", "can't be above delete"),
        ("racist delete 0.5", "can't be above delete"),
        ("racist escalate 0.7", "can't be above delete"),
        ("political escalate 0.99", "Delete Off"),
        ("flag 0.9", "can't be above delete"),
        ("mute 400d", "1m–27d"),
        ("strikes 0", "1–20"),
        ("timezone ../../etc/passwd", "Africa/Addis_Ababa"),
        ("preset gentle", "review, balanced, strict"),
        ("colour blue", "don't know that setting"),
        ("sexist delete 0.8", "don't know that setting"),
    ]:
        assert said in await rig.command(f"/settings {typed}"), typed
    await rig.restart()
    assert rig.group.settings == before


async def test_off_takes_the_harsher_steps_with_it_and_a_preset_resets_all(rig):
    await rig.command("/settings racist escalate 0.9")
    await rig.command("/settings racist delete off")
    assert rig.group.settings.levels("racist", POINTS) == (0.6, OFF, OFF)
    await rig.command("/settings religious delete 0.7")
    await rig.command("/settings review")
    assert rig.group.settings.levels("religious", POINTS) == (0.6, OFF, OFF)


async def test_the_panel_is_run_by_buttons_and_says_what_a_threshold_means(rig):
    await rig.command("/settings", group=None)
    for label in ("Racist", "Delete", "90%"):
        await rig.press(label)
    (panel,) = rig.seen()
    assert "Flag: 60% – catches about 8 in 10; wrongly hits about 4 in 1,000 ordinary messages" in panel
    assert "Delete: 90% – catches about 6 in 10; wrongly hits under 1 in 1,000" in panel


@pytest.mark.parametrize("language", ["en", "am"])
async def test_every_page_fits_and_every_option_can_be_chosen(rig, language):
    for name in [*FIELDS, "racist", "racist flag", "home"]:
        await rig.command(f"/settings language {language}")
        await rig.command(f"/settings {name}", group=None)
        posted, page = [*rig.port.shown.items()][-1]
        assert len(page.buttons) <= MAX_ROWS
        assert max(map(len, page.buttons)) <= MAX_ROW_BUTTONS
        assert not page.plain.endswith("…")
        if name in FIELDS:
            for button in (each for row in page.buttons for each in row):
                assert await rig.push(posted, button) == "", button


async def test_an_anonymous_admin_can_change_settings_but_reads_cases_only_as_a_person(rig):
    anonymous = type(ADMIN)(GROUP.id, kind="group", admin=True)
    await rig.command("/settings strict", anonymous)
    await rig.command("/queue", anonymous)
    assert rig.group.settings.preset == "strict"
    assert rig.find("Open in private", GROUP.id)[1].url.endswith(f"queue_{rig.group.id}")


def test_autocomplete():
    assert menu.complete("settings", "")[:3] == ["review", "balanced", "strict"]
    assert menu.complete("settings", "timezone nair") == ["timezone Africa/Nairobi"]
    assert menu.complete("settings", "religious  del")[0] == "religious delete"
    assert len(menu.complete("settings", "e")) == 25 < len(completions("e"))


async def test_another_shards_settings_are_not_changed_behind_its_back(rig):
    rig.port.foreign = {GROUP.id}
    assert "in the group itself" in await rig.command("/settings strict", group=None)
    assert "Messages checked" in await rig.command("/stats", group=None)
    assert rig.group.settings.preset == "balanced"
