"""The networks' inputs."""

import json
import random

import numpy as np
import pytest
from feature_columns import columns, fingerprint
from helpers import STORED, position, random_rules

import agents
from shengji_env import PASS, BatchEnv, Game, RandomAgent, Rules, block
from shengji_env.features import (
    ACTION_FEATURES,
    DEAL_FEATURES,
    MATCH_FEATURES,
    SEAT_FEATURES,
    SITUATION_FEATURES,
    action_features,
    critic_features,
    match_features,
)
from shengji_env.features.reference import CARRIERS
from shengji_env.game.notation import CARD_NAMES


def pick(card, copies=1):
    return 4 * CARD_NAMES.index(card) + copies - 1


def features_of(game, action):
    seen = game.observe(game.seat)
    _, rows, legal = action_features(seen["observation"][None], seen["action_mask"][None])
    return dict(zip(ACTION_FEATURES, rows[legal.actions.tolist().index(action)], strict=True))


@pytest.mark.parametrize("seed", range(4))
def test_features_are_finite_and_cover_exactly_the_legal_actions(seed):
    batch, player = BatchEnv(16, seed, rules=random_rules(random.Random(seed))), RandomAgent()
    out = batch.reset()
    for _ in range(300):
        situation, action, legal = action_features(out.observation, out.action_mask)
        assert np.array_equal([legal.rows, legal.actions], out.action_mask.nonzero())
        for each in (situation, action, *critic_features(batch.state())):
            assert abs(each).max() < 30
        out = batch.step(player.act_batch(out.observation, out.action_mask))
    with pytest.raises(ValueError, match="row 0 is no observation"):
        action_features(np.full_like(out.observation, 100), out.action_mask)


def test_a_rows_features_do_not_depend_on_the_rows_before_it():
    batch, player = BatchEnv(32), RandomAgent()
    out = batch.reset()
    for _ in range(150):
        out = batch.step(player.act_batch(out.observation, out.action_mask))
        whole = action_features(out.observation, out.action_mask)
        alone = action_features(out.observation[-1:], out.action_mask[-1:])
        assert np.array_equal(whole.situation[-1:], alone.situation)
        assert np.array_equal(whole.action[whole.legal.starts[-2] :], alone.action)


def test_action_features_say_what_takes_the_trick():
    game = Game.from_position(
        ["HQ D3", "HK H3", "C3 C4", "C3 C4", "C5 C6", "C5 C6"], trump="S", calls="HK#1"
    )
    game.play("HQ")
    names = ("takes", "points", "answers_call")
    assert [features_of(game, pick("H3"))[name] for name in names] == [0, 0, 0]
    assert [features_of(game, pick("HK"))[name] for name in names] == [1, 1, 1]


def test_a_leads_features_describe_the_whole_throw():
    game = position(["HA HA HA HA HK HK H3"])
    game.step(pick("HA", 4))
    finish, kings, three = (features_of(game, each) for each in (PASS, pick("HK", 2), pick("H3")))
    assert [each["move_size"] for each in (finish, kings, three)] == [1, 1.5, 1.25]
    assert [each["move_is_throw"] for each in (finish, kings, three)] == [0, 1, 1]
    assert (kings["move_stands"], kings["move_points"], kings["falls_to_single"]) == (1, 1, 0)
    assert (three["move_stands"], three["falls_to_single"]) == pytest.approx((0, 1), abs=1e-6)


def test_a_shown_pair_is_a_certain_threat():
    game = position(["HK HK H3 HA", "H4 H4 H5 H6", "HA HQ HQ H9"], size=6)
    game.play("HK HK H3")  # the throw fails, and shows the kings
    for move in ("H5", "HA"):
        game.play(move)
    while game.tricks == []:
        game.step(game.legal_actions()[0])
    assert game.seat == 2
    # Seat 0 is the fourth to play after seat 2, and is known to hold a stronger pair.
    assert abs(features_of(game, pick("HQ", 2))["threats.3"]) == pytest.approx(1)
    assert abs(features_of(game, pick("HQ", 2))["threats.4"]) < 0.9


def test_the_expected_trumps_in_other_hands_are_unbiased():
    batch, player = BatchEnv(256), agents.load("heuristic")
    out, first = batch.reset(), SITUATION_FEATURES.index("seat_trumps.0")
    for _ in range(120):
        out = batch.step(player.act_batch(out.observation, out.action_mask))
    rows = (block(out.observation, "phase")[:, 4] > 0) & (
        block(out.observation, "trump")[:, 4] == 0
    )
    guessed = (
        8 * action_features(out.observation, out.action_mask).situation[rows, first : first + 5]
    )
    held = block(batch.state(), "hands")[rows, 1:, 36:].sum(2)
    assert abs((guessed - held).mean()) < 0.3
    assert (guessed - held).std() < 0.8 * held.std()


