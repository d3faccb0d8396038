"""The app in one process, on uvicorn."""

import socket
import sys
from ipaddress import ip_address

import uvicorn

from amhate.batching import Judge
from amhate.errors import AmhateError
from amhate.service.app import create_app
from amhate.service.protocol import KEY_VARIABLE, check_key


def bind(host: str, port: int, key: str | None) -> socket.socket:
    """A listening socket. Without a key, only on loopback."""
    check_key(key)
    try:
        # Where a name has both kinds of address, IPv4 is the one that every client can reach.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        if not (key or ip_address(address[0]).is_loopback):
            raise AmhateError(f"Other machines could reach {host}: set a key in {KEY_VARIABLE} first.")
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise AmhateError(f"Can't listen on {host}, port {port}: {error}.") from None
    # asyncio doesn't set this on a socket made so, and each answer would wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def create_server(judge: Judge, key: str | None) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(
            create_app(judge, key),
            # An access log would hold whatever a client puts in an address.
            access_log=False,
            log_level="warning",
            ws="none",
            # Longer than clients and proxies keep a connection, so that none is closed as it is reused.
            timeout_keep_alive=75,
            timeout_graceful_shutdown=8,
        )
    )


def serve_on(listener: socket.socket, judge: Judge, key: str | None) -> None:
    """Serves until interrupted, then answers the requests in hand."""
    server = create_server(judge, key)
    host, port, *_ = listener.getsockname()
    host = f"[{host}]" if listener.family == socket.AF_INET6 else host
    print(f"Serving on http://{host}:{port} (the API is described at /docs)", file=sys.stderr)
    server.run([listener])
