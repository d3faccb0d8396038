"""The HTTP server: authentication, the check of each request, and injected faults."""

import asyncio
import json
import re
from collections import deque
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from aiohttp import web

from tests.servers.discord import spec
from tests.servers.discord.gateway import Gateway
from tests.servers.discord.guilds import Channel, Refusal
from tests.servers.discord.interactions import Interactions
from tests.servers.discord.rest import ROUTES
from tests.servers.discord.world import World

API = "/api/v10"
TOKEN = "MTAwMDAwMDAwMDAwMDAwMDAw.loopback.not-a-real-discord-token"


class Call(NamedTuple):
    method: str
    route: str
    ids: dict
    query: dict
    body: dict | list | None
    files: dict[str, bytes]


class Posted(NamedTuple):
    """A message of the bot's. `only_to` is who can see an ephemeral one."""

    channel: Channel
    message: dict
    files: dict[str, bytes]
    only_to: int | None


@dataclass
class Fault:
    pattern: str
    outcome: int | str | Refusal
    times: float
    retry_after: float


class DiscordServer(World):
    """Leaving its `async with` fails the test if the bot made a malformed request."""

    def __init__(self, *, checked=True, shards=1):
        super().__init__(Gateway(self))
        self.checked = checked and spec.SPEC.exists()
        self.shards = shards
        self.token = TOKEN
        self.content_intent = True
        self.interactions = Interactions(self)
        self.commands = {}
        self.calls = deque(maxlen=100_000)
        self.posted = []
        self.deleted_at = {}
        """(guild, message) to the `time.perf_counter()` at which it was deleted."""
        self.violations = []
        self._faults = []
        self._changed = asyncio.Event()

    async def __aenter__(self):
        app = web.Application(client_max_size=10 << 20)
        app.router.add_get("/gateway", self.gateway.serve)
        for (method, path), handler in ROUTES.items():
            app.router.add_route(method, API + path, partial(self._serve, path, handler))
        app.router.add_route("*", "/{path:.*}", self._unknown)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        address = f"127.0.0.1:{self._runner.addresses[0][1]}"
        self.api_url, self.gateway_url = f"http://{address}{API}", f"ws://{address}/gateway"
        return self

    async def __aexit__(self, *raised):
        self.gateway.cut()
        await self._runner.cleanup()
        assert not self.violations

    @property
    def environment(self):
        return {
            "AMHATE_DISCORD__TOKEN": TOKEN,
            "AMHATE_DISCORD__API_URL": self.api_url,
            "AMHATE_DISCORD__GATEWAY_URL": self.gateway_url,
        }

    def fail(self, pattern, outcome, *, times=1, retry_after=0.01):
        """Answers the next calls that match "METHOD /route" with an HTTP status, a Refusal, "cut" or "hang"."""
        self._faults.append(Fault(pattern, outcome, times, retry_after))
        return self._faults[-1]

    def revoke_token(self):
        self.token = None
        self.gateway.close(4004)

    def called(self, pattern):
        return [call for call in self.calls if re.search(pattern, f"{call.method} {call.route}")]

    def show(self, channel, message, call, only_to=None):
        self.posted.append(Posted(channel, message, call.files, only_to))

    def changed(self):
        self._changed.set()

    async def until(self, condition, seconds=20):
        """Waits for the bot to make a condition on the server's state true, and returns its value."""
        async with asyncio.timeout(seconds):
            while not (value := condition()):
                self._changed.clear()
                await self._changed.wait()
        return value

    async def _unknown(self, request):
        self.violations.append(f"{request.method} {request.path}: no such route")
        return _refuse(Refusal(0))

    async def _serve(self, route, handler, request):
        ids = {name: int(value) if value.isdecimal() else value for name, value in request.match_info.items()}
        call = Call(request.method, route, ids, dict(request.query), *await _read(request))
        self.calls.append(call)
        self.changed()
        by_token = route.startswith(("/interactions", "/webhooks"))
        if not by_token and request.headers.get("Authorization") != f"Bot {self.token}":
            return _json({"message": "401: Unauthorized", "code": 0}, 401)
        if fault := self._fault_for(call):
            return await _inject(fault, request)
        try:
            if self.checked and (violation := spec.violation(call.method, route, call.query, call.body)):
                raise Refusal(50035, violation)
            result = handler(self, call, **ids)
        except Refusal as refusal:
            if refusal.detail:
                self.violations.append(f"{call.method} {route}: {refusal.detail}")
            return _refuse(refusal)
        return web.Response(status=204) if result is None else _json(result)

    def _fault_for(self, call):
        for fault in self._faults:
            if fault.times > 0 and re.search(fault.pattern, f"{call.method} {call.route}"):
                fault.times -= 1
                return fault
        return None


async def _read(request):
    if request.content_type != "multipart/form-data":
        body = await request.read()
        return json.loads(body) if body else None, {}
    parts = {}
    async for part in await request.multipart():
        parts[part.filename or part.name] = bytes(await part.read())
    return json.loads(parts.pop("payload_json")), parts


async def _inject(fault, request):
    if fault.outcome == "hang":
        await asyncio.Event().wait()
    if isinstance(fault.outcome, Refusal):
        return _refuse(fault.outcome)
    if fault.outcome == "cut":
        request.transport.abort()
        return web.Response()
    if fault.outcome == 429:
        return _json({"message": "You are being rate limited.", "retry_after": fault.retry_after}, 429)
    return web.Response(status=fault.outcome, text="upstream connect error")


def _refuse(refusal):
    return _json({"message": refusal.message, "code": refusal.code}, refusal.status)


def _json(body, status=200):
    # discord.py parses only this exact type, and takes a 429 without Via for a ban by Cloudflare.
    headers = {"Content-Type": "application/json", "Via": "1.1 google"}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)
