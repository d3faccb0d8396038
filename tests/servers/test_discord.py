"""The stand-in refuses what Discord would, or the tests that rest on it prove nothing."""

import aiohttp
import pytest

from tests.servers.discord import DiscordServer, Permission, snowflake, spec
from tests.servers.discord.guilds import BOT


@pytest.fixture
async def server():
    async with DiscordServer() as server:
        yield server


@pytest.fixture
async def ask(server):
    async def ask(method, path, body=None):
        async with session.request(method, server.api_url + path, json=body) as response:
            return response.status, (await response.json())["code"] if response.status >= 400 else None

    async with aiohttp.ClientSession(headers={"Authorization": f"Bot {server.token}"}) as session:
        yield ask


@pytest.mark.skipif(not spec.SPEC.exists(), reason="needs ../shared/specs/discord/openapi.json")
async def test_requests_are_held_to_the_openapi_file(server, ask):
    path = f"/channels/{server.guild('g', server.user('o')).general.id}/messages"
    button = {"type": 2, "style": 2, "label": "a", "custom_id": "x" * 101}
    assert await ask("POST", path, {"content": "a"}) == (200, None)
    assert await ask("POST", path, {"components": [{"type": 1, "components": [button]}]}) == (400, 50035)
    assert await ask("GET", path + "?since=1") == (400, 50035)
    assert len(server.violations) == 2
    server.violations.clear()


async def test_permissions_ranks_and_ages_give_discords_errors(server, ask):
    owner, admin, member = (server.user(name) for name in "oam")
    guild = server.guild("g", owner)
    guild.members |= {admin: [guild.admin_role], member: []}
    messages = f"/channels/{guild.general.id}/messages"
    new, old = (
        server.say(guild.general, member, "a"),
        server.say(guild.general, member, "b", id=snowflake(15 * 86400)),
    )
    timeout = {"communication_disabled_until": None}

    assert await ask("POST", messages + "/bulk-delete", {"messages": [str(new), str(old)]}) == (400, 50034)
    assert await ask("DELETE", f"{messages}/{old}") == (204, None)
    assert await ask("DELETE", f"{messages}/{old}") == (404, 10008)
    assert await ask("PATCH", f"/guilds/{guild.id}/members/{member}", timeout) == (200, None)
    assert await ask("PATCH", f"/guilds/{guild.id}/members/{admin}", timeout) == (403, 50013)
    assert await ask("PUT", f"/guilds/{guild.id}/bans/{owner}", {}) == (403, 50013)
    server.role(guild, BOT & ~Permission.MANAGE_MESSAGES, guild.bot_role)
    assert await ask("DELETE", f"{messages}/{new}") == (403, 50013)
    server.overwrite(guild.general, guild.id, deny=Permission.VIEW_CHANNEL)
    assert await ask("DELETE", f"{messages}/{new}") == (403, 50001)
    server.revoke_token()
    assert await ask("GET", "/users/@me") == (401, 0)
