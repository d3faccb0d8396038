"""Calls to Discord's REST API, with each failure sorted into transient and permanent."""

import asyncio
import io
import json
import logging
import re
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

import aiohttp
import discord
from discord.http import INTERNAL_API_VERSION, HTTPClient, Route

from bot.core.outgoing import Attachment
from bot.core.port import PermanentError, Refusal, TransientError
from bot.discord import Json

TIMEOUT = aiohttp.ClientTimeout(total=15)
PAGE = 100
FIRST_RETRY, LAST_RETRY = 1.0, 60.0
MESSAGES = "/channels/{channel_id}/messages"
MEMBER = "/guilds/{guild_id}/members/{user_id}"

_REASONS: dict[int, Refusal] = {
    10003: "unreachable",  # unknown channel
    10004: "unreachable",  # unknown guild
    10007: "gone",  # unknown member
    10008: "gone",  # unknown message
    10013: "gone",  # unknown user
    10026: "gone",  # unknown ban
    50001: "unreachable",  # no access
    50007: "unreachable",  # takes no direct messages
    50013: "rights",
    50278: "unreachable",  # shares no server with the bot
}

# The library's warnings of rate limits quote the address, which for an interaction holds its token.
logging.getLogger("discord.http").addFilter(
    lambda record: not re.search("/(webhooks|interactions)/", record.getMessage())
)


def point_at(api_url: str) -> None:
    """Sends every call of this process to another server, given by its root or with /api/v10."""
    root = re.sub(r"(/api)?(/v\d+)?$", "", api_url, count=1)
    Route.BASE = f"{root}/api/v{INTERNAL_API_VERSION}"


@contextmanager
def sorted_errors() -> Iterator[None]:
    """Turns the library's errors into the port's. Its own can quote a token or a text, and are dropped."""
    try:
        yield
    except discord.RateLimited as error:
        raise TransientError("rate limited", error.retry_after) from None
    except discord.HTTPException as error:
        problem = f"HTTP {error.status}, code {error.code}"
        # With a revoked token, what is queued must last until the operator has put in a new one.
        revoked = error.status == 401 and not error.code
        # A proxy answers 501 for a route that it will never have.
        if revoked or error.status in (408, 429, 500) or error.status > 501:
            wait = error.response.headers.get("Retry-After", "")
            raise TransientError(problem, int(wait) if wait.isdecimal() else None) from None
        raise PermanentError(problem, _REASONS.get(error.code, "refused")) from None
    # RuntimeError is aiohttp's for a session that the library closed when the gateway failed.
    except (aiohttp.ClientError, OSError, RuntimeError) as error:
        raise TransientError(type(error).__name__) from None


async def call(
    http: HTTPClient,
    method: str,
    path: str,
    body: object = None,
    *,
    attachment: Attachment | None = None,
    query: dict[str, int] | None = None,
    reason: str | None = None,
    **ids: Any,
) -> Any:
    """`path` is a template for `ids`, under Discord's own names, by which the library tracks rate limits."""
    options: dict[str, Any] = {"timeout": TIMEOUT, "params": query, "reason": reason}
    if attachment:
        file = discord.File(io.BytesIO(attachment.content), attachment.name)
        options["files"] = [file]
        options["form"] = [
            {"name": "payload_json", "value": json.dumps(body)},
            {"name": "files[0]", "value": file.fp, "filename": file.filename},
        ]
    elif body is not None:
        options["json"] = body
    with sorted_errors():
        return await http.request(Route(method, path, **ids), **options)


async def page_of(http: HTTPClient, channel: int, **bound: int) -> list[Json]:
    """The messages next to one, `after` or `before` it, oldest first."""
    page = await call(http, "GET", MESSAGES, query=bound | {"limit": PAGE}, channel_id=channel)
    return sorted(page, key=lambda data: int(data["id"]))


def back_off(error: TransientError, failures: int) -> float:
    """The seconds to wait, after so many earlier failures."""
    return error.retry_after or min(FIRST_RETRY * 2.0 ** min(failures, 10), LAST_RETRY)


async def patiently(attempt: Callable[[], Awaitable[Any]]) -> Any:
    """Repeats a call that is outside the outbox, for as long as its failures are transient."""
    failures = count()
    while True:
        try:
            return await attempt()
        except TransientError as error:
            await asyncio.sleep(back_off(error, next(failures)))
