"""The try-it page."""

from collections.abc import Awaitable, Callable
from importlib.resources import files

from fastapi import APIRouter, Response

_HERE, _FONTS = files(__name__), files("amhate") / "analysis" / "fonts"
_FILES = {
    "/": (_HERE / "index.html", "text/html"),
    "/page.css": (_HERE / "page.css", "text/css"),
    "/page.js": (_HERE / "page.js", "text/javascript"),
    "/ethiopic.ttf": (_FONTS / "NotoSansEthiopic-Regular.ttf", "font/ttf"),
}
_HEADERS = {
    # The browser itself refuses whatever isn't from this service, and any script in a text.
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def page_routes() -> APIRouter:
    routes = APIRouter(include_in_schema=False)
    for path, (file, kind) in _FILES.items():
        routes.add_api_route(path, _sender(file.read_bytes(), kind), methods=["GET", "HEAD"])
    return routes


def _sender(content: bytes, kind: str) -> Callable[[], Awaitable[Response]]:
    # The font is most of the page's weight, and never changes.
    caching = {"Cache-Control": "max-age=2592000" if kind == "font/ttf" else "no-cache"}

    async def send() -> Response:
        return Response(content, media_type=kind, headers=_HEADERS | caching)

    return send
