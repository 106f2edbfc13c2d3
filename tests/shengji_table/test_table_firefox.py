"""The main flow in a stock Firefox. Playwright drives only its own build, so this speaks WebDriver BiDi."""

import itertools
import json
import os
import re
import shutil
import subprocess

import pytest
from rig import (
    dealt_first,
    eventually,
    usual_bots,
)
from websockets.sync.client import connect

from shengji_env import Rules
from shengji_table.play.moments import deal_for

# A closed port on this machine stands in for the network, so that Firefox's own services stay quiet.
PREFERENCES = {
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.http_port": 9,
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.ssl_port": 9,
    "network.proxy.failover_direct": False,
    "network.proxy.allow_bypass": False,
    "network.dns.disabled": True,
    "ui.prefersReducedMotion": 1,
}


class Firefox:
    def __init__(self, socket):
        self.socket, self.numbers, self.errors = socket, itertools.count(), []
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self.context = self.call("browsingContext.create", type="tab")["context"]

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.numbers), "method": method, "params": params}))
        while (message := json.loads(self.socket.recv()))["type"] == "event":
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def evaluate(self, expression):
        target = {"context": self.context}
        answer = self.call(
            "script.evaluate", expression=expression, target=target, awaitPromise=False
        )
        return answer["result"].get("value")

    def wait_for(self, selector):
        eventually(lambda: self.evaluate(f"!!document.querySelector({selector!r})"))

    def click(self, selector):
        self.wait_for(selector)
        corner = f"JSON.stringify(document.querySelector({selector!r}).getBoundingClientRect())"
        box = json.loads(self.evaluate(corner))
        steps = [{"type": "pointerMove", "x": int(box["x"]) + 10, "y": int(box["y"]) + 12}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        self.call("input.performActions", context=self.context, actions=[mouse])


@pytest.fixture
def firefox(tmp_path):
    if not (program := shutil.which("firefox-esr")):
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(
            "needs firefox-esr on PATH"
        )
    lines = [
        f"user_pref({json.dumps(name)}, {json.dumps(value)});"
        for name, value in PREFERENCES.items()
    ]
    (tmp_path / "user.js").write_text("\n".join(lines))
    command = [program, "--headless", "--profile", tmp_path, "--remote-debugging-port", "0"]
    home = os.environ | {"HOME": str(tmp_path)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=home) as process:
        try:
            address = next(
                found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line))
            )
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


@pytest.mark.slow
def test_a_whole_deal_and_its_review(table, firefox, hasty_reviews):
    table.start(dealt_first({0: "S2222"}, rules=Rules(packet=35)))
    link = f"{table.url}#key={table.key}"
    firefox.call("browsingContext.navigate", context=firefox.context, url=link, wait="complete")
    for pace in ("Normal", "Fast"):
        firefox.wait_for("#pace")
        assert firefox.evaluate("pace.textContent") == f"Pace: {pace}"
        firefox.click("#pace")
    while True:
        eventually(lambda: table.room.sitting.waits)
        if (game := (sitting := table.room.sitting).game).result:
            break
        seen = deal_for(sitting, 0)
        firefox.wait_for(f'[data-moment="{seen["moment"]}"]')
        words = usual_bots().advisor.move(game).split()
        if game.phase == "call":
            firefox.click("#call-HA")
            firefox.click("#call-CA")
        elif game.phase in ("bury", "play") and not seen["options"]["forced"]:
            for card in words:
                firefox.click(f'#hand [data-card="{card}"][aria-pressed="false"]')
        firefox.click(".bid" if game.phase == "bid" and not game.trump else "#primary:enabled")
        eventually(lambda: table.room.sitting is not sitting)
    assert {"bid", "bury", "call", "play"} <= {move.phase for move in game.moves if move.seat == 0}
    firefox.click("#dialog-review")
    firefox.wait_for("#ending")
    assert firefox.errors == []
