"""How python-telegram-bot reaches the server."""

from http import HTTPStatus
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
from telegram.error import EndPointNotFound, NetworkError, TimedOut
from telegram.request import BaseRequest, RequestData
from yarl import URL

TIMEOUT_SECONDS = 10.0
UPLOAD_TIMEOUT_SECONDS = 60.0
_NO_SUCH_METHOD = (HTTPStatus.NOT_FOUND, HTTPStatus.NOT_IMPLEMENTED)


class Transport(BaseRequest):
    """Calls on aiohttp, which takes a fraction of the CPU of the library's httpx and logs no token."""

    def __init__(self, api_url: str) -> None:
        self._root = URL(api_url)
        self._session: aiohttp.ClientSession

    @property
    def read_timeout(self) -> float:
        return TIMEOUT_SECONDS

    async def initialize(self) -> None:
        # aiohttp's own `trust_env` looks the proxy up again, in a thread, for every call.
        proxy = None if proxy_bypass(self._root.host or "") else getproxies().get(self._root.scheme)
        self._session = aiohttp.ClientSession(proxy=proxy)

    async def shutdown(self) -> None:
        await self._session.close()

    async def do_request(
        self,
        url: str,
        method: str,
        request_data: RequestData | None = None,
        read_timeout: Any = None,
        write_timeout: Any = None,
        connect_timeout: Any = None,
        pool_timeout: Any = None,
    ) -> tuple[int, bytes]:
        form = aiohttp.FormData(request_data.json_parameters if request_data else {})
        seconds = read_timeout if isinstance(read_timeout, int | float) else TIMEOUT_SECONDS
        for name, (filename, content, kind) in (request_data.multipart_data if request_data else {}).items():
            form.add_field(name, content, filename=filename, content_type=kind)
            seconds = UPLOAD_TIMEOUT_SECONDS
        try:
            timeout = aiohttp.ClientTimeout(seconds)
            async with self._session.request(method, url, data=form, timeout=timeout) as response:
                if response.status in _NO_SUCH_METHOD:
                    # The library would take these for a wrong token and an outage.
                    raise EndPointNotFound("the server has no such method")
                return response.status, await response.read()
        except TimeoutError:
            raise TimedOut from None
        except aiohttp.ClientError as error:
            # Only the name: the error's text may hold the address, and so the token.
            raise NetworkError(type(error).__name__) from None
