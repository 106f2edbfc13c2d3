"""Seconds from starting a process to its first result: with nothing compiled, and then again."""

import asyncio
import contextlib
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

from releases import compare
from table_latency import Page

import agents
from shengji_env import Match

_FIRST_STEPS = {
    "PettingZoo's first step": "import shengji_env; e = shengji_env.env(); e.reset(seed=0); "
    "e.step(e.last()[0]['action_mask'].argmax())",
    "`BatchEnv`'s first step": "import shengji_env; b = shengji_env.BatchEnv(1024); "
    "b.step(b.reset().action_mask.argmax(1))",
    "the model's first pick": "import agents, shengji_env; g = shengji_env.Game(7); "
    "g.step(agents.load('pretrained').act(g.observe(g.seat)))",
}
_TRAINING = "-m train.selfplay --updates 1 --warm-start 1 --evaluations 0 --final-deals 0"
_SEARCH = "import agents; agents.load('pretrained+search')"
_MATCHES = (30, 300)


@contextlib.contextmanager
def started(python: str, arguments: list[str], cache: Path) -> Iterator[subprocess.Popen[str]]:
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(  # type: ignore[call-overload]
        [python, *arguments], cwd=cache.parent, env=environment, text=True, **pipes
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


def seconds_to_end(python: str, arguments: list[str], cache: Path) -> float:
    began = perf_counter()
    with started(python, arguments, cache) as process:
        process.communicate()
        assert process.returncode == 0, arguments
    return perf_counter() - began


async def at_the_table(python: str, cache: Path, folder: Path) -> tuple[float, float]:
    """Return the seconds until a deal has begun, and those that My matches then takes."""
    arguments = ["-m", "shengji_table", "--port=0", "--no-browser", f"--data-dir={folder}"]
    began = perf_counter()
    with started(python, arguments, cache) as process:
        assert process.stdout
        link = re.search(r"http://(\S+?)/#key=(\S+)", process.stdout.readline())
        assert link
        page = await Page.open(link[1], key=link[2])
        await page.ask("start", opponents="pretrained")
        while not page.state["table"]:
            await page.listen()
        dealt = perf_counter()
        assert (await page.ask("matches"))["matches"]
        return dealt - began, perf_counter() - dealt


def save_matches(folder: Path, count: int) -> None:
    match, player = Match(3), agents.load("heuristic")
    while not match.winners:
        game = match.next_deal() if match.game.result else match.game
        game.step(player.act(game.observe(game.seat)))
    record = json.loads(match.to_record({"table": {"version": 2}}).to_json())
    record["rules"] = {}  # so that a release with fewer rules reads it too
    (folder / "earlier").mkdir(parents=True)
    for number in range(count):
        (folder / f"earlier/match-{number}.json").write_text(json.dumps(record))


def measure(python: str) -> dict[str, float]:
    commands = {name: ["-c", code] for name, code in _FIRST_STEPS.items()}
    commands["the trainer's first update"] = _TRAINING.split()
    found = {}
    with tempfile.TemporaryDirectory() as scratch:
        for number, (name, arguments) in enumerate(commands.items()):
            for state in ("cold", "warm"):
                cache = Path(scratch, f"cache-{number}")
                found[f"{name}, {state}"] = seconds_to_end(python, arguments, cache)
        cache = Path(scratch, "cache")
        for state in ("cold", "warm"):
            seconds = asyncio.run(at_the_table(python, cache, Path(scratch, state)))[0]
            found[f"the table's first deal, {state}"] = seconds
            seconds_to_end(python, ["-c", _SEARCH], cache)  # which the table had yet to compile
        for count in _MATCHES:
            save_matches(folder := Path(scratch, str(count)), count)
            first, listed = asyncio.run(at_the_table(python, cache, folder))
            found[f"the same, beside {count} matches that it has never seen"] = first
            found[f"My matches, the first time, with those {count}"] = listed
    return found


if __name__ == "__main__":
    compare(__doc__, measure)
