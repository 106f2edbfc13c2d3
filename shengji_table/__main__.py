"""Play 快乐升级 in the browser, against five computer players.

The table listens on 127.0.0.1 only, and saves the match after every move.
"""

import errno
import os
import socket
import threading
import warnings
import webbrowser
from pathlib import Path

import platformdirs

from shengji_env import cli

HOST, DEFAULT_PORT = "127.0.0.1", 8216


def listen(port: int) -> socket.socket:
    if port > 65535:
        raise ValueError(f"--port must be from 0 to 65535, not {port}")
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        raise ValueError(
            f"port {port} is in use: close the other table, or choose another --port"
        ) from None
    # asyncio leaves Nagle's algorithm on for a socket that it did not make: 40 ms a reply.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def main() -> None:
    parser = cli.Parser("shengji_table", __doc__)
    parser.add_argument(
        "--port",
        type=cli.at_least(0),
        default=DEFAULT_PORT,
        help=f"default: {DEFAULT_PORT}; 0 takes any free one",
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument(
        "--model", metavar="FILE", help="a model to play against, and to take hints from"
    )
    parser.add_argument(
        "--data-dir",
        type=Path,
        default=platformdirs.user_data_path("shengji-env") / "table",
        metavar="DIR",
        help="where matches are saved (default: %(default)s)",
    )
    options = parser.parse_args()
    listener = listen(options.port)

    # Imported late, so that a mistake is answered at once, and PyTorch sees the setting.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    import uvicorn

    from agents.neural.player import RulesWarning

    from .play.bots import Bots
    from .saved.storage import Storage
    from .web.app import create_app
    from .web.room import Room

    warnings.simplefilter("ignore", RulesWarning)  # the page says it
    players = Bots(options.model)
    players.warm_up()
    port = listener.getsockname()[1]
    app = create_app(Room(Storage(options.data_dir), players), port)
    print(f"The table is at http://{HOST}:{port}/ (Ctrl-C to stop)", flush=True)
    if not options.no_browser:
        # In a thread, since a text-mode browser does not return until it is closed.
        threading.Thread(
            target=webbrowser.open, args=[f"http://{HOST}:{port}/"], daemon=True
        ).start()
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


if __name__ == "__main__":
    cli.run(main)
