"""Behaviour, partners and the ladder."""

import csv
import json
import shutil
import sys
from collections import Counter

import numpy as np
import pytest
from helpers import DECK, assert_one_line_error, cards, position, run_python, stacked_deck
from PIL import Image

from agents.arena import Contest, run
from agents.arena.behaviour import STATISTICS, Behaviour
from agents.arena.contest import MIXED
from agents.arena.estimate import Estimate
from agents.arena.kernels.behaviour import COUNTS, count_behaviour
from agents.arena.ladder import Ladder
from agents.arena.partners import PartnerTally, compare_partners
from agents.arena.shards import REWARD_UNIT, Games
from agents.models.playable import SHIPPED
from shengji_env import Game, Match, Positions, Rules


def statistics_of(game):
    """By name: each seat's figure for this one game."""
    replayed, picks = game.rewound(0), []
    for action in (action for move in game.moves for action in move.actions):
        picks += [action] * (len(replayed.legal_actions()) > 1)
        replayed.step(action)
    zero, counts = np.zeros(1, np.int64), np.empty((1, 6), COUNTS)
    count_behaviour(
        Positions.of([game.rewound(0)]).states, np.array([picks], np.int16), zero, zero, counts
    )
    figures = []
    for seat in range(6):
        behaviour = Behaviour()
        behaviour.add(Games(zero, *[None] * 6, counts), np.arange(6)[None] == seat)
        figures.append(behaviour.summary())
    return {name: [each[name]["mean"] for each in figures] for name in STATISTICS}


def test_the_statistics_of_the_play_equal_a_count_by_hand():
    hands = ["HAQ DAK", "HK3 D34", "H5 C3 D56", "S34 DT9", "H67 D78", "HT9 D5J"]
    game = position(hands, calls="HK#1 SA#1", bottom="SA CK", burier=5)
    tricks = (
        (
            "HA HQ",
            "HK",
            "H5",
            "S3",
            "H6",
            "HT",
        ),  # a throw fails; seat 1 joins; seat 3 ruffs 25 points
        ("D9", "D7", "D5", "DK", "D3", "D5"),  # seat 0 wins 20 points
        ("DA", "D4", "D6", "DT", "D8", "DJ"),  # and 10
        ("HA", "H3", "C3", "S4", "H7", "H9"),  # seat 3 ruffs the last trick; seat 5 is a friend
    )
    for move in (move for trick in tricks for move in trick):
        game.play(move)
    none = [None] * 5
    expected = {
        "deal_rate": [1, 0, 0, 0, 0, 0],
        "team_size": [3] * 6,
        "dealer_alone": [0, *none],
        "dealer_with_one": [0, *none],
        "dealer_with_two": [1, *none],
        "join_rate": [None, 1, 0, 0, 0, 0],
        "join_trick": [None, 1, *none[1:]],
        "throws": [1, 0, 0, 0, 0, 0],
        "failed_throws": [1, 0, 0, 0, 0, 0],
        "throw_failure_rate": [1, *none],
        "ruffs": [0, 0, 0, 2, 0, 0],
        "points_fed_own_side": [0, 0, 5, 0, 0, 5],
        "points_fed_other_side": [0, 10, 5, 10, 0, 10],
        "last_trick_rate": [0, 0, 0, 1, 0, 0],
        "bottom_rate": [0, 0, 0, 1, 0, 0],
        "bottom_points": [0, 0, 0, 20, 0, 0],
    }
    found = statistics_of(game)
    assert {name: found[name] for name in expected} == expected


def test_a_throw_that_stands_is_counted_and_a_tractor_is_no_throw():
    game = position(["HAAKK CAAAAK"])
    while game.phase != "over":
        game.play(
            ["HAAKK", "CAAAAK"][len(game.tricks)]
            if game.seat == 0
            else game.view(game.seat).move_by(first)
        )
    found = statistics_of(game)
    assert [
        found[name][0] for name in ("throws", "failed_throws", "dealer_alone", "team_size")
    ] == [1, 0, 1, 1]


@pytest.mark.parametrize(
    ("throw", "doomed"),
    [("DK D3", 1), ("DK D9 D9", 0), ("DQ D9 D9", 1), ("D4 D4 D9 D9", 0), ("D3", 0)],
)
def test_a_throw_is_doomed_if_more_cards_beat_it_than_the_bottom_can_hold(throw, doomed):
    """Four aces beat its king, and three more kings its queen: the bottom could hold six."""
    mine = cards("DK DQ D9 D9 D3 D4 D4 D4 D4")
    rest = sorted((Counter(DECK) - Counter(mine)).elements(), key=lambda card: card[0] == "D")
    hands = [mine + rest[:26], *(rest[32 + seat :: 5] for seat in range(5))]
    game = position(hands, bottom=" ".join(rest[26:32]), burier=1)
    game.play(throw)
    while not game.result:
        game.play(
            game.view(game.seat).move_by(lambda seen: np.flatnonzero(seen["action_mask"])[-1])
        )
    assert statistics_of(game)["doomed_throws"][0] == doomed


