import asyncio
import logging
from urllib.parse import parse_qs, urlsplit

import pytest
from discord.http import Route

from amhate import AmhateError
from bot.config import DiscordConfig
from bot.core.events import Sender
from bot.core.port import PermanentError, TransientError
from bot.discord.adapter import create
from tests.bot.discord.stage import HATE
from tests.servers.discord import DiscordServer, Permission, Refusal, snowflake
from tests.servers.discord.guilds import BOT
from tests.servers.discord.rest import ROUTES

DELETE = "DELETE /channels"


class NoInbox:
    async def handle(self, events):
        pass

    async def cursors(self):
        return {}

    async def groups(self):
        return []


def adapter(server, **changes):
    config = {"token": server.token, "api_url": server.api_url, "gateway_url": server.gateway_url}
    return create(DiscordConfig(**config | changes))


@pytest.mark.parametrize("token", ["wrong", "two\nlines", "ቶከን"])
async def test_a_wrong_token_is_one_line(offline, token):
    with pytest.raises(AmhateError, match="Discord refused the token"):
        await adapter(offline.server, token=token).__aenter__()


@pytest.mark.parametrize("ending", ["", "/", "/api", "/api/v10"])
async def test_the_api_address_is_a_root_or_a_whole_one_and_names_the_gateway(offline, ending):
    server = offline.server
    async with adapter(
        server, api_url=server.api_url.removesuffix("/api/v10") + ending, gateway_url=None
    ) as port:
        assert server.api_url == Route.BASE
        listening = asyncio.create_task(port.listen(NoInbox()))
        await server.until(lambda: server.gateway.live)
        await server.gateway.received()
        assert port.connected
        server.revoke_token()
        with pytest.raises(AmhateError, match="Discord refused the token"):
            await listening
        assert not port.connected


async def test_another_api_server_never_leads_to_discords_own_gateway(offline):
    offline.server.fail("/gateway/bot", Refusal(0))
    with pytest.raises(AmhateError, match=r"Set discord\.gateway_url"):
        await adapter(offline.server, gateway_url=None).__aenter__()


async def test_a_missing_intent_is_one_line(offline):
    offline.server.content_intent = False
    async with adapter(offline.server) as port:
        _, gateway = await port.doctor([])
    assert not gateway.ok
    assert "switch on Message Content Intent" in gateway.detail
    async with adapter(offline.server) as port:
        with pytest.raises(AmhateError, match="switch on Message Content Intent"):
            await port.listen(NoInbox())


@pytest.mark.parametrize("outcome", [Refusal(0), 501])
async def test_moderation_goes_on_without_the_niceties(offline, outcome):
    offline.server.commands = {"none": {}}
    niceties = "/oauth2|/gateway/bot|/commands|/members|@me/channels|GET /channels|bulk"
    offline.server.fail(niceties, outcome, times=999)
    async with offline.running():
        await offline.deleted(*(offline.say(HATE) for _ in range(5)))


async def test_logging_in_takes_only_the_applications_id_and_no_advice_on_a_given_gateway(monkeypatch):
    monkeypatch.setitem(ROUTES, ("GET", "/oauth2/applications/@me"), lambda server, call: {"id": "77"})
    async with DiscordServer() as server:
        server.fail("/gateway/bot", 503)
        async with adapter(server) as port:
            assert parse_qs(urlsplit(port.invite_link).query)["client_id"] == ["77"]


@pytest.mark.parametrize(("outcome", "times"), [(429, 2), (503, 1), (401, 1), ("cut", 2)])
async def test_a_passing_fault_is_retried(stage, outcome, times):
    stage.server.fail(DELETE, outcome, times=times)
    await stage.deleted(stage.say(HATE))
    assert len(stage.server.called(DELETE)) == times + 1


async def test_errors_are_sorted(offline):
    server, guild = offline.server, offline.guild
    senior = offline.join("Senior", guild.admin_role)

    async def reason(call):
        with pytest.raises(PermanentError) as raised:
            await call
        return raised.value.reason

    async with adapter(server) as port:
        with pytest.raises(TransientError):
            await port.log_problem(guild.id, guild.general.id, offline.owner.id)
        listening = asyncio.create_task(port.listen(NoInbox()))
        await offline.driver.connected()
        await server.gateway.received()
        old = offline.say("a", id=snowflake(ago=15 * 86400))
        assert await reason(port.delete(guild.id, guild.general.id, [1])) == "gone"
        assert await reason(port.delete(guild.id, guild.general.id, [old, offline.say("b")])) == "refused"
        server.fail("bulk", Refusal(10008))
        assert await reason(port.delete(guild.id, guild.general.id, [1, offline.say("c")])) == "refused"
        assert await reason(port.ban(guild.id, Sender(senior.id))) == "refused"
        server.fail(DELETE, 429, retry_after=90)
        with pytest.raises(TransientError) as raised:
            await port.delete(guild.id, guild.general.id, [old])
        assert raised.value.retry_after == 90
        server.role(guild, 0, guild.bot_role)
        await server.gateway.received()
        assert await reason(port.ban(guild.id, Sender(offline.member.id))) == "rights"
        server.kick_bot(guild)
        assert await reason(port.delete(guild.id, guild.general.id, [old])) == "unreachable"
        listening.cancel()
        await asyncio.wait([listening])


async def test_an_interactions_token_is_not_logged(stage, caplog):
    stage.server.fail("/webhooks", 429)
    with caplog.at_level(logging.INFO):
        await stage.slash("help")
    assert next(iter(stage.server.interactions.by_token)) not in caplog.text


async def test_doctor_gives_the_invite_link_and_says_what_to_mend(offline):
    server, owner = offline.server, offline.owner.id
    server.guild("No rights", owner, grant=BOT & ~Permission.MANAGE_MESSAGES & ~Permission.MODERATE_MEMBERS)
    blocked = server.guild("Blocked", owner)
    server.overwrite(blocked.general, blocked.bot_role, deny=Permission.MANAGE_MESSAGES)
    server.guild("Outranked", owner).roles[snowflake()] = 0
    async with adapter(server) as port:
        login, gateway, *servers = await port.doctor([])
    assert parse_qs(urlsplit(login.detail.split()[-1]).query)["permissions"] == [str(BOT.value)]
    assert gateway.ok
    details = {each.subject.removeprefix("Discord server "): (each.ok, each.detail) for each in servers}
    assert details["Sefer"] == (True, "It can delete, time out and ban.")
    assert details["No rights"] == (
        False,
        "Under Server Settings, Roles, give its role: Manage Messages, Timeout Members.",
    )
    assert details["Blocked"] == (False, "It can't delete in #general. Allow it Manage Messages there.")
    assert not details["Outranked"][0]
    assert "drag its role above" in details["Outranked"][1]


async def test_stopping_does_not_wait_for_a_silent_gateway(offline, monkeypatch):
    monkeypatch.setattr("bot.discord.adapter.CLOSE_SECONDS", 0.05)
    async with asyncio.timeout(20), offline.running():
        offline.server.gateway.go_silent()
