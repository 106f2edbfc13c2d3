"""The game in OpenSpiel, and the small game."""

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import ismcts, mcts

from shengji_env import Rules
from shengji_env.openspiel import small_game

CLASSIC = Rules.classic().to_dict() | {"last_level": 14}


def past_chance(game, rng):
    state = game.new_initial_state()
    while state.is_chance_node():
        outcomes, chances = zip(*state.chance_outcomes(), strict=True)
        state.apply_action(rng.choice(outcomes, p=chances))
    return state


@pytest.mark.parametrize(
    "parameters", [{}, CLASSIC, {"seats": 5, "decks": 2, "dealer": 3}, {"small": True}]
)
def test_its_own_simulation_test_passes(parameters):
    game = pyspiel.load_game("python_shengji", parameters)
    pyspiel.random_sim_test(
        game, num_sims=20 if "small" in parameters else 1, serialize=True, verbose=False
    )


def test_its_ismcts_plays_a_deal():
    game, rng = pyspiel.load_game("python_shengji", CLASSIC), np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 2.0, 3, random_state=rng)
    state = past_chance(game, rng)
    while not state.is_terminal():
        searches = state.current_player() == 0
        state.apply_action(bot.step(state) if searches else rng.choice(state.legal_actions()))
    assert state.returns() == state.deal.result.rewards != [0] * 4


@pytest.mark.parametrize("seed", range(3))
def test_a_resampled_deal_looks_the_same_to_its_seat_and_has_other_hands(seed):
    rng, differs = np.random.default_rng(seed), 0
    state = past_chance(pyspiel.load_game("python_shengji"), rng)
    while not state.is_terminal():
        if state.deal.phase != "play" or rng.random() < 0.1:
            other = state.resample_from_infostate(seat := state.current_player(), rng.random)
            for shown in (
                "information_state_string",
                "information_state_tensor",
                "observation_string",
            ):
                assert getattr(other, shown)(seat) == getattr(state, shown)(seat)
            differs += other.deal.hand((seat + 1) % 6) != state.deal.hand((seat + 1) % 6)
        state.apply_action(rng.choice(state.legal_actions()))
    assert differs > 20


@pytest.mark.parametrize(
    ("parameters", "message"), [({"seats": 7}, "seats"), ({"small": True, "decks": 3}, "no other")]
)
def test_a_bad_parameter_is_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        pyspiel.load_game("python_shengji", parameters)


def test_the_small_game_is_small_open_and_hides_its_friend():
    waiting, histories, ends = (
        [pyspiel.load_game("python_shengji", {"small": True}).new_initial_state()],
        0,
        set(),
    )
    recalled = {}
    while waiting:
        state, histories = waiting.pop(), histories + 1
        if state.is_terminal():
            ends.add((state.deal.result.dealer_won, *state.deal.result.dealer_side))
        elif not state.is_chance_node():
            seen = state.deal.observe(state.current_player())["observation"].tobytes()
            assert recalled.setdefault(state.information_state_string(), seen) == seen
        waiting += map(state.child, state.legal_actions())
    assert histories <= 200_000
    assert ends >= {(won, 0, friend) for won in (True, False) for friend in (1, 2, 3)}
    view = small_game.game_of(next(iter(small_game.deals()))).view(1)
    assert sum(view.unseen().values()) == 6 and view.roles == ["dealer", *["unknown"] * 3]
    assert sum(small_game.deals().values()) == pytest.approx(1)