def first(seen):
    return seen["action_mask"].argmax()


def test_the_statistics_before_the_play_equal_a_count_by_hand():
    game = Game(deck=stacked_deck({1: "H2", 4: "BJ BJ BJ BJ CKK"}, bottom="D3 D5 D6 D7 D8 DT"))
    script = [
        ("bid", 1, "H2"),
        ("bury", 1, "D35678T"),
        ("swap", 4, "BJx4"),
        ("bury", 4, "CKK D3567"),
    ]
    for phase, seat, move in (*script, ("call", 1, "SA#1 LJ#2")):
        while (game.phase, game.seat) != (phase, seat):
            game.play("pass")
        game.play(move)
    while game.phase != "over":
        game.step(game.legal_actions()[0])
    found = statistics_of(game)
    assert (found["bid_rate"], found["swap_rate"]) == ([0, 1, 0, 0, 0, 0], [0, 0, 0, 0, 1, 0])
    assert found["points_buried"] == [None, 15, None, None, 25, None]
    assert [found[name][1] for name in ("ace_calls", "trump_calls", "first_copy_calls")] == [
        0.5
    ] * 3


@pytest.mark.parametrize("matches", [False, True])
def test_the_arenas_statistics_equal_those_of_its_records(matches, tmp_path):
    contest = Contest(
        ("heuristic", "random"),
        rules=Rules(last_level="3"),
        matches=matches,
        save_games=tmp_path,
        stats=True,
    )
    stats, counts, games = run(contest, 3)["players"][0]["stats"], Counter(), 0
    for path in tmp_path.iterdir():
        for game in Match.load(path).games:
            own = [event for event in game.events if event.seat == int(path.stem[-1])]
            counts += Counter({event.kind for event in own if event.kind != "fail"})
            counts += Counter(
                event.ahead or event.kind for event in own if event.kind == "fail" or event.ahead
            )
            games += 1
    found = [
        stats[name]["mean"] * games
        for name in ("swap_rate", "failed_throws", "ruffs", "last_trick_rate")
    ]
    assert found == pytest.approx(
        [counts["swap"], counts["fail"], counts["ruff"] + counts["trump_bomb"], counts["bottom"]]
    )


@pytest.mark.parametrize("uneven", [False, True])
def test_the_ratings_intervals_cover_the_truth_95_times_in_100(uneven):
    """As in the arena, all pairs play the same deals, so their luck is shared."""
    rng, truth, covered = np.random.default_rng(0), np.array([0.6, 0.1, -0.2, -0.5]), []
    for _ in range(600):
        ladder, luck = Ladder("abcd", 50), rng.normal(0, 0.5, (4, 50))
        for one, five in np.argwhere(~np.eye(4, dtype=bool)):
            counts = rng.integers(6, 60, 50) if uneven else np.full(50, 6)
            means = truth[one] - truth[five] + luck[one] - luck[five] + rng.normal(0, 0.3, 50)
            ladder.set_cell(one, five, means * counts, counts)
        ratings = sorted(ladder.summary()["ratings"], key=lambda each: each["name"])
        covered += [
            each["low"] <= true <= each["high"] for each, true in zip(ratings, truth, strict=True)
        ]
    assert 0.93 < np.mean(covered) < 0.98


def test_the_ladder_says_when_one_number_does_not_fit():
    ladder = Ladder(["rock", "paper", "scissors"], 2)
    for one, five in np.argwhere(~np.eye(3, dtype=bool)):
        ladder.set_cell(one, five, np.full(2, 1.0 if (one - five) % 3 == 1 else -1.0), np.ones(2))
    summary = ladder.summary()
    assert (summary["explained"], summary["typical_misfit"]) == (0, 1)


