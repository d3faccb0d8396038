"""Polling and the webhook, with an inbox whose commits the test controls."""

import asyncio
import logging
import socket
from contextlib import asynccontextmanager, suppress

import aiohttp
import pytest
from pydantic import SecretStr

from amhate import AmhateError
from bot.core.events import Message
from bot.core.port import TransientError
from bot.telegram import client, polling
from bot.telegram.adapter import create
from bot.telegram.webhook import SECRET_HEADER
from tests.servers.telegram.chats import ApiError, too_many_requests
from tests.servers.telegram.server import BAD_GATEWAY, CUT, CUT_AFTER, HANG, TOKEN
from tests.support.waiting import until


class Inbox:
    def __init__(self):
        self.texts, self.positions, self.offered = [], {}, 0
        self.may_commit = asyncio.Event()
        self.may_commit.set()

    async def handle(self, events):
        self.offered += len(events)
        await self.may_commit.wait()
        self.texts += [event.text for event in events if isinstance(event, Message)]
        self.positions |= dict(event.cursor for event in events)

    async def cursors(self):
        return self.positions


@asynccontextmanager
async def listening(config, inbox):
    async with create(config) as adapter:
        task = asyncio.create_task(adapter.listen(inbox))
        try:
            yield adapter
        finally:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task


@pytest.fixture
def inbox():
    return Inbox()


@pytest.fixture
def hooked(config):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    return config.model_copy(update={"webhook_url": f"http://127.0.0.1:{port}/hook", "webhook_port": port})


@pytest.mark.parametrize("mode", ["config", "hooked"])
async def test_an_update_is_confirmed_only_after_its_commit(request, mode, server, group, member, inbox):
    config = request.getfixturevalue(mode)
    server.updates.clear()
    server.say(group, member, "one")
    inbox.may_commit.clear()
    async with listening(config, inbox):
        await until(lambda: inbox.offered)
    assert len(server.updates) == 1
    inbox.may_commit.set()
    async with listening(config, inbox):
        await until(lambda: not server.updates)
    assert inbox.texts == ["one"]


@pytest.mark.parametrize("mode", ["config", "hooked"])
async def test_what_was_committed_but_not_confirmed_is_not_taken_twice(
    request, mode, server, group, member, inbox
):
    config = request.getfixturevalue(mode)
    async with listening(config, inbox):
        server.say(group, member, "one")
        unconfirmed = server.updates[-1]
        await until(lambda: not server.updates)
    server.updates.append(unconfirmed)
    server.say(group, member, "two")
    async with listening(config, inbox):
        await until(lambda: not server.updates)
    assert inbox.texts == ["one", "two"]


@pytest.mark.parametrize("step_back", [1, 900])
async def test_update_ids_may_start_again_while_the_bot_is_down(
    config, server, group, member, inbox, step_back
):
    for text in ("one", "two"):
        server.say(group, member, text)
        async with listening(config, inbox):
            await until(lambda: not server.updates)
        server.next_update_id -= step_back
    assert inbox.texts == ["one", "two"]


async def test_an_old_offset_is_not_sent(config, server, group, member, inbox, monkeypatch):
    monkeypatch.setattr(polling, "OFFSET_LIFE_SECONDS", 0.5)
    async with listening(config, inbox):
        await until(lambda: not server.updates)
        monkeypatch.setattr(client, "POLL_SECONDS", 1)
        server.interrupt_poll()
        polls = server.counts["getUpdates"]
        await until(lambda: server.counts["getUpdates"] > polls + 1)
        server.interrupt_poll()
        server.next_update_id = 5
        server.say(group, member, "one")
        await until(lambda: inbox.texts == ["one"])


@pytest.mark.parametrize(
    "fault",
    [CUT, CUT_AFTER, BAD_GATEWAY, HANG, ApiError(500, "Internal Server Error"), too_many_requests(1)],
    ids=str,
)
async def test_polling_outlives_a_fault_and_logs_no_secret(
    config, server, group, member, inbox, fault, monkeypatch, caplog
):
    caplog.set_level(logging.DEBUG)
    if fault is HANG:
        monkeypatch.setattr(client, "POLL_SECONDS", 1)
        monkeypatch.setattr(client, "TIMEOUT_SECONDS", 0)
    server.fail("getUpdates", fault)
    server.say(group, member, "private words")
    async with listening(config, inbox) as adapter:
        await until(lambda: not server.updates and adapter.connected)
    assert inbox.texts == ["private words"]
    assert "will try again" in caplog.text
    assert not any(secret in caplog.text for secret in (TOKEN.split(":")[1], "private words", "Kebede"))


