"""Bots as programs: `exec:COMMAND`."""

import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from bots import program
from helpers import ROOT, position, random_play, random_rules, size_for, stacked_deck

import agents
from agents.arena import compare
from agents.names import code_in
from agents.players.programs import terms
from agents.registry import resolve
from shengji_env import (
    CARD_NAMES,
    OBSERVATION_SIZE,
    Game,
    Lineup,
    Rules,
    action_text,
    block,
    slot_actions,
)
from shengji_env.envs.playing import finish_move
from shengji_env.game.notation import PHASE_NAMES, RANK_NAMES

PAGE = (ROOT / "docs/programs.md").read_text(encoding="utf-8")
DOCUMENTED = set(re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (`.*?) \|", PAGE, re.M))))


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def logs():
    return [[*map(json.loads, path.read_text().splitlines())] for path in Path().glob("*.log")]


def still_running():
    listed = subprocess.getoutput("ps -A -o pid= -o stat=").splitlines()
    living = {pid for pid, state in map(str.split, listed) if not state.startswith("Z")}
    return [path.stem for path in Path().glob("*.pid") if path.stem in living]


def observation_from(request):
    """By the manual alone."""
    seen, rules = np.zeros(OBSERVATION_SIZE, np.int8), Rules.from_dict(request["rules"])
    own, trump, strains = request["seat"], request["trump"], ["D", "C", "H", "S", "L", "B"]

    def place(seat):
        return (seat - own) % rules.seats

    block(seen, "seat")[own] = block(seen, "phase")[PHASE_NAMES.index(request["phase"])] = 1
    block(seen, "level")[RANK_NAMES.index(request["level"])] = 1
    block(seen, "trump")[strains.index(trump) if trump else 4] = 1
    block(seen, "turn")[...], block(seen, "rules")[:] = (
        1 + request["after_packet"],
        rules.record["code"],
    )
    slots = [CARD_NAMES[action // 4] for action in slot_actions(seen)[:-1:4]]

    def row(cards):
        return np.array([(cards or []).count(card) for card in slots])

    for name in ("dealer", "first", "round_end", "burier", "leader", "winner"):
        if request[name] is not None:
            block(seen, name)[place(request[name])] = 1
    for name in ("has_buried", "takers", "dealer_side"):
        block(seen, name)[[*map(place, request[name])]] = 1
    for name in ("bottom_size", "hand_size", "owed"):
        block(seen, name)[...] = request[name]
    for name in ("picks", "bottom", "passed_on"):
        block(seen, name)[:] = row(request[name])
    block(seen, "hand")[:] = row(request["hand"]) - row(request["picks"])
    block(seen, "flipped")[:] = row([request["flipped"]])
    if bid := request["bid"]:
        block(seen, "bidder")[place(bid["seat"])] = 1
        block(seen, "bid")[strains.index(bid["cards"][0][0])] = len(bid["cards"])
    for bid in request["bids"]:
        block(seen, "bids")[place(bid["seat"]), strains.index(bid["cards"][0][0])] = len(
            bid["cards"]
        )
    for number, call in enumerate(request["calls"]):
        block(seen, "calls")[number, slots.index(call["card"])] = call["copy"]
        block(seen, "called_gone")[number] = call["gone"]
    for play in request["trick"]:
        block(seen, "trick")[place(play["seat"])] = row(play["cards"])
    suits = [*"DCHS".replace(trump or "-", "").ljust(4), "trump"]
    for seat in range(rules.seats):
        block(seen, "levels")[place(seat)] = RANK_NAMES.index(request["levels"][seat])
        block(seen, "points")[place(seat)] = request["points"][seat] // 5
        for taker, points in enumerate(request["fed"][seat]):
            block(seen, "fed")[place(seat), place(taker)] = points // 5
        for name in ("played", "shown"):
            block(seen, name)[place(seat)] = row(request[name][seat])
        for name in ("void", "no_pair"):
            block(seen, name)[place(seat)] = [suit in request[name + "s"][seat] for suit in suits]
    return seen


def test_the_documented_fields_give_the_exact_observation_and_mask():
    bot, asked = agents.load(program("logs")), {}
    rules = [random_rules(random.Random(seed), size=size_for(seed)) for seed in range(9)]
    games = [Game.draw(seed, rules=each) for seed, each in enumerate([*rules, Rules.classic()])]
    swappers = {1: "H2 H2", 3: "LJ LJ LJ LJ", 4: "BJ BJ BJ BJ"}
    games += [Game(deck=stacked_deck(swappers), rules=Rules(packet=35)) for _ in range(6)]
    for seed, start in enumerate(games):
        for game in random_play(start, seed, every=8):
            if game.phase != "over":
                asked.setdefault(game.seat, []).append(game.observe(game.seat))
                bot.act(asked[game.seat][-1])
    phases, takers = set(), set()
    for log in logs():
        for request, seen in zip(log, asked[log[0]["seat"]], strict=True):
            assert request.keys() == DOCUMENTED - {"text", "history", "state"}
            assert np.flatnonzero(observation_from(request) != seen["observation"]).tolist() == []
            actions, phase = np.flatnonzero(seen["action_mask"]), request["phase"]
            assert request["legal"] == [action_text(each, phase) for each in actions]
            phases.add(phase)
            takers.update(request["takers"])
    assert phases == {"bid", "bury", "swap", "call", "play"} and takers


def test_a_program_gets_what_it_asks_for():
    game = next(each for each in random_play(Game.draw(1), 1) if len(each.tricks) == 2)
    lineup = Lineup([resolve(program("logs", "text", "history", "state")).build])
    lineup.seat(np.zeros((1, 6), int))
    lineup.act_in(game)
    ((request,),) = logs()
    assert request["text"] == str(game.view(game.seat))
    assert request["hands"] == [game.hand(seat) for seat in range(6)]
    assert request["true_bottom"] == game.view(game.view(0).burier).bottom
    for seat, cards in enumerate(request["played"]):
        plays = [e for e in request["history"] if e["seat"] == seat and e["kind"] == "play"]
        assert sorted(e["card"] for e in plays for _ in range(e["copies"])) == sorted(cards)


def test_a_whole_move_may_be_the_answer_and_a_refusal_gives_its_reason():
    game, bot = position(["H99TT3"]), agents.load(program("moves"))
    finish_move(game, lambda now: bot.act(now.observe(now.seat)))
    assert (game.moves[-1].text, bot.refused_answers) == ("H9 H9 HT HT", 1)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_process_has_one_seat_of_one_playing_and_ends_with_the_run(workers):
    compare("random", program("logs"), 1, rules=Rules.classic(), workers=workers)
    assert [len({request["seat"] for request in log}) for log in logs()] == [1] * 12
    assert still_running() == []


def test_more_deals_take_no_more_processes():
    compare(program("plays"), "random", 13, rules=Rules.classic())
    assert len([*Path().glob("*.pid")]) == 4


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_the_javascript_example_gives_one_figure_on_any_number_of_workers(monkeypatch):
    monkeypatch.chdir(ROOT)
    alone, shared = (
        compare("exec:node examples/my_bot.js", "random", 3, workers=count) for count in (1, 2)
    )
    assert alone["players"][0]["roles"] == shared["players"][0]["roles"]


@pytest.mark.parametrize(
    ("habit", "problem"),
    [
        ("newer", "protocol: Input should be 1"),
        ("dies", "exited with status 3"),
        ("hangs", "did not finish a move within 1 s"),
        ("floods", "printed a line of over 65,536 bytes"),
        ("babbles", "thinking.*in place of"),
    ],
)
def test_a_program_that_fails_gets_one_line_with_its_stderr(habit, problem):
    with pytest.raises(ValueError) as error, terms(1):
        agents.load(program(habit)).act(position(["H34"]).observe(0))
    assert re.fullmatch(f"exec:.* {habit} .*{problem}.*stderr ends: I am {habit}", str(error.value))


def test_no_shell_reads_a_command_and_reading_a_name_starts_nothing():
    with pytest.raises(ValueError, match="could not start"):
        agents.load("exec:nothing-of-this-name; touch made")
    assert code_in(program("logs") + "+only@bid+else@a:b") == [program("logs"), "a:b"]
    resolve(program("logs"))
    assert list(Path().iterdir()) == []


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize(("workers", "sent"), [(2, "SIGINT"), (1, "SIGKILL")])
def test_no_program_outlives_a_run_that_is_stopped(workers, sent):
    command = [sys.executable, "-m", "agents.arena", program("hangs"), f"--workers={workers}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as run:
        while not Path("stuck").exists():
            assert run.poll() is None
            time.sleep(0.1)
        assert still_running()
        run.send_signal(getattr(signal, sent))
        run.communicate(timeout=60)
    deadline = time.monotonic() + 20
    while still_running():
        assert time.monotonic() < deadline
        time.sleep(0.1)
