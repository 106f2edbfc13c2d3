"""The running server. It answers at once, and opens the room when its bots can move."""

import asyncio
import socket
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

import uvicorn

from ..play.bots import Bots
from ..room.people import People
from ..room.room import Room
from ..saved.library import Library
from . import limits
from .app import create_app
from .network import LOOPBACK, host_header, listen

_PING_SECONDS = 5.0  # a phone that has locked is shown as away within three of these
# A review holds Python's lock in its thread, and by default would keep it for 5 ms at a time.
# A move gives the lock up some hundred times, and waits this long to get it back.
_SWITCH_SECONDS = 0.00005


class TableServer:
    def __init__(self, listeners: list[socket.socket], folder: Path, addresses: list[str]) -> None:
        """`addresses` are those that the table may be shared at. It listens on the first already."""
        self._port, self.addresses = listeners[0].getsockname()[1], addresses
        self._listeners, self._library = listeners, Library(folder)
        self.people = People(folder, sharing=bool(addresses))
        self.url = self._url_at(LOOPBACK)
        self.guests_url = self._url_at(addresses[0]) if addresses else ""
        self.room: Future[Room] = Future()
        self._hosts = {
            host_header(name, self._port) for name in (LOOPBACK, "localhost", *addresses[:1])
        }
        self._server: uvicorn.Server | None = None
        self._opening: asyncio.Task[None] | None = None

    def _url_at(self, address: str) -> str:
        return f"http://{host_header(address, self._port)}/"

    def share_at(self, address: str) -> None:
        """Listen there too, and name it in the invitation."""
        if (host := host_header(address, self._port)) not in self._hosts:
            [listener] = listen(self._port, [address])
            self._hosts.add(host)
            self._opening = asyncio.create_task(self._accept_on(listener))
        self.guests_url = self._url_at(address)

    async def _accept_on(self, listener: socket.socket) -> None:
        server = self._server
        assert server is not None
        server.servers.append(
            await asyncio.get_running_loop().create_server(
                lambda: limits.CountedProtocol(server.config, server.server_state, {}),
                sock=listener,
            )
        )

    def run(self, load_bots: Callable[[], Bots]) -> None:
        sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            # Windows' usual loop closes a listener when one connection to it is aborted.
            with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
                runner.run(self._serve(load_bots))
        finally:
            self.people.flush()
            self._library.close()
        if self.room.done():
            self.room.result()  # raises whatever stopped it from opening

    def stop(self) -> None:
        if self._server:
            self._server.should_exit = True

    async def _serve(self, load_bots: Callable[[], Bots]) -> None:
        config = uvicorn.Config(
            create_app(self.people, asyncio.wrap_future(self.room), self._hosts),
            http=limits.CountedProtocol,
            ws="websockets-sansio",
            ws_max_size=limits.LARGEST_MESSAGE,
            ws_ping_interval=_PING_SECONDS,
            ws_ping_timeout=2 * _PING_SECONDS,
            ws_per_message_deflate=False,
            lifespan="off",
            proxy_headers=False,
            timeout_graceful_shutdown=1,
            log_level="error",
        )
        self._server = uvicorn.Server(config)
        # A daemon, so that Ctrl-C does not wait for the compiler.
        threading.Thread(target=self._open_room, args=[load_bots], daemon=True).start()
        await self._server.serve(self._listeners)

    def _open_room(self, load_bots: Callable[[], Bots]) -> None:
        try:
            bots = load_bots()
            self._library.open()
            room = Room(self._library, self.people, bots, self)
            room.history.listing()  # it replays only the matches that its index lacks
            self.room.set_result(room)
        except Exception as error:
            self.room.set_exception(error)
            self.stop()
        else:
            bots.prepare_search()
