"""HTTP: the routes, and the checks that keep other sites and bad requests out."""

import json
import mimetypes
from collections.abc import Callable
from pathlib import Path

import pydantic
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from shengji_env import IllegalMove
from shengji_env.files import first_problem
from shengji_env.game.records import LARGEST_RECORD

from ..play.sitting import Refused
from . import room as bodies
from .room import Room

LARGEST_BODY = 2 * LARGEST_RECORD  # a record grows when it is quoted
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def _json(content: object, status: int = 200) -> Response:
    return Response(json.dumps(content), status, media_type="application/json")


def _error(status: int, code: str, detail: str = "", **more: object) -> Response:
    return _json({"error": code, "detail": detail, **more}, status)


async def _answer(work: Callable[[], Response]) -> Response:
    try:
        return await run_in_threadpool(work)
    except IllegalMove as error:
        return _error(422, error.reason, error.detail, cards=error.cards, count=error.count)
    except Refused as error:
        return _error(409, error.code)
    except pydantic.ValidationError as error:
        return _error(400, "bad_request", first_problem(error))
    except ValueError as error:
        return _error(400, "bad_request", str(error))
    except OSError as error:
        return _error(507, "cannot_save", str(error))


def _post(path: str, kind: type[bodies.Body], act: Callable[..., object]) -> Route:
    async def endpoint(request: Request) -> Response:
        if request.headers.get("content-type", "").partition(";")[0] != "application/json":
            return _error(415, "bad_request", "send application/json")
        body = bytearray()
        async for part in request.stream():
            body += part
            if len(body) > LARGEST_BODY:
                return _error(413, "too_large")
        return await _answer(lambda: _json(act(kind.model_validate_json(body))))

    return Route(f"/api/{path}", endpoint, methods=["POST"])


def create_app(table: Room, port: int) -> Starlette:
    hosts = {f"{name}{'' if port == 80 else f':{port}'}" for name in ("127.0.0.1", "localhost")}

    async def guard(request: Request, call_next: RequestResponseEndpoint) -> Response:
        host = request.headers.get("host")
        if host not in hosts or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return _error(403, "foreign", "the table answers only its own page")
        response = await call_next(request)
        response.headers.update(_HEADERS)
        return response

    async def state(request: Request) -> Response:
        return await _answer(lambda: _json(table.state()))

    async def download(request: Request) -> Response:
        return await _answer(lambda: Response(table.download(), media_type="application/json"))

    for suffix, kind in _TYPES.items():  # Windows may have any of them registered wrongly
        mimetypes.add_type(kind, suffix)
    routes = [
        Route("/api/state", state),
        Route("/api/record", download),
        _post("start", bodies.Start, table.start),
        _post("adopt", bodies.Adopt, table.adopt),
        _post("move", bodies.MakeMove, table.move),
        _post("step", bodies.Advance, table.step),
        _post("take-back", bodies.Change, table.take_back),
        _post("replay", bodies.Change, table.replay),
        _post("next-deal", bodies.Change, table.next_deal),
        _post("hint", bodies.Change, table.hint),
        _post("review", bodies.Review, table.review),
        Mount("/", StaticFiles(directory=Path(__file__).parents[1] / "static", html=True)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, dispatch=guard)])
