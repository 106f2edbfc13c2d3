"""The game in OpenSpiel, and the small game."""

import copy
import pickle

import numpy as np
import pyspiel
import pytest
from helpers import run_python
from open_spiel.python.algorithms import generate_playthrough, ismcts, mcts

from shengji_env import CARD_NAMES, PASS, Rules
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


@pytest.mark.parametrize("parameters", [CLASSIC | {"dealer": 1}, {"small": True}])
@pytest.mark.parametrize(
    "copied", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copied_game_and_a_copied_state_play_on_alike(parameters, copied):
    game = pyspiel.load_game("python_shengji", parameters)
    state, other = (past_chance(x, np.random.default_rng(0)) for x in (game, copied(game)))
    fresh = copied(game.new_initial_state())
    for action in state.history():
        fresh.apply_action(action)
    states = state, other, fresh, copied(state)
    while not state.is_terminal():
        for each in states:
            each.apply_action(each.legal_actions()[0])
    assert len({(each.information_state_string(0), *each.returns()) for each in states}) == 1


def test_a_game_goes_to_a_process_that_has_not_imported_it(tmp_path):
    game = pyspiel.load_game("python_shengji_classic")
    (path := tmp_path / "game").write_bytes(pickle.dumps(game))
    code = f"import pickle; s = pickle.load(open({str(path)!r}, 'rb')).new_initial_state()"
    assert (
        run_python("-c", code + "; print(len(s.child(0).child(0).chance_outcomes()))").stdout
        == "53\n"
    )


def test_chance_refuses_a_card_that_is_not_there_and_changes_nothing():
    state = pyspiel.load_game("python_shengji", CLASSIC).new_initial_state().child(0).child(0)
    small = pyspiel.load_game("python_shengji(small=true)").new_initial_state()
    for each, outcome in ((state, 0), (state, 54), (state, -2), (small, 10**6), (small, -2)):
        with pytest.raises(ValueError, match=r"every copy of D2|no outcome"):
            each.apply_action(outcome)
    assert state.history() == [0, 0] and not small.history()


def test_its_own_observer_and_playthrough_work():
    game = pyspiel.load_game("python_shengji(small=true)")
    assert game.make_observer({})
    text = generate_playthrough.playthrough(str(game), None, seed=0)
    assert "IsTerminal() = True" in text and "InformationStateTensor(0).choices" in text


def test_the_tensor_remembers_the_hand_at_an_earlier_pass():
    game, recalled = pyspiel.load_game("python_shengji_classic(dealer=0)"), []
    for early, late in ((4, 8), (8, 4)):  # seat 0 gets D2 first, so it is asked at each card
        deck, state = [*range(len(CARD_NAMES))] * 2, game.new_initial_state()
        deck[4], deck[8] = deck[early], deck[late]
        for card in deck:
            state.apply_action(card)
        while state.deal.phase == "bid":
            state.apply_action(PASS)
        recalled.append((state.observation_tensor(0), state.information_state_tensor(0)))
    assert recalled[0][0] == recalled[1][0] and recalled[0][1] != recalled[1][1]


def test_equal_tensors_and_equal_strings_have_equal_pasts():
    """Seat 1 always has the same hand. The others' cards and every choice vary."""
    game, rng = (
        pyspiel.load_game("python_shengji_classic(packet=35)"),
        np.random.default_rng(0),
    )
    pasts, repeats = {}, 0
    for _ in range(150):
        deck, state, past = [*range(len(CARD_NAMES))] * 2, game.new_initial_state(), ()
        deck[50:] = rng.permutation(deck[50:]).tolist()
        for card in deck:
            state.apply_action(card)
        while state.deal.phase == "bid":
            action = PASS if rng.random() < 0.7 else rng.choice(state.legal_actions())
            if state.current_player() == 1:
                tensor = np.array(state.information_state_tensor(1), np.int16).tobytes()
                now = tensor, state.information_state_string(1)
                repeats += bool(past) and tensor in pasts
                assert {pasts.setdefault(each, (now, past)) for each in now} == {(now, past)}
                past += (now, action)
            state.apply_action(action)
    assert repeats > 30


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
