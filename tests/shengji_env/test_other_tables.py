"""Fewer seats and decks, the classic game, and how house rules are encoded."""

import itertools
import random

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import DECK, SIZES, deck_of, finished, game_at
from pettingzoo.test import api_test, render_test, seed_test
from plain_rules import bottom_size

import agents
from shengji_env import (
    CLASSIC_ID,
    CLASSIC_SINGLE_SEAT_ID,
    SINGLE_SEAT_ID,
    BatchEnv,
    Game,
    IllegalMove,
    Match,
    Rules,
    as_rules,
    block,
    env,
)
from shengji_env.envs.playing import play_game, replay
from shengji_env.envs.rendering import render
from shengji_env.game.rules import CHOICES
from shengji_env.observation import observation_space, state_space

CLASSIC, FIVE = Rules.classic(), Rules(seats=5, decks=3)


def test_every_choice_of_rules_has_a_code_of_its_own():
    rng = random.Random(0)
    for _ in range(2000):
        chosen = {name: rng.choice(choices) for name, choices in CHOICES.items()}
        if (chosen["seats"], chosen["teams"]) != (5, "fixed"):
            assert Rules.decode(Rules(**chosen).encode()) == Rules(**chosen)
    assert Rules().encode() == (5, 1, 1, 1, 0, 0, 12)  # as stored networks learned them


def test_a_named_rule_wins_over_classic_in_any_order():
    for words in itertools.permutations(["Classic", "decks=3"]):
        assert as_rules(words) == Rules.classic(decks=3) != CLASSIC


@pytest.mark.parametrize("size", SIZES)
def test_a_deal_has_its_tables_shapes_and_survives_its_record(size):
    (seats, decks), game = size, finished(game_at(size, 3), 3)
    assert len(game.bottom) == game.rules.bottom_size == bottom_size(seats, decks)
    assert len(game.result.rewards) == len(game.view(0).played) == seats
    assert Game.from_record(game.to_record()).result == game.result
    assert not block(game.observe(1)["observation"], "played")[seats:].any()
    assert f"Seat {seats - 1}" in game.transcript() and f"Seat {seats}" not in game.transcript()
    assert render(game, "rgb_array", 0).shape[2] == 3
    with pytest.raises(ValueError, match=f"0 to {seats - 1}"):
        game.view(seats)


@pytest.mark.parametrize("size", SIZES)
def test_a_batch_plays_the_deals_that_games_do_within_its_spaces(size):
    rules, bot = Rules(seats=size[0], decks=size[1]), agents.load("heuristic")
    batch = BatchEnv(4, seed=5, rules=rules, autoreset=False, history=True)
    out, seen, states = batch.reset(), observation_space(True, rules), state_space(rules)
    games = [*map(batch.positions().game, range(4))]
    while not out.done.all():
        actions = bot.act_batch(out.observation, out.action_mask)
        for row in np.flatnonzero(~out.done):
            assert (games[row].observe(out.seat[row])["observation"] == out.observation[row]).all()
            replay(games[row], [actions[row]])
        assert seen["observation"].contains(out.observation[0])
        assert seen["history"].contains(out.history[0]) and states.contains(batch.state()[0])
        out = batch.step(actions)
    assert batch.positions().outcome().rewards.tolist() == [each.result.rewards for each in games]


def test_the_longest_hands_fit_the_history():
    """Each seat in turn tries to throw a whole suit, which shows many cards for each one played."""
    rules, most = Rules(seats=4), 0
    for seed in range(5):
        game, rng = Game(seed, rules=rules), random.Random(seed)
        while not game.result:
            view = game.view(game.seat)
            if game.phase == "play" and not view.trick:
                suits = itertools.groupby(sorted(view.hand, key=view.suit_of), view.suit_of)
                game.play(max(([*cards] for _, cards in suits), key=len))
            else:
                game.step(rng.choice(game.legal_actions()))
        history = game.observe(0, history=True)["history"]
        most = max(most, np.count_nonzero(history[:, 0]))
        assert len(game.events) > 4 * len(game.tricks) and not history[-1].any()
    assert 400 < most < rules.history_rows


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rules", [CLASSIC, FIVE])
@pytest.mark.parametrize("history", [False, True])
def test_pettingzoo_checks_pass_without_a_warning(rules, history):
    api_test(env(rules=rules, history=history), num_cycles=200)
    seed_test(lambda: env(rules=rules, history=history), num_cycles=100)
    render_test(lambda render_mode: env(render_mode=render_mode, rules=rules))


@pytest.mark.filterwarnings("ignore:an illegal action")
@pytest.mark.parametrize("rules", [CLASSIC, FIVE])
def test_gymnasiums_check_passes(rules):
    check_env(gymnasium.make(SINGLE_SEAT_ID, rules=rules, history=True).unwrapped)


def test_the_classic_game_has_ids_of_its_own():
    assert len(pettingzoo.make("aec", CLASSIC_ID).possible_agents) == 4
    tables, bot = gymnasium.make_vec(CLASSIC_SINGLE_SEAT_ID, 8), agents.load("heuristic")
    (seen, _), paid = tables.reset(seed=0), set()
    for _ in range(120):
        seen, rewards, *_ = tables.step(bot.act_batch(seen["observation"], seen["action_mask"]))
        paid |= set(np.abs(rewards).tolist())
    assert Rules.decode(block(seen["observation"][0], "rules")) == CLASSIC
    assert {0, 1} < paid <= {0, 1, 2, 3, 4}


@pytest.mark.parametrize("seed", range(12))
def test_a_match_ends_only_when_the_last_level_is_defended(seed):
    match = Match(seed, rules=Rules.classic(last_level="4"))
    bot = agents.load("heuristic")
    while not match.winners:
        play_game(match.game, lambda game: bot.act(game.observe(game.seat)))
        game, before = match.game, match.game.view(0).levels
        defended = game.result.dealer_won and game.level == "4"
        assert match.winners == [
            s for s in game.result.dealer_side if defended and before[s] == "4"
        ]
        assert max(match.levels) <= "4"
        if not match.winners:
            match.next_deal()


def classic_call():
    game = Game(0, rules=Rules(seats=4, decks=2))
    while game.phase != "call":
        game.step(game.legal_actions()[-1])
    return game


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Rules(seats=7), "seats must be one of 4, 5, 6, not 7"),
        (lambda: Rules(decks=1), "decks must be one of 2, 3, 4, not 1"),
        (lambda: Rules(seats=5, teams="fixed"), "fixed teams need four seats or six, not 5"),
        (lambda: Game(deck=DECK, rules=CLASSIC), "a deck has 108 cards under these rules, not 216"),
        (lambda: Game(deck=deck_of(4)[:108], rules=CLASSIC), "4 copies|only 2|two copies"),
        (lambda: Game(0, dealer=4, rules=CLASSIC), "0 to 3"),
        (lambda: Game.from_position(["HA"] * 6, rules=CLASSIC), "a list of 4 hands"),
        (lambda: classic_call().play("SA#3"), "no third copy"),
    ],
)
def test_what_cannot_be_played_names_its_cause(attempt, message):
    with pytest.raises((ValueError, IllegalMove), match=message):
        attempt()
