"""The main flow in stock Firefox and WebKit, by WebDriver: Playwright drives only its own builds."""

import contextlib
import itertools
import json
import os
import re
import shutil
import socket
import subprocess
import urllib.request

import pytest
from rig import (
    DIRECT,
    PATIENCE,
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


class Browser:
    # Two quick clicks on one spot would be a double click, which the page takes as one.
    spots = itertools.cycle([6, 20])

    def wait_for(self, selector):
        eventually(lambda: self.evaluate(f"!!document.querySelector({selector!r})"))

    def click(self, selector):
        self.wait_for(selector)
        corner = f"JSON.stringify(document.querySelector({selector!r}).getBoundingClientRect())"
        box = json.loads(self.evaluate(corner))
        x, y = int(box["x"]) + next(self.spots), int(box["y"]) + 12
        steps = [{"type": "pointerMove", "x": x, "y": y}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        self.perform([mouse])


class Firefox(Browser):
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

    def open(self, url):
        self.call("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def perform(self, actions):
        self.call("input.performActions", context=self.context, actions=actions)


class WebKit(Browser):
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}/session"
        self.url += "/" + self.call("", capabilities={})["sessionId"]
        self.call("/window/rect", width=1280, height=860)

    def call(self, path, method="POST", **fields):
        request = urllib.request.Request(
            self.url + path, json.dumps(fields).encode(), method=method
        )
        with DIRECT.open(request, timeout=PATIENCE) as response:
            return json.load(response)["value"]

    def evaluate(self, expression):
        return self.call("/execute/sync", script=f"return {expression}", args=[])

    def open(self, url):
        self.call("/url", url=url)
        self.evaluate(
            "window.faults = [], addEventListener('error', (each) => faults.push(each.message))"
        )

    def perform(self, actions):
        self.call("/actions", actions=actions)

    @property
    def errors(self):
        return self.evaluate("faults")


def installed(name):
    if not (program := shutil.which(name)):
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(f"needs {name} on PATH")
    return program


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.fixture
def webkit(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    screen = [
        installed("Xvfb"),
        "-displayfd",
        "1",
        "-nolisten",
        "tcp",
        "-screen",
        "0",
        "1280x900x24",
    ]
    with running(screen, stdout=subprocess.PIPE) as display:
        own = {"DISPLAY": f":{display.stdout.readline().strip()}", "HOME": str(tmp_path)}
        own |= {"WEBKIT_DISABLE_COMPOSITING_MODE": "1", "no_proxy": "127.0.0.1"}
        with running([installed("WebKitWebDriver"), f"--port={port}"], env=os.environ | own):
            eventually(listens)
            yield (browser := WebKit(port))
            browser.call("", "DELETE")


@pytest.fixture
def firefox(tmp_path):
    program = installed("firefox-esr")
    lines = [
        f"user_pref({json.dumps(name)}, {json.dumps(value)});"
        for name, value in PREFERENCES.items()
    ]
    (tmp_path / "user.js").write_text("\n".join(lines))
    command = [program, "--headless", "--profile", tmp_path, "--remote-debugging-port", "0"]
    home = os.environ | {"HOME": str(tmp_path)}
    with running(command, stderr=subprocess.PIPE, env=home) as process:
        address = next(
            found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line))
        )
        with connect(f"{address}/session", proxy=None, max_size=None) as session:
            yield Firefox(session)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["firefox", "webkit"])
def test_a_whole_deal_and_its_review(table, name, request, hasty_reviews):
    table.start(dealt_first({0: "S2222"}, rules=Rules(packet=35)))
    browser = request.getfixturevalue(name)
    browser.open(f"{table.url}#key={table.key}")
    for pace in ("Normal", "Fast"):
        browser.wait_for("#pace")
        assert browser.evaluate("pace.textContent") == f"Pace: {pace}"
        browser.click("#pace")
    while True:
        eventually(lambda: table.room.sitting.waits)
        if (game := (sitting := table.room.sitting).game).result:
            break
        seen = deal_for(sitting, 0)
        browser.wait_for(f'[data-moment="{seen["moment"]}"]')
        words = usual_bots().advisor.move(game).split()
        if game.phase == "call":
            browser.click("#call-HA")
            browser.click("#call-CA")
        elif game.phase in ("bury", "play") and not seen["options"]["forced"]:
            for card in words:
                browser.click(f'#hand [data-card="{card}"][aria-pressed="false"]')
        browser.click(".bid" if game.phase == "bid" and not game.trump else "#primary:enabled")
        eventually(lambda: table.room.sitting is not sitting)
    assert {"bid", "bury", "call", "play"} <= {move.phase for move in game.moves if move.seat == 0}
    browser.click("#dialog-review")
    browser.wait_for("#ending")
    assert browser.errors == []
