"""Updates that Telegram posts to the bot. Each is acknowledged only once its decision is committed."""

import asyncio
import itertools
import logging
import secrets
from collections import deque

from aiohttp import web

from amhate.errors import AmhateError
from bot.config import TelegramConfig
from bot.core.port import Inbox, PermanentError, TransientError
from bot.telegram.client import UPDATE_KINDS, Client, RevokedError, TokenError, calling, pause_after
from bot.telegram.updates import Reader

log = logging.getLogger(__name__)

SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"
MAX_UPDATE_BYTES = 4 * 2**20
REMEMBERED_UPDATES = 1000
CHECK_SECONDS = 60


class Webhook:
    def __init__(self, client: Client, config: TelegramConfig) -> None:
        self._client, self._config = client, config
        given = config.webhook_secret
        self._secret = given.get_secret_value() if given else secrets.token_urlsafe()
        self.connected = False

    async def run(self, reader: Reader, inbox: Inbox) -> None:
        # Telegram posts an update again if the acknowledgement doesn't reach it.
        committed = deque([(await inbox.cursors()).get(reader.key)], REMEMBERED_UPDATES)

        async def receive(request: web.Request) -> web.Response:
            offered = request.headers.get(SECRET_HEADER, "").encode(errors="replace")
            if not secrets.compare_digest(offered, self._secret.encode()):
                raise web.HTTPForbidden
            try:
                update = await request.json()
                position = reader.cursor(update).position
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                raise web.HTTPBadRequest from None
            if position not in committed:
                await inbox.handle(reader.events([update]))
                committed.append(position)
            return web.Response()

        app = web.Application(client_max_size=MAX_UPDATE_BYTES)
        # Any path, since the proxy in front may or may not strip the public one.
        app.router.add_post("/{path:.*}", receive)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        try:
            await self._listen(runner)
            await self._keep_registered()
        finally:
            self.connected = False
            await runner.cleanup()

    async def _listen(self, runner: web.AppRunner) -> None:
        host, port = self._config.webhook_host, self._config.webhook_port
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise AmhateError(
                f"Can't listen for Telegram's webhook on {host}:{port}: {error.strerror}."
            ) from None

    async def _keep_registered(self) -> None:
        """Looks again now and then, as nothing else would reveal a revoked token or a removed webhook."""
        url, failures, registered = self._config.webhook_url or "", itertools.count(), False
        while True:
            try:
                with calling():
                    if not registered or (await self._client.get_webhook_info()).url != url:
                        await self._client.set_webhook(
                            url, allowed_updates=UPDATE_KINDS, secret_token=self._secret
                        )
                registered = self.connected = True
                failures = itertools.count()
                await asyncio.sleep(CHECK_SECONDS)
            except RevokedError:
                raise TokenError from None
            except PermanentError as error:
                raise AmhateError(f"Can't set Telegram's webhook: {error}.") from None
            except TransientError as error:
                self.connected = False
                log.warning("Can't set Telegram's webhook, and will try again: %s", error)
                await asyncio.sleep(pause_after(error, next(failures)))