async def test_a_second_poller_is_reported_and_outlasted(config, server, group, member, inbox, caplog):
    async with listening(config, inbox):
        await until(lambda: server.polling)
        server.interrupt_poll()
        await until(lambda: "Another process is polling" in caplog.text)
        server.say(group, member, "one")
        await until(lambda: inbox.texts == ["one"])


async def test_polling_takes_over_from_a_webhook_without_dropping_updates(
    config, server, group, member, inbox
):
    server.webhook = {"url": "https://example.org/old"}
    server.say(group, member, "one")
    async with listening(config, inbox):
        await until(lambda: inbox.texts == ["one"])


@pytest.mark.parametrize("mode", ["config", "hooked"])
async def test_a_revoked_token_ends_listening_and_refuses_login(request, mode, server, inbox):
    config = request.getfixturevalue(mode)
    async with create(config) as adapter:
        server.token = "another"
        with pytest.raises(AmhateError, match="rejected the token"):
            await adapter.listen(inbox)
    with pytest.raises(AmhateError, match="rejected the token") as raised:
        await create(config).__aenter__()
    assert TOKEN not in str(raised.value)


async def test_login_can_be_tried_again_when_telegram_is_down(config, server):
    server.fail("getMe", BAD_GATEWAY)
    with pytest.raises(TransientError) as raised:
        await create(config).__aenter__()
    assert TOKEN not in str(raised.value)


async def test_menus_in_both_languages_keep_admins_commands_from_members(config, server, inbox):
    async with listening(config, inbox):
        await until(lambda: len(server.menus) == 6)
    menus = {
        key: {each["command"]: each["description"] for each in menu} for key, menu in server.menus.items()
    }
    assert "settings" in menus["all_chat_administrators", ""].keys() - menus["default", ""].keys()
    assert menus["default", ""]["check"].isascii()
    assert not any(description.isascii() for description in menus["all_private_chats", "am"].values())


@pytest.mark.parametrize("fault", [HANG, ApiError(404, "Not Found")], ids=str)
async def test_failing_menus_stop_nothing(config, server, group, member, inbox, fault):
    server.fail("setMyCommands", fault)
    async with listening(config, inbox):
        await until(lambda: server.called("setMyCommands"))
        server.say(group, member, "one")
        await until(lambda: inbox.texts == ["one"])


async def test_the_webhook_takes_only_updates_with_its_secret(hooked, server, group, member, inbox):
    hooked.webhook_secret = SecretStr("right")
    update = {"update_id": 1, "message": server.store(group, member, {"text": "one"}).message}
    async with listening(hooked, inbox) as adapter, aiohttp.ClientSession() as session:
        await until(lambda: adapter.connected)

        async def post(secret, body=update):
            headers = {} if secret is None else {SECRET_HEADER: secret}
            async with session.post(hooked.webhook_url, json=body, headers=headers) as response:
                return response.status

        assert [await post(secret) for secret in (None, "", "wrong", "ስህተት")] == [403] * 4
        assert [await post("right", body) for body in ([], {}, "text")] == [400] * 3
        assert inbox.texts == []
        assert [await post("right"), await post("right")] == [200, 200]
    assert inbox.texts == ["one"]


async def test_a_webhook_has_a_secret_even_if_none_is_given(hooked, server, inbox):
    async with listening(hooked, inbox):
        assert len((await until(lambda: server.webhook))["secret_token"]) >= 32


async def test_a_webhook_that_cannot_work_is_explained(hooked, inbox):
    with (
        socket.create_server(("127.0.0.1", hooked.webhook_port)),
        pytest.raises(AmhateError, match="Can't listen"),
    ):
        async with create(hooked) as adapter:
            await adapter.listen(inbox)
    hooked.webhook_secret = SecretStr("no spaces allowed")
    with pytest.raises(AmhateError, match="unallowed characters"):
        async with create(hooked) as adapter:
            await adapter.listen(inbox)


async def test_a_server_that_holds_no_poll_open_is_not_asked_in_a_busy_loop(
    config, server, inbox, monkeypatch
):
    monkeypatch.setattr(client, "POLL_SECONDS", 0)
    monkeypatch.setattr(polling, "SHORTEST_EMPTY_POLL_SECONDS", 3600)
    async with listening(config, inbox):
        await until(lambda: len(server.menus) == 6 and server.counts["getUpdates"])
    assert server.counts["getUpdates"] == 1


async def test_a_malformed_token_is_called_wrong(config, server):
    server.fail("getMe", ApiError(404, "Not Found"))
    with pytest.raises(AmhateError, match="rejected the token"):
        await create(config).__aenter__()
