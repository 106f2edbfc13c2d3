import csv
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, assert_one_line_error, run_python

import agents
from agents.arena import BotFailure, Contest, compare, deal_seed, run
from agents.arena.contest import LARGEST_SEED, MOST_DEALS
from agents.dataset import write_dataset
from agents.models.playable import PRETRAINED
from shengji_env import BatchEnv, Game, Match, RandomAgent, Record, Rules, __version__, block

TESTS = {"PYTHONPATH": str(Path(__file__).parents[1])}


def arena(*arguments, cwd):
    return run_python("-m", "agents.arena", *arguments, cwd=cwd, env=TESTS)


def play(game, bots):
    while game.phase != "over":
        game.step(bots[game.seat].act(game.observe(game.seat)))
    return game


def figures(report):
    return [
        {key: value for key, value in each.items() if key != "ms_per_move"}
        for each in report["players"]
    ]


@pytest.mark.parametrize("name", ["baseline", "heuristic", "pretrained"])
def test_a_deterministic_player_against_itself_scores_exactly_0(name):
    report = compare(name, name, 20)
    assert (report["mean"], report["games"]) == (0, 120)


def test_the_figures_equal_those_of_a_plain_loop():
    one, five, rules = agents.load("heuristic"), agents.load("baseline"), Rules(swaps=False)
    rewards, as_dealer = np.zeros((8, 6)), []
    for number, seat in np.ndindex(8, 6):
        game = play(
            Game.draw(deal_seed(5, number), rules=rules),
            [one if s == seat else five for s in range(6)],
        )
        rewards[number, seat] = game.result.rewards[seat]
        as_dealer += [rewards[number, seat]] * (game.dealer == seat)
    report = compare("heuristic", "baseline", 8, seed=5, rules=rules)
    assert report["mean"] == pytest.approx(rewards.mean(), abs=1e-6)
    player = report["players"][0]
    assert player["win_rate"]["mean"] == pytest.approx((rewards > 0).mean())
    assert player["roles"]["dealer"]["mean"] == pytest.approx(np.mean(as_dealer), abs=1e-6)
    assert sum(role["games"] for role in player["roles"].values()) == 48


def test_match_figures_equal_those_of_a_plain_loop(tmp_path):
    bots, rules, wins = (
        [agents.load("heuristic"), agents.load("baseline")],
        Rules(last_level="3"),
        [],
    )
    for number, rotation in np.ndindex(2, 6):
        match = Match(deal_seed(0, number), rules)
        while not play(
            match.game, [bots[(seat - rotation) % 2] for seat in range(6)]
        ).result.match_winners:
            match.next_deal()
        wins += [seat in match.winners for seat in range(rotation % 2, 6, 2)]
    report = run(Contest(("heuristic", "baseline"), (0, 1) * 3, 0, rules, True, tmp_path), 2)
    assert report["players"][0]["match_win_rate"]["mean"] == pytest.approx(np.mean(wins))
    assert Match.load(tmp_path / "match-000001-5.json").to_record() == match.to_record()


@pytest.mark.parametrize(
    ("candidate", "against", "deals"),
    [
        ("random", "baseline", 260),
        ("search@36", "bots:GlobalRandom", 2),
        ("search@12", "baseline", 7),
        ("random", "bots:Remembers", 2),
    ],
)
def test_one_seed_gives_the_same_figures_on_any_number_of_cores(candidate, against, deals):
    assert figures(compare(candidate, against, deals, workers=1)) == figures(
        compare(candidate, against, deals, workers=2)
    )


def test_training_never_draws_an_arena_seed():
    batch = BatchEnv(500)
    batch.reset()
    assert batch.deal_seeds.min() > deal_seed(LARGEST_SEED, MOST_DEALS - 1)


@pytest.mark.parametrize(
    ("bot", "problem"),
    [
        ("Raises", "KeyError"),
        ("RaisesInBatch", "no plan"),
        ("Cheats", "illegal action 216"),
        ("Exits", r"called sys\.exit"),
    ],
)
def test_a_failing_bot_is_named_with_a_record_of_the_case(bot, problem):
    with pytest.raises(BotFailure, match=f"bots:{bot} .*{problem}") as failure:
        compare(f"bots:{bot}", "baseline", 3)
    record = Record.from_json(failure.value.record)
    game = Game.from_record(record)
    assert record.notes["players"][game.seat] == f"bots:{bot}" and game.view(game.seat).trick


def test_the_command_reports_and_saves_games(tmp_path):
    options = (
        "--deals 3 --json --games-csv rows.csv --save-games games --rules swaps=False packet=35"
    )
    report = json.loads(
        arena("pretrained", "--against", "bots:Chatty", *options.split(), cwd=tmp_path).stdout
    )
    assert (report["games"], report["rules"]["packet"], report["environment"]) == (
        18,
        35,
        "shengji/find_friends-v0",
    )
    assert len(report["players"][0]["model_sha256"]) == 64
    with open(tmp_path / "rows.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert np.mean([float(row[f"reward_{row['rotation']}"]) for row in rows]) == pytest.approx(
        report["mean"], abs=1e-5
    )
    assert Game.load(tmp_path / "games/deal-000002-5.json").result.opponent_points == int(
        rows[-1]["opponent_points"]
    )
    assert_one_line_error(
        arena("random", "--games-csv", "rows.csv", cwd=tmp_path), "rows.csv", "exists"
    )


