"""Nobody does an admin's job, or reads an admin's cases, without being that group's admin."""

import re

import pytest

from bot.core.menu import COMMANDS
from bot.core.routing import REQUESTS_A_MINUTE
from tests.scenarios.stage import DOUBTFUL, EXTREME, HATE

ADMIN_LINES = [
    "/settings strict",
    "/settings religious delete off",
    "/watch ቃል",
    "/allow ቃል",
    *(f"/{name}" for name, entry in COMMANDS.items() if entry.admin),
]
ROLES = ["member", "admin elsewhere", "former admin"]


async def outsider(stage, role):
    person = await stage.newcomer("Outsider", admin=role == "former admin")
    if role == "former admin":
        await stage.command(person, "/settings")
        await stage.driver.join(stage.group, person)
    if role == "admin elsewhere":
        await stage.driver.join(stage.elsewhere, person, admin=True)
    return person


@pytest.fixture
async def stage(stage):
    """With a flagged and an escalated case, and a second group."""
    stage.elsewhere = await stage.add_group("Elsewhere", stage.driver.person("Other owner"), "balanced")
    stage.flagged = await stage.say(DOUBTFUL)
    await stage.say(EXTREME)
    return stage


async def state(stage):
    group = stage.stored
    return group.settings, group.log_chat_id, await stage.cases(), stage.is_deleted(stage.flagged)


def learnt(stage, person):
    seen = stage.driver.seen_by(person)
    return [shown for shown in seen if shown.files or re.search("አጠራጣሪ|የከፋ|Kebede|Cases: ", shown.text)]


@pytest.mark.parametrize("role", ROLES)
async def test_no_admins_command_works(stage, driver, role):
    before = await state(stage)
    for number, line in enumerate(ADMIN_LINES):
        if number % REQUESTS_A_MINUTE == 0:
            person = await outsider(stage, role)
        about = stage.flagged if line in ("/trust", "/history") else None
        assert "Only an admin" in await stage.command(person, line, about=about), line
        assert not learnt(stage, person)
    assert await state(stage) == before


@pytest.mark.parametrize("role", ROLES)
async def test_no_forged_button_works(stage, driver, role):
    await stage.command(stage.admin, "/settings")
    real = {data for shown in driver.seen_by(stage.admin) for data in shown.buttons.values()}
    before = await state(stage)
    person = await outsider(stage, role)
    greeting = next(shown for shown in driver.seen_by(person) if shown.public and shown.buttons)
    for data in sorted(real):
        if "appeal" not in data:
            await stage.forge(person, greeting, data)
    assert "Only an admin" in stage.read_by(person)
    await stage.say(f"{DOUBTFUL} more", await stage.newcomer("Another"))
    assert not learnt(stage, person)
    settings, log_chat, (_, *cases), deleted = await state(stage)
    assert (settings, log_chat, cases, deleted) == before
    assert driver.is_muted(stage.group, stage.member)


async def test_a_case_of_another_group_cannot_be_reached_through_ones_own(stage, driver):
    rival = await outsider(stage, "admin elsewhere")
    await driver.subscribe(stage.elsewhere, rival)
    await driver.say(stage.elsewhere, rival, "የራሴ [religious 0.65]")
    await stage.settle()
    (own,), before = stage.cards(rival), await state(stage)
    their_group = own.buttons["Delete"].split(":")[1]
    forged = [f"show:{their_group}:{case.id}" for case in await stage.cases()]
    for name, _, *rest in (data.split(":") for card in stage.cards() for data in card.buttons.values()):
        forged.append(":".join([name, their_group, *rest]))
    for data in forged:
        await stage.forge(rival, own, data)
    for line in ("/queue", "/stats"):
        await stage.command(rival, line, group=stage.elsewhere)
    assert await state(stage) == before
    assert not re.search("አጠራጣሪ|የከፋ|Kebede", stage.read_by(rival))
    assert "የራሴ" not in stage.read_by(stage.admin)


async def test_only_the_sender_can_appeal(stage, driver):
    other = await stage.newcomer("Bystander")
    appeal = stage.with_button(stage.member, "Appeal").buttons["Appeal"]
    greeting = next(shown for shown in driver.seen_by(other) if shown.public and shown.buttons)
    assert "nothing to appeal" in await stage.forge(other, greeting, appeal)
    assert not any(case.appealed_at for case in await stage.cases())


async def test_nonsense_on_a_button_is_answered_and_harms_nothing(stage, caplog):
    card, before = stage.cards()[0], await state(stage)
    for data in (
        "x",
        ":::",
        "case",
        "case:1",
        "case:1:delete:²:1",
        f"show:1:{'9' * 30}",
        "pick:1",
        "pick:1:case",
    ):
        assert await stage.forge(stage.admin, card, data), data
    assert await state(stage) == before
    assert "broke" not in caplog.text
    assert stage.is_deleted(await stage.say(HATE, await stage.newcomer("Another")))
