"""What the two commands that download share."""

from collections.abc import Iterator
from importlib.metadata import version

import httpx

AGENT = "amhate"
FAULTS = (httpx.HTTPError, httpx.InvalidURL, UnicodeError)
"""All that a request can fail with."""


def client(*, follow_redirects: bool) -> httpx.Client:
    headers = {"User-Agent": f"{AGENT}/{version('amhate')}"}
    return httpx.Client(headers=headers, timeout=30, follow_redirects=follow_redirects)


def body(response: httpx.Response, most: int) -> Iterator[bytes]:
    """A streamed answer, which must be a success of at most `most` bytes."""
    response.raise_for_status()
    size = 0
    for chunk in response.iter_bytes():
        if (size := size + len(chunk)) > most:
            raise httpx.ReadError(f"it is larger than {most:,} bytes")
        yield chunk


def cause(error: Exception) -> str:
    if isinstance(error, httpx.HTTPStatusError):
        return f"the server answered {error.response.status_code} {error.response.reason_phrase}".rstrip()
    return str(error).rstrip(".") or type(error).__name__