def test_the_critics_features_rank_each_hand_against_the_others():
    hands = [
        "BJ BJ HA D3",
        "S3 S3 HK HK",
        "LJ H4 H4 C3",
        "C4 C5 C6 C7",
        "C4 C5 C6 C7",
        "D4 D5 D6 CA",
    ]
    game = Game.from_position(hands, trump="S", calls="CA#1 CA#2", burier=0)
    (deal,), (seats,) = critic_features(game.state()[None])

    def by_seat(name):
        return seats[:, SEAT_FEATURES.index(name)].tolist()

    assert by_seat("side_chance") == [1, 0, 0, 0, 0, 1]
    assert by_seat("trump_tiers.0") == [1, 0, 0, 0, 0, 0]
    assert by_seat("trump_pair_tiers.1") == [0, 1, 0, 0, 0, 0]
    assert by_seat("side_pair_tiers.0") == [0, 0.5, 0, 0, 0, 0]
    assert by_seat("side_pair_tiers.1") == [0, 0, 0.5, 0, 0, 0]
    assert deal[DEAL_FEATURES.index("hand_points")] == pytest.approx(35 / 200)


def situation_of(game):
    seen = game.observe(game.seat)
    situation = action_features([seen["observation"]], [seen["action_mask"]]).situation[0]
    return dict(zip(SITUATION_FEATURES, situation, strict=True))


def test_the_tells_say_how_the_other_seats_played_the_led_suit():
    game = position(["HA H3 H4", "HK HT C3", "H5 H6 C4", "C5 C6 C7", "H7 H8 H9", "HJ HQ H9"])
    for move in ("HA", "HK", "H5", "C5", "H7", "H9", "H3", "HT"):
        game.play(move)
    found = situation_of(game)
    expected = {  # of seats 3, 4, 5, 0 and 1
        "seat_led_played": np.array([0, 1, 1, 2, 2]) / 6,
        "seat_led_weakest": np.array([0, 5, 7, 1, 8]) / 8,
        "seat_led_points": [0, 0, 0, 0, 1],
        "seat_trick_points": [0, 0, 0, 0, 1],
    }
    for name, values in expected.items():
        assert [found[f"{name}.{place}"] for place in range(5)] == pytest.approx(values)


def test_joining_gains_more_for_a_seat_that_would_bring_its_points():
    hands = ["H3 D3 D4", "HA H4 C3", "C3 C4 C5", "C4 C6 C7", "D5 D6 D7", "D5 D6 D7"]

    def joining(points):
        game = Game.from_position(hands, trump="S", calls="HA#1 HA#2", points=points)
        game.play("H3")
        return situation_of(game), features_of(game, pick("HA")), features_of(game, pick("H4"))

    (rich, ace, four), (poor, *_) = joining([0, 80, 0, 0, 0, 0]), joining([80, 0, 0, 0, 0, 0])
    assert rich["margin_if_friend"] == poor["margin_if_friend"]
    assert rich["margin_if_opponent"] - poor["margin_if_opponent"] == pytest.approx(1)
    assert (ace["joins"], ace["wastes_call"], four["joins"], four["joining_gain"]) == (1, 0, 0, 0)
    assert ace["joining_gain"] == rich["margin_if_friend"] - rich["margin_if_opponent"]


def test_the_stakes_mark_a_line_of_the_score_and_the_top_trump():
    hands = ["HA D3 D4", "H5 HK H4", "BJ S3 C4", "C4 C6 C7", "D5 D6 D7", "D5 D6 D7"]
    game = Game.from_position(hands, trump="S", calls="DA#1 DA#2", points=[0, 0, 0, 70, 0, 0])
    game.play("HA")
    assert [features_of(game, pick(card))["crosses_line"] for card in ("H4", "H5", "HK")] == [
        0,
        0,
        1,
    ]
    game.play("HK")
    seen = situation_of(game)
    assert (seen["trick_crosses_line"], seen["cards_after.1"], seen["top_trump_safe"]) == (1, 1, 1)
    assert features_of(game, pick("S3"))["top_trump_loss"] == 0
    assert features_of(game, pick("BJ"))["top_trump_loss"] > 0.5


def test_the_critic_sees_each_of_a_hands_best_cards():
    hands = ["BJ S3 HA", "LJ LJ H3", "S4 C3 C4", "C5 C6 C7", "C5 C6 C7", "D4 D5 CA"]
    game = Game.from_position(hands, trump="S", calls="CA#1 CA#2", burier=0)
    first, second, *_ = (
        dict(zip(SEAT_FEATURES, row, strict=True))
        for row in critic_features(game.state()[None]).seats[0]
    )
    trumps = [first[f"top_heights.{rank}"] for rank in range(4, 8)]
    assert trumps == pytest.approx([2, 2 / (1 + 0.3 * 3), 0, 0])
    assert (first["top_heights.0"], first["one_left.0"], first["two_left.1"]) == (1, 0.5, 1)
    assert (first["enemy_ruffers"], second["ally_ruffers"]) == (0.5, 0.5)  # seat 2, in hearts
    assert (first["pair_safeties.2"], second["pair_safeties.2"]) == (0, 2)


