"""HTTP: the page's files, the socket, opening a record, and the checks that keep other sites out."""

import asyncio
import collections
import mimetypes
from pathlib import Path

from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from shengji_env.game.records import LARGEST_RECORD

from ..base import Refused
from ..room.people import People
from ..room.room import Room
from . import limits
from .connection import Door, failure

STATIC = Path(__file__).parents[1] / "static"
# Windows may have any of these registered as something that browsers refuse.
TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def create_app(people: People, room: "asyncio.Future[Room]", hosts: set[str]) -> ASGIApp:
    """`hosts` are the table's own addresses, as a browser writes them in a request."""

    async def open_record(request: Request) -> Response:
        key = request.headers.get("authorization", "").removeprefix("Bearer ")
        if people.owner_of(key) != people.host:
            return _refusal(403, Refused("not_allowed"))
        data = bytearray()
        async for part in request.stream():
            data += part
            if len(data) > LARGEST_RECORD:
                return _refusal(413, Refused("too_large"))
        try:
            ready = await asyncio.shield(room)
            return JSONResponse({"result": {"match": await ready.open_record(bytes(data))}})
        except (Refused, ValueError) as error:
            return _refusal(400, error)

    for suffix, kind in TYPES.items():
        mimetypes.add_type(kind, suffix)
    routes = [
        WebSocketRoute("/api/socket", Door(people, room).serve),
        Route("/api/open", open_record, methods=["POST"]),
        Mount("/", StaticFiles(directory=STATIC, html=True)),
    ]
    return _Guard(Starlette(routes=routes), hosts)


def _refusal(status: int, error: Exception) -> Response:
    return JSONResponse({"error": failure(error)}, status)


class _Guard:
    def __init__(self, app: ASGIApp, hosts: set[str]) -> None:
        self._app, self._hosts = app, hosts
        self._throttles: dict[str, limits.Throttle] = collections.defaultdict(
            lambda: limits.Throttle(limits.REQUESTS_A_SECOND, limits.REQUEST_BURST)
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._throttles[(scope["client"] or [""])[0]].wait()
        headers = Headers(scope=scope)
        host = headers.get("host")
        is_own = host in self._hosts and headers.get("origin") in (None, f"http://{host}")
        is_socket = scope["type"] == "websocket"

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_headers(host))
            await send(message)

        if is_own and is_socket == (scope["path"] == "/api/socket"):
            await self._app(scope, receive, send_with_headers)
        elif is_socket:
            await send({"type": "websocket.close"})
        else:
            await _refusal(403, Refused("foreign"))(scope, receive, send)


def _headers(host: str | None) -> dict[str, str]:
    # Older Safari does not count a page's own WebSocket as 'self'.
    policy = f"default-src 'self'; connect-src 'self' ws://{host}; frame-ancestors 'none'; base-uri 'none'"
    return {
        "Content-Security-Policy": policy,
        "X-Content-Type-Options": "nosniff",
        "Cross-Origin-Resource-Policy": "same-origin",
        "Cache-Control": "no-store",
    }
