"""The arena, data sets, beliefs and search at other tables."""

import json

import numpy as np
import pytest
from helpers import assert_one_line_error, random_play, run_python

import agents
from agents.arena import compare
from agents.beliefs import load_beliefs
from agents.neural.decisions import DecisionDataset
from shengji_env import Game, Rules

CLASSIC = Rules.classic()


def arena(*words):
    return run_python("-m", "agents.arena", *words, "--workers", 1)


def test_a_sides_figures_are_those_of_its_saved_deals(tmp_path):
    words = "heuristic --against baseline --team --rules classic --deals 12 --stats --json"
    report = json.loads(arena(*words.split(), "--save-games", tmp_path).stdout)
    games = [Game.load(path) for path in sorted(tmp_path.glob("deal-*.json"))]
    assert len(games) == report["games"] == 24
    assert games[0].deal_record().start == games[1].deal_record().start
    # It has seat 0 in each deal's first playing, and seat 1 in the second.
    levels = np.array([game.result.level_gains[:2] for game in games])
    gains = (levels[:, 0] - levels[:, 1]) * np.tile([1, -1], 12)
    rewards = np.array([game.result.rewards[index % 2] for index, game in enumerate(games)])
    ours = report["players"][0]
    assert ours["levels_per_deal"]["mean"] == pytest.approx(np.mean(gains))
    assert ours["win_rate"]["mean"] == pytest.approx(np.mean(rewards > 0))
    assert report["mean"] == pytest.approx(rewards.mean())


@pytest.mark.parametrize("rules", [CLASSIC, Rules(teams="fixed", decks=3)])
def test_a_side_draws_exactly_with_itself(rules):
    report = compare("heuristic", "heuristic", 20, rules=rules, team=True)
    assert report["mean"] == 0 and report["players"][0]["win_rate"]["mean"] == 0.5


def test_two_partners_take_each_seat_and_are_kept_apart_from_their_like():
    words = "--lineup heuristic baseline --against baseline --team --rules classic --deals 5 --json"
    report = json.loads(arena(*words.split()).stdout)
    assert report["lineup"] == ["heuristic", *["baseline"] * 3] and report["games"] == 20
    ours, theirs, partner = report["players"]
    assert ours["mean"] == partner["mean"] == -theirs["mean"] != 0
    terms = {"deals": 5, "rules": "classic", "team": True}
    assert compare(["heuristic", "baseline"], "baseline", **terms)["mean"] == report["mean"]
    assert agents.arena.play(report["lineup"], **terms)["mean"] == report["mean"]


def test_a_round_robins_payoffs_are_those_of_its_pairs():
    players = ["random", agents.load("baseline"), "heuristic"]
    terms = {"matches": 2, "rules": "classic last_level=3", "team": True}
    report = agents.arena.round_robin(players, **terms)
    assert report["names"] == ["random", "player 1", "heuristic"]
    assert report["payoffs"][2][0] == pytest.approx(compare("heuristic", "random", **terms)["mean"])
    assert report["payoffs"] == pytest.approx(-np.transpose(report["payoffs"]))


def test_five_seats_share_out_their_rewards_exactly():
    report = compare("heuristic", "heuristic", 20, rules=Rules(seats=5), stats=True)
    assert (report["games"], report["mean"]) == (100, 0)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("heuristic --against baseline --team", "need fixed teams"),
        ("--lineup heuristic baseline baseline --rules classic", "4 seats"),
        ("--lineup random random random --team --rules classic", "has 2 seats"),
        ("random --move-seconds nan", "above 0"),
        ("heuristic --rules seats=7", "4, 5, 6, not '7'"),
    ],
)
def test_a_contest_that_cannot_be_played_gets_one_line(words, message):
    assert_one_line_error(arena(*words.split()), message)


def test_a_data_set_holds_classic_deals(tmp_path):
    words = "heuristic --deals 3 --rules classic --out"
    done = run_python("-m", "agents.dataset", *words.split(), tmp_path)
    assert done.returncode == 0, done.stderr
    rows, bot = DecisionDataset(tmp_path), agents.load("heuristic")
    for row in map(rows.__getitem__, range(0, len(rows), 9)):
        assert row["action"] == bot.act(row) and row["seat"] < 4


@pytest.mark.filterwarnings("ignore:.*trained with")
@pytest.mark.parametrize("rules", [CLASSIC, Rules(seats=5, decks=3)])
def test_beliefs_place_every_hidden_card_at_the_table(rules):
    for game in random_play(Game(1, rules=rules), 1, every=20):
        if game.phase == "play":
            read = load_beliefs().read(game.observe(game.seat))
            sizes = [len(game.hand((game.seat + n) % rules.seats)) for n in range(1, rules.seats)]
            missing = [0] * (6 - rules.seats)
            assert read.cards.sum(1)[1:] == pytest.approx(
                [*sizes, *missing, rules.bottom_size], abs=0.3
            )
            assert read.dealer_side[rules.seats :].tolist() == missing


@pytest.mark.parametrize("kind", [tuple, np.array])
def test_partners_may_come_as_a_tuple_or_an_array(kind):
    terms = {"rules": "classic", "team": True, "move_seconds": np.int64(5)}
    report = compare(kind(["heuristic", "random"]), "baseline", 1, **terms)
    assert report["lineup"] == ["heuristic", "baseline", "random", "baseline"]
