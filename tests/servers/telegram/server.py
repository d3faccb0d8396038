"""The HTTP side: decoding calls, long polling, webhooks, and faults to order."""

import asyncio
import contextlib
import itertools
import json
import re
from collections import Counter, defaultdict, deque
from dataclasses import dataclass

import aiohttp
from aiohttp import web

from tests.servers.telegram import spec
from tests.servers.telegram.chats import ApiError, bad_request
from tests.servers.telegram.methods import Methods
from tests.servers.telegram.world import BOT

TOKEN = f"{BOT['id']}:AAloopback-token_never-in-any-log-0123"
STRINGS = {"text", "caption", "callback_query_id", "language_code", "parse_mode", "secret_token", "url"}
OTHER_POLLER = (
    "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running"
)

CUT = "the connection is cut before the call takes effect"
CUT_AFTER = "the call takes effect, and the connection is cut before the answer"
HANG = "no answer ever comes"
BAD_GATEWAY = "a proxy answers 502, in HTML"
BARE_TRUE = "the result is true, whatever the method should give"


@dataclass(slots=True)
class Call:
    method: str
    params: dict
    error: str | None = None


class TelegramServer(Methods):
    """Serves on a free loopback port inside `async with`, and fails on leaving if a call broke the spec."""

    def __init__(self, *, checked=True, flood_limits=True):
        super().__init__(flood_limits)
        self.checked = checked and spec.SPEC.exists()
        self.token = TOKEN
        """Change it to revoke the bot's."""
        self.calls: list[Call] = []
        """All but getUpdates."""
        self.counts = Counter()
        self.violations = []
        self.webhook = None
        self.polling = False
        """Whether a long poll is waiting."""
        self.batch = 100
        """The most updates in one answer."""
        self._faults = defaultdict(deque)
        self._poll = None
        self._courier = None

    async def __aenter__(self):
        app = web.Application(client_max_size=50 * 2**20)
        app.router.add_route("*", "/bot{token}/{method}", self._serve)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        if self._courier:
            self._courier.cancel()
            await asyncio.wait([self._courier])
        await self._runner.cleanup()
        assert not self.violations, self.violations[:5]

    @property
    def environment(self):
        return {"AMHATE_TELEGRAM__TOKEN": TOKEN, "AMHATE_TELEGRAM__API_URL": self.url}

    def fail(self, method, fault, times=1):
        """The next calls of a method meet `fault`: an ApiError, or one of the constants above."""
        self._faults[method].extend([fault] * times)

    def mend(self):
        self._faults.clear()

    def called(self, *methods):
        return [call for call in self.calls if call.method in methods]

    def interrupt_poll(self):
        """Ends a waiting long poll as a second poller would."""
        self._poll = None
        self.arrived.set()

    async def on_get_updates(self, params):
        if self.webhook:
            raise ApiError(409, "Conflict: can't use getUpdates method while webhook is active")
        self.allowed_updates = params.get("allowed_updates", self.allowed_updates)
        while self.updates and self.updates[0]["update_id"] < params.get("offset", 0):
            self.updates.popleft()
        self.interrupt_poll()
        self._poll = this = object()
        try:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(params.get("timeout", 0)):
                    while not self.updates and self._poll is this:
                        self.polling = True
                        self.arrived.clear()
                        await self.arrived.wait()
        finally:
            self.polling = self.polling and self._poll is not this and self._poll is not None
        if self._poll is not this:
            raise ApiError(409, OTHER_POLLER)
        return list(itertools.islice(self.updates, min(params.get("limit", 100), self.batch)))

    def on_set_webhook(self, params):
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,256}", params.get("secret_token", "none")):
            raise bad_request("secret token contains unallowed characters")
        # As a self-hosted Bot API server does, this takes plain HTTP. It calls nothing beyond loopback.
        if not params["url"].startswith("http://127.0.0.1:"):
            raise bad_request("bad webhook: Failed to resolve host: Name or service not known")
        self.webhook = params
        self.allowed_updates = params.get("allowed_updates", self.allowed_updates)
        self._courier = self._courier or asyncio.create_task(self._deliver())
        self.interrupt_poll()
        return True

    def on_delete_webhook(self, params):
        self.webhook = None
        if params.get("drop_pending_updates"):
            self.updates.clear()
        return True

    def on_get_webhook_info(self, params):
        url = self.webhook["url"] if self.webhook else ""
        return {"url": url, "has_custom_certificate": False, "pending_update_count": len(self.updates)}

    async def _deliver(self):
        """Posts each update to the webhook until it is accepted."""
        async with aiohttp.ClientSession() as session:
            while True:
                while not (self.updates and self.webhook):
                    self.arrived.clear()
                    await self.arrived.wait()
                headers = {"X-Telegram-Bot-Api-Secret-Token": self.webhook.get("secret_token", "")}
                try:
                    url, update = self.webhook["url"], self.updates[0]
                    async with session.post(url, json=update, headers=headers, raise_for_status=True):
                        self.updates.popleft()
                except aiohttp.ClientError:
                    await asyncio.sleep(0.05)

    async def _serve(self, request):
        call = Call(request.match_info["method"], await _decode(request))
        self.counts[call.method] += 1
        if call.method != "getUpdates":
            self.calls.append(call)
        faults = self._faults[call.method]
        fault = faults.popleft() if faults else None
        try:
            if request.match_info["token"] != self.token:
                raise ApiError(401, "Unauthorized")
            if isinstance(fault, ApiError):
                raise fault
            result = await self._perform(call) if fault in (None, CUT_AFTER) else None
        except ApiError as error:
            call.error = error.body["description"]
            return web.json_response(error.body, status=error.code, dumps=_dumps)
        call.error = fault
        if fault == HANG:
            await asyncio.Event().wait()
        if fault == BARE_TRUE:
            return web.json_response({"ok": True, "result": True})
        if fault == BAD_GATEWAY:
            page = f"<html><body>502 Bad Gateway for {request.path}</body></html>"
            return web.Response(status=502, text=page, content_type="text/html")
        if fault:
            request.transport.abort()
        return web.json_response({"ok": True, "result": result}, dumps=_dumps)

    async def _perform(self, call):
        if self.checked and (faults := spec.call_faults(call.method, call.params)):
            self.violations += faults
            raise bad_request(faults[0])
        handler = getattr(self, "on_" + re.sub("(?=[A-Z])", "_", call.method).lower(), None)
        if handler is None:
            raise ApiError(404, "Not Found")
        result = handler(call.params)
        if asyncio.iscoroutine(result):
            result = await result
        if self.checked:
            self.violations += spec.result_faults(call.method, result)
        return result


async def _decode(request):
    """Forms carry everything but strings as JSON."""
    if request.content_type == "application/json":
        return await request.json()
    params = {}
    for name, value in {**request.query, **await request.post()}.items():
        if isinstance(value, web.FileField):
            with value.file as file:
                params[name] = (value.filename, file.read())
        else:
            params[name] = value if name in STRINGS else json.loads(value)
    return params


def _dumps(value):
    return json.dumps(value, separators=(",", ":"))
