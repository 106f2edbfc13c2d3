"""How long the table takes to answer a move: `python benchmarks/table_latency.py [OPPONENTS]`."""

import http.client
import json
import subprocess
import sys
import tempfile
from time import perf_counter
from typing import Any

import numpy as np

DEALS = 5


def measure(connection: http.client.HTTPConnection, opponents: str) -> list[float]:
    def ask(path: str, body: dict[str, Any] | None = None) -> Any:
        method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
        connection.request(method, f"/api/{path}", text, {"Content-Type": "application/json"})
        return json.load(connection.getresponse())

    state = ask(
        "start", {"revision": ask("state")["revision"], "settings": {"opponents": opponents}}
    )
    seconds = []
    for _ in range(DEALS):
        while not state["scene"]["result"]:
            started = perf_counter()
            state = ask("step", {"revision": state["revision"], "autoplay": True})
            seconds.append(perf_counter() - started)
        if not state["has_next_deal"]:
            break
        state = ask("next-deal", {"revision": state["revision"]})
    return seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = ["-m", "shengji_table", "--no-browser", "--port", "0", "--data-dir", folder]
        with subprocess.Popen(
            [sys.executable, *command], stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                assert server.stdout
                address = server.stdout.readline().split("/")[2]
                seconds = measure(
                    http.client.HTTPConnection(address), [*sys.argv[1:], "pretrained"][0]
                )
            finally:
                server.terminate()
    median, nearly_all, longest = 1000 * np.percentile(seconds, [50, 99, 100])
    print(
        f"{len(seconds)} moves: median {median:.0f} ms, 99% {nearly_all:.0f} ms, longest {longest:.0f} ms"
    )


if __name__ == "__main__":
    main()