def test_no_released_column_changes():
    """Stored models read these. A new meaning takes a new name."""
    stored, now = {}, columns()
    for path in sorted(STORED.glob("features-*.json"), reverse=True):
        stored |= json.loads(path.read_bytes())
    missing = {
        f"{kind}.missing_{what}" for kind in ("SITUATION", "DEAL") for what in ("seats", "decks")
    }
    of_rules = {f"{kind}.changed_rules.{x}" for kind in ("SITUATION", "DEAL") for x in range(9)}
    assert stored.keys() == now.keys() - missing - of_rules
    assert not any(now[name].any() for name in missing)
    # After a lead the fifth seat has always played; and no outlook is short of 0 points.
    constant = ["SITUATION.seat_ruffs.4", "SITUATION.outlook.0", "SITUATION.threats.4"]
    assert [name for name in stored if now[name].std() == 0] == constant
    changed = [
        name for name in stored if fingerprint(now[name]) != pytest.approx(stored[name], abs=1e-3)
    ]
    assert changed == []


@pytest.mark.parametrize(
    ("change", "marked"),
    [
        ({}, {}),
        ({"last_level": "5", "defend_last_level": True}, {}),
        ({"seats": 4, "decks": 3}, {"missing_seats": 2, "missing_decks": 1}),
        ({"packet": 1}, {"changed_rules.0": 1}),
        ({"packet": 35}, {"changed_rules.1": 1}),
        ({"suit_order": False}, {"changed_rules.2": 1}),
        ({"swaps": False}, {"changed_rules.3": 1}),
        ({"throws": False}, {"changed_rules.4": 1}),
        ({"trump_calls": False}, {"changed_rules.5": 1}),
        ({"free_trump_bombs": True}, {"changed_rules.6": 1}),
        ({"multiplier": "linear"}, {"changed_rules.7": 1}),
        ({"teams": "fixed"}, {"changed_rules.8": 1}),
    ],
)
def test_the_policy_and_the_critic_are_told_how_the_table_differs(change, marked):
    game = Game(0, rules=Rules(**change))
    seen = [each[None] for each in game.observe(game.seat).values()]
    for names, row in (
        (SITUATION_FEATURES, action_features(*seen).situation[0]),
        (DEAL_FEATURES, critic_features(game.state()[None]).deal[0]),
    ):
        of_table = [*zip(names, row, strict=True)][names.index("missing_seats") :]
        assert {name: value for name, value in of_table if value} == marked


def test_match_features_say_how_near_each_seat_is_to_winning():
    game = Game(1, level="4", dealer=2, levels="234552", rules=Rules(last_level="5"))
    found = dict(
        zip(MATCH_FEATURES, match_features([game.observe(3)["observation"]])[0], strict=True)
    )
    assert [1 / found[f"nearness_of_win.{place}"] for place in range(6)] == pytest.approx(
        [1, 1, 4, 4, 3, 2]
    )
    assert (found["standing.0"], found["standing.2"]) == (0, -0.75)
    assert (
        match_features(game.state()[None])
        == match_features(game.observe(game.seat)["observation"][None])
    ).all()


def test_the_manual_lists_every_family_that_carries_a_fact():
    batch, bot, steps = BatchEnv(48), agents.load("heuristic"), []
    step = batch.reset()
    for _ in range(300):
        step = batch.step(bot.act_batch(step.observation, step.action_mask))
        steps.append(step)
    seen, masks = (np.concatenate([each[column] for each in steps]) for column in (0, 1))
    known = action_features(seen, masks)
    blocks = ["fed"], ["points"], ["shown"], ["dealer_side"], ["void", "no_pair"]
    for listed, names in zip(CARRIERS.values(), blocks, strict=True):
        forgotten = seen.copy()
        for name in names:
            block(forgotten, name)[:] = block(seen, "dealer") if name == "dealer_side" else 0
        tables = (SITUATION_FEATURES, ACTION_FEATURES), known, action_features(forgotten, masks)
        changed = {
            column.split(".")[0]
            for columns, before, after in zip(*tables, strict=False)
            for column in np.array(columns)[(before != after).any(0)]
        }
        rare = {"points_to_line", "trick_crosses_line", "crosses_line"}
        assert changed <= {*listed.split()} <= changed | rare
