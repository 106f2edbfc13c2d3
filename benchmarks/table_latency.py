"""How long a move takes to reach every page, with six people at a table on loopback.

  python benchmarks/table_latency.py            # nothing else is going on
  python benchmarks/table_latency.py --busy     # while one guest floods the table, and has a review running

The time runs from sending a move until the last of the six sockets has the new state. It includes
saving the match, and leaves out the browser's drawing.
"""

import argparse
import asyncio
import contextlib
import itertools
import json
import re
import subprocess
import sys
import tempfile
from time import perf_counter

import numpy as np
from websockets.asyncio.client import ClientConnection, connect

from shengji_env import SEATS
from shengji_env.arrays import JsonObject


class Page:
    def __init__(self, socket: ClientConnection) -> None:
        self.socket, self.numbers = socket, itertools.count(1)
        self.state: JsonObject = {}

    @classmethod
    async def open(cls, address: str, **secrets: str) -> "Page":
        page = cls(await connect(f"ws://{address}/api/socket", proxy=None, max_queue=None))
        await page.socket.send(json.dumps(secrets))
        while not page.state:
            await page.listen()
        return page

    async def listen(self) -> JsonObject:
        message: JsonObject = json.loads(await self.socket.recv())
        self.state = message.get("state", self.state)
        return message

    async def send(self, do: str, **fields: object) -> int:
        number = next(self.numbers)
        await self.socket.send(json.dumps({"id": number, "do": do} | fields))
        return number

    async def ask(self, do: str, **fields: object) -> JsonObject:
        number = await self.send(do, **fields)
        while (message := await self.listen()).get("reply") != number:
            pass
        return dict(message["result"] or {})

    async def next_moment(self) -> None:
        moment = self.state["table"]["moment"]
        while self.state["table"]["moment"] == moment:
            await self.listen()


async def pester(address: str, keys: list[str], match: str, deals: int) -> None:
    async def flood(page: Page) -> None:
        while True:
            for _ in range(100):
                await page.send("attend", attentive=False)
            await page.ask("attend", attentive=False)

    async def review(page: Page) -> None:
        for deal in itertools.cycle(range(1, deals + 1)):
            with contextlib.suppress(KeyError):  # that deal is not over yet
                await page.ask("review", match=match, deal=deal)
                while not (await page.ask("analyse", match=match, deal=deal))["ending"]:
                    pass

    flooder, reviewer = [await Page.open(address, key=key) for key in keys[:2]]
    await asyncio.gather(flood(flooder), review(reviewer))


async def play_deal(pages: list[Page]) -> list[float]:
    seconds = []
    while not (table := pages[0].state["table"])["outcome"]:
        started = None
        if (turn := table["scene"]["turn"]) is not None:
            moment = pages[turn].state["table"]["moment"]
            move = (await pages[turn].ask("hint", moment=moment))["best"][0]["move"]
            await asyncio.sleep(0.1)  # people are slower than the limit on messages
            started = perf_counter()
            await pages[turn].send("move", moment=moment, move=move)
        for page in pages if table["timed"] else ():  # or the clock would wait for them
            await page.send("shown", moment=page.state["table"]["moment"])
        await asyncio.gather(*(page.next_moment() for page in pages))
        if started:
            seconds.append(perf_counter() - started)
    return seconds


async def measure(address: str, key: str, deals: int, busy: bool) -> list[float]:
    pages, keys = [host := await Page.open(address, key=key)], []
    invitation = host.state["host"]["invitation"]["link"].partition("=")[2]
    for seat in [*range(1, SEATS), None]:
        guest = await Page.open(address, invitation=invitation)
        keys.append((await guest.ask("name", name=f"guest {seat}"))["key"])
        if seat:
            await guest.ask("sit", person=guest.state["you"]["id"], seat=seat)
            pages.append(guest)
    await host.ask("start", opponents="pretrained", rules={"packet": 35})
    # The guest without a seat floods, since a flood delays its sender's own moves on purpose.
    match, seconds = host.state["table"]["match"], []
    nuisance = asyncio.create_task(pester(address, keys[::-1], match, deals)) if busy else None
    for deal in range(1, deals + 1):
        for page in pages[1:]:
            await page.ask("attend", attentive=True)
        await host.ask("attend", attentive=True, pace="instant")
        seconds += await play_deal(pages)
        for page in pages:
            await page.ask("attend", attentive=False)
        for page in pages:
            await page.ask("next_deal", after=deal)
    if nuisance:
        assert not nuisance.done(), nuisance.exception()
        nuisance.cancel()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--busy", action="store_true")
    parser.add_argument("--deals", type=int, default=3, help="default: 3")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        options = "--no-browser --port 0 --share --host 127.0.0.1 --data-dir"
        command = [sys.executable, "-m", "shengji_table", *options.split(), folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                link = re.search(r"//(.+)/#key=(\S+)", server.stdout.readline())
                assert link
                seconds = asyncio.run(measure(link[1], link[2], given.deals, given.busy))
            finally:
                server.terminate()
    median, nearly_all, longest = 1000 * np.percentile(seconds, [50, 99, 100])
    print(
        f"{len(seconds)} moves: median {median:.0f} ms, 99% {nearly_all:.0f} ms, longest {longest:.0f} ms"
    )


if __name__ == "__main__":
    main()