def test_the_command_prints_tables(tmp_path):
    assert (
        arena("--round-robin", "random", "baseline", "--deals", 20, cwd=tmp_path).stdout.count("[")
        == 4  # two cells, and two ratings
    )
    lineup = ["baseline", "random"] * 3
    assert (
        "match win rate"
        in arena(
            "--lineup", *lineup, "--matches", 1, "--rules", "last_level=2", cwd=tmp_path
        ).stdout
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("heuristc", ["unknown player", "baseline, heuristic, search"]),
        ("missing.safetensors", ["no model file missing.safetensors"]),
        ("random --deals 0", ["--deals", "1 or more"]),
        ("nowhere:Bot", ["No module named 'nowhere'"]),
        ("bots:exits_at_once", ["bots:exits_at_once", "SystemExit"]),
        ("bots:Dies --deals 2 --workers 2", ["worker process died while", "bots:Dies"]),
        ("random --rules packet=2", ["5, 1, 35"]),
        ("bots:Cheats --deals 2 --workers 2", ["bots:Cheats", "arena-failure-"]),
    ],
)
def test_a_mistake_gets_one_line(arguments, words, tmp_path):
    assert_one_line_error(arena(*arguments.split(), cwd=tmp_path), *words)


def test_a_data_set_holds_what_a_replay_shows(tmp_path):
    rows = write_dataset(["heuristic", "random"], 66, tmp_path, 0, Rules(), history=True)
    index = json.loads((tmp_path / "dataset.json").read_bytes())
    assert (index["deals"], index["rows"], len(index["shards"])) == (66, rows, 2)
    shard = dict(np.load(tmp_path / index["shards"][1]))
    last = np.flatnonzero(shard["deal"] == 65)
    game = Game.draw(shard["deal_seed"][last[0]])
    for row in last:
        assert all(
            (shard[key][row] == seen).all() for key, seen in game.observe(game.seat, True).items()
        )
        assert (shard["hands"][row] == block(game.state(), "hands")).all()
        assert (shard["seat"][row], shard["player"][row]) == (game.seat, (game.seat - 65) % 2)
        game.step(shard["action"][row])
        while len(game.legal_actions()) == 1:
            game.step(game.legal_actions()[0])
    assert shard["rewards"][last[0]].tolist() == game.result.rewards
    assert np.flatnonzero(shard["dealer_side"][last[0]]).tolist() == game.result.dealer_side
    with pytest.raises(ValueError, match="not empty"):
        write_dataset(["random"], 1, tmp_path, 0, Rules(), history=False)


def test_a_bot_that_samples_with_pytorch_gets_one_figure():
    words = [
        "-m",
        "agents.arena",
        "bots:TorchRandom",
        "--against",
        "random",
        "--deals",
        "2",
        "--json",
        "--workers",
    ]
    one, other = (json.loads(run_python(*words, count, env=TESTS).stdout) for count in (1, 2))
    assert (one["mean"], one["low"]) == (other["mean"], other["low"])


def test_the_games_table_may_be_in_the_new_folder_of_games(tmp_path):
    words = "-m agents.arena random --against random --deals 2 --json --save-games out"
    done = run_python(*words.split(), "--games-csv", "out/games.csv", cwd=tmp_path)
    assert len((tmp_path / "out/games.csv").read_bytes().splitlines()) == 13
    report, commit = json.loads(done.stdout), subprocess.getoutput(f"git -C {ROOT} rev-parse HEAD")
    assert report["package_version"] == __version__ != "0.1.0"
    assert report["commit"].startswith(commit) if (ROOT / ".git").exists() else not report["commit"]


def test_a_spreadsheet_runs_no_name_as_a_formula(tmp_path):
    (tmp_path / "=1+1").write_bytes(PRETRAINED.read_bytes())
    arena("=1+1", "--deals", "1", "--games-csv", "rows.csv", "--save-games", "@x", cwd=tmp_path)
    with open(tmp_path / "rows.csv", newline="") as file:
        row = next(csv.DictReader(file))
    assert (row["player_0"], row["player_1"], row["record"][:3]) == ("'=1+1", "baseline", "'@x")


def test_a_seat_draws_afresh_for_each_pick():
    class Notes(RandomAgent):
        def act_seeded(self, observations, masks, seeds):
            drawn.extend(seeds.tolist())
            return super().act_seeded(observations, masks, seeds)

    drawn = []
    compare(Notes, "baseline", deals=2)
    assert len(drawn) == len(set(drawn)) > 100
