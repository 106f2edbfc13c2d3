"""Contests in which a player fails."""

import json

import numpy as np
import pytest
from bots import First, FirstInBatch, program
from helpers import assert_one_line_error, run_python

from agents.arena import BotFailure, compare, deal_seed
from agents.dataset.recorded import finished_deals
from shengji_env import Game, View, block


def figures(report):
    return [[each[key] for key in ("mean", "roles", "stats")] for each in report["players"]]


def hand_at_start(number, seat):
    game = Game.draw(deal_seed(0, number))
    while game.phase != "play":
        game.step(First().act(game.observe(game.seat)))
    return game.hand(seat)


class FailsOnce(First):
    def __init__(self, hand):
        self.hand = hand

    def act(self, observation):
        view = View.from_observation(observation)
        return -1 if (view.phase, view.hand) == ("play", self.hand) else super().act(observation)


class NeverBuries(FirstInBatch):
    def act_batch(self, observations, masks):
        assert not block(observations, "phase")[:, 1].any()
        return super().act_batch(observations, masks)


@pytest.mark.parametrize("workers", [1, 2])
def test_the_deals_before_a_failure_are_reported(workers):
    with pytest.raises(BotFailure, match="illegal action -1") as failure:
        compare(FailsOnce(hand_at_start(2, 3)), "bots:First", 30, stats=True, workers=workers)
    report = failure.value.report
    assert (report["deals"], report["games"], failure.value.number) == (2, 12, 2)
    assert figures(report) == figures(compare(First, First, 2, stats=True))


def test_a_stand_in_makes_the_whole_move_and_the_records_say_which(tmp_path):
    report = compare(NeverBuries, "random", 4, stand_in=True, save_games=tmp_path)
    credits = [
        (move.phase, mover.name)
        for deal in finished_deals(sorted(tmp_path.iterdir()))
        for move, mover in zip(deal.game.moves, deal.movers, strict=True)
    ]
    ours, theirs = report["players"]
    assert ours["stand_in_moves"] > 0 == theirs["stand_in_moves"] and report["games"] == 24
    assert ("bury", "player 0") not in credits and ("call", "player 0") in credits
    buries = 0
    for path in tmp_path.iterdir():
        own = int(path.stem[-1])
        buries += sum((x.phase, x.seat) == ("bury", own) for x in Game.load(path).moves)
    assert ours["stand_in_moves"] == buries


def test_a_programs_refusals_and_overruns_are_counted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    terms = {"rules": "classic", "team": True, "stand_in": True}
    ours = compare(program("dawdles"), "random", 1, move_seconds=1, **terms)["players"][0]
    assert ours["overruns"] == ours["stand_in_moves"] >= ours["roles"]["dealer"]["games"] > 0
    assert "did not finish a move within 1 s" in ours["first_failure"]
    ours, theirs = compare(program("errs"), "random", 12, **terms)["players"]
    assert ours["refusals"] > 100 * ours["stand_in_moves"] > 0 == ours["overruns"]
    assert theirs["refusals"] == 0


def test_the_command_prints_and_keeps_what_was_played(tmp_path):
    words = ["-m", "agents.arena", program("errs"), "--rules", "classic", "--workers", 1, "--json"]
    done = run_python(*words, "--games-csv", "rows.csv", cwd=tmp_path)
    assert_one_line_error(done, "errs", "no legal move in 5 tries", "--stand-in")
    report = json.loads(done.stdout)
    assert 0 < report["deals"] < 1000 and "no idea" in report["stopped"]
    assert len(np.loadtxt(tmp_path / "rows.csv", str, delimiter=",")) == 1 + report["games"]
