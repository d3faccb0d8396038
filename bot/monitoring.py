"""/health and /metrics. They are answered on the event loop, so a loop that is stuck fails the check."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client.aiohttp import make_aiohttp_handler

from amhate.errors import AmhateError


@asynccontextmanager
async def monitoring(host: str, port: int, checks: Callable[[], dict[str, bool]]) -> AsyncIterator[None]:
    async def health(_: web.Request) -> web.Response:
        found = checks()
        well = all(found.values())
        return web.json_response(
            {"status": "ok" if well else "failing", "checks": found}, status=200 if well else 503
        )

    app = web.Application()
    app.add_routes([web.get("/health", health), web.get("/metrics", make_aiohttp_handler())])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.5)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise AmhateError(f"Can't serve /health on {host}:{port}: {error.strerror}.") from None
        yield
    finally:
        await runner.cleanup()
