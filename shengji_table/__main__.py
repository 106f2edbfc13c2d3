"""Play 快乐升级 in the browser, against computer players, alone or with friends.

The table listens on 127.0.0.1 only, unless you --share it. It saves the match after every move.
"""

import argparse
import os
import sys
import threading
import webbrowser
from pathlib import Path

import platformdirs
import segno

from shengji_env import cli

from .web import network

DEFAULT_PORT = 8216


def parse_options() -> argparse.Namespace:
    parser = cli.Parser("shengji_table", __doc__)
    parser.add_argument(
        "--port",
        type=cli.at_least(0),
        default=DEFAULT_PORT,
        help=f"default: {DEFAULT_PORT}; 0 takes any free one",
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the link")
    parser.add_argument(
        "--model", metavar="FILE", help="a model to play against, and to take hints from"
    )
    parser.add_argument(
        "--player",
        action="append",
        default=[],
        metavar="NAME",
        help='another player to seat, named as in the arena, such as "exec:node bot.js"; repeatable',
    )
    parser.add_argument(
        "--data-dir",
        type=Path,
        default=platformdirs.user_data_path("shengji-env") / "table",
        metavar="DIR",
        help="where matches are saved (default: %(default)s)",
    )
    parser.add_argument(
        "--share", action="store_true", help="let people on your network join by invitation"
    )
    parser.add_argument(
        "--host",
        metavar="ADDRESS",
        help="with --share: this computer's address on that network (default: its private one)",
    )
    options = parser.parse_args()
    if options.host and not options.share:
        parser.error("--host needs --share")
    return options


def main() -> None:
    options = parse_options()
    shared_at = network.guests_addresses(options.host) if options.share else []
    listeners = network.listen(options.port, [network.LOOPBACK, *shared_at[:1]])

    # Imported late, so that a mistake is answered at once, and PyTorch sees the setting.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    from .play.bots import Bots, bot_name, read_model, read_players
    from .play.setup import OWN_MODEL
    from .web.server import TableServer

    model = read_model(options.model) if options.model else None
    players = read_players(options.player)
    server = TableServer(listeners, options.data_dir, shared_at)
    print(f"The table is at {server.url}#key={server.people.host.key} (Ctrl-C to stop)")
    if shared_at:
        print("That link is yours alone. Guests use this one, which the page also shows:")
        print(invitation := server.people.invitation_link(server.guests_url))
        if sys.stdout.isatty():
            segno.make_qr(invitation).terminal(border=2)
        if others := shared_at[1:]:
            print(f"If they cannot reach it, choose another address there: {', '.join(others)}")
    if model:
        print(f"The page calls {options.model} your {bot_name(OWN_MODEL, model.sha256)}.")
    sys.stdout.flush()
    if not options.no_browser:
        # In a thread, since a text-mode browser does not return until it is closed.
        link = f"{server.url}#ticket={server.people.new_ticket()}"
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

    server.run(lambda: Bots(model, players))


if __name__ == "__main__":
    cli.run(main)