def test_a_seat_counts_only_when_its_teammates_are_of_one_kind():
    seating = np.array([[0, 0, 1, 1, 1, 1], [0, 1, 0, 0, 1, 1], [0, 1, 1, 1, 1, 1]])
    roles = np.array([[0, 1, 2, 2, 2, 2], [0, 1, 2, 2, 2, 2], [0, 2, 2, 2, 2, 2]])
    rewards = np.array([[4, 4, -2, -2, -2, -2], [-8, -8, 4, 4, 4, 4], [5, -1, -1, -1, -1, -1]])
    tally = PartnerTally()
    tally.add(Games(np.arange(3), None, seating, rewards * REWARD_UNIT // 3, roles, None, None))
    one, other = tally.summary("ab")["players"]
    assert [one[key]["games"] for key in ("own_kind", "strangers")] == [2, 1]
    assert [one[key]["mean"] for key in ("own_kind", "strangers", "gain")] == pytest.approx(
        [4 / 3, -8 / 3, 4]
    )
    assert (other["own_kind"]["games"], other["own_kind"]["mean"]) == (9, pytest.approx(-13 / 27))


def test_the_interval_of_a_gain_covers_the_truth_95_times_in_100():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(1500):
        counts, means = rng.integers(0, 5, (80, 2)), Estimate(means=2)
        means.add(
            counts
            * (np.array([3, 1]) + rng.integers(-4, 5, (80, 1)) + rng.integers(-2, 3, (80, 2))),
            counts,
        )
        gain = means.summary(weights=np.array([1, -1]))
        covered += gain["low"] <= 2 <= gain["high"]
    assert 0.93 < covered / 1500 < 0.98


def test_good_teammates_help_both_players():
    contest = Contest(("heuristic", "random"), MIXED, rules="teams=fixed")
    good, bad = compare_partners(contest, 200)["players"]
    assert good["gain"]["low"] > 0 > bad["gain"]["high"]


def test_the_command_gives_all_three_as_text_json_and_a_picture(tmp_path):
    command = "-m agents.arena --round-robin random heuristic baseline --deals 8 --stats --partners"
    text = run_python(*command.split(), cwd=tmp_path).stdout
    assert all(words in text for words in ("throws failed a game", "| rating", "partly chosen"))
    extra = "--json --plot ladder.png --games-csv rows.csv --save-games games"
    report = json.loads(run_python(*command.split(), *extra.split(), cwd=tmp_path).stdout)
    ratings = report["ladder"]["ratings"]
    assert ratings[-1]["name"] == "random" and sum(
        each["mean"] for each in ratings
    ) == pytest.approx(0)
    assert (
        len(report["partners"]) == 3
        and report["cross_table"][0]["players"][1]["stats"].keys() == STATISTICS.keys()
    )
    assert Image.open(tmp_path / "ladder.png").width > 500
    with open(tmp_path / "rows.csv", newline="") as file:
        for row in list(csv.DictReader(file))[::40]:
            assert Game.load(tmp_path / row["record"]).result.opponent_points == int(
                row["opponent_points"]
            )
    for plot, words in (
        ("ladder.png", "exists"),
        ("ladder.txt", "picture's name"),
        ("rows.csv/l.png", "rows.csv"),
    ):
        assert_one_line_error(run_python(*command.split(), "--plot", plot, cwd=tmp_path), words)


def test_the_arenas_files_hold_no_folder_and_keep_namesakes_apart(tmp_path):
    home, out = tmp_path / "jo-ng", tmp_path / "jo-ng/out"
    models = [home / run / "model.safetensors" for run in "ab"]
    for path in models:
        path.parent.mkdir(parents=True)
        shutil.copy(SHIPPED["pretrained"], path)
    files = "--save-games", out, "--games-csv", out / "rows.csv", "--plot", out / "ladder.svg"
    arena = "-m", "agents.arena", "--deals=1", "--workers=1"
    assert run_python(*arena, "--round-robin", *models, *files).returncode == 0
    (home / "bot.py").write_text("print('{\"protocol\": 1}', flush=True), input(), 1 / 0")
    failed = run_python(*arena, f"exec:'{sys.executable}' '{home}/bot.py'", cwd=out)
    assert "ZeroDivisionError" in failed.stderr and len([*out.glob("arena-failure-*")]) == 1
    assert [each for each in out.rglob("*.*") if b"jo-ng" in each.read_bytes()] == []
    row = next(csv.DictReader((out / "rows.csv").read_text().splitlines()))
    assert (row["player_0"], row["player_1"]) == ("model.safetensors", "model.safetensors (2)")
    assert Game.load(out / row["record"]).result.opponent_points == int(row["opponent_points"])


def test_what_was_never_seen_is_not_called_impossible():
    stats = run(Contest(("heuristic", "baseline"), stats=True), 20)["players"][1]["stats"]
    assert stats["trump_calls"]["mean"] == 0
    assert stats["trump_calls"]["high"] == pytest.approx(0.168, abs=1e-3)  # none in 20 deals
