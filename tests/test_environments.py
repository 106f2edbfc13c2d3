"""The PettingZoo and Gymnasium environments."""

import pickle
import random

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import DECK, run_python
from pettingzoo.test import api_test, render_test, seed_test

import agents
from shengji_env import ENVIRONMENT_ID, SINGLE_SEAT_ID, IllegalMove, Rules, View, env, raw_env

SHORT_MATCH = {"episode": "match", "rules": Rules(last_level="3")}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("make", [env, raw_env])
@pytest.mark.parametrize("options", [{}, SHORT_MATCH, {"history": True}])
def test_pettingzoo_checks_pass_without_a_warning(make, options):
    api_test(make(**options), num_cycles=200)
    seed_test(lambda: make(**options), num_cycles=100)
    render_test(lambda render_mode: make(render_mode=render_mode, **options))


def test_a_match_pays_each_deal_as_it_ends():
    table, rng, paid = (
        pettingzoo.make("aec", ENVIRONMENT_ID, **SHORT_MATCH),
        random.Random(0),
        np.zeros(6),
    )
    table.reset(seed=2)
    for agent in table.agent_iter():
        seen, reward, terminated, _, _ = table.last()
        paid[int(agent[-1])] += reward
        assert table.state_space.contains(table.state())
        table.step(None if terminated else rng.choice(np.flatnonzero(seen["action_mask"])))
    match = table.unwrapped.match
    assert len(match.games) > 1 and match.winners
    assert paid == pytest.approx(sum(np.array(game.result.rewards) for game in match.games))


def test_reset_options_fix_the_deal():
    table = env(render_mode="ansi")
    table.reset(
        seed=1, options={"deck": DECK, "level": "2", "dealer": None, "first": 3, "other": 1}
    )
    assert table.agent_selection == "player_3"
    assert "Seat 3 holds" in table.render() and "D2 D2 D2 D2" in table.render()
    assert pickle.loads(pickle.dumps(table.unwrapped)).game.hand(3) == table.unwrapped.game.hand(3)


def test_a_masked_action_raises_raw_and_forfeits_wrapped():
    raw, wrapped = raw_env(), env()
    for table in (raw, wrapped):
        table.reset(seed=1)
    cheat, masked = raw.agent_selection, raw.last()[0]["action_mask"].argmin()
    with pytest.raises(IllegalMove):
        raw.step(masked)
    with pytest.raises(IllegalMove, match="0 to 216"):
        wrapped.step(217)
    with pytest.warns(UserWarning, match="illegal action"):
        wrapped.step(masked)
    assert all(wrapped.terminations.values())
    assert wrapped.rewards[cheat] < -2 * 4 * 5 / 6
    for _ in wrapped.agent_iter():
        wrapped.step(None)
    assert wrapped.agents == []


@pytest.mark.filterwarnings("ignore:an illegal action")
@pytest.mark.parametrize("history", [False, True])
def test_gymnasium_check_env(history):
    check_env(gymnasium.make(SINGLE_SEAT_ID, history=history).unwrapped)


def test_the_single_seat_sees_only_its_own_turns():
    bot = agents.load("heuristic")
    table = gymnasium.make(SINGLE_SEAT_ID, opponents=bot, seat=4)
    (seen, _), ended = table.reset(seed=1), False
    while not ended:
        assert View.from_observation(seen).seat == 4
        assert (table.unwrapped.action_masks() == seen["action_mask"]).all()
        seen, reward, ended, _, _ = table.step(bot.act(seen))
    assert reward == table.unwrapped.game.result.rewards[4]


@pytest.mark.parametrize("history", [False, True])
def test_the_vector_environment_plays_the_same_deals_as_the_plain_one(history):
    bot = agents.load("baseline")
    options = {"opponents": agents.load("heuristic"), "history": history}
    native, plain = (
        gymnasium.make_vec(SINGLE_SEAT_ID, 1, **options),
        gymnasium.make(SINGLE_SEAT_ID, **options),
    )
    assert native.metadata["autoreset_mode"] == gymnasium.vector.AutoresetMode.SAME_STEP
    (rows, _), (seen, _), deals = native.reset(seed=3), plain.reset(seed=3), 0
    while deals < 3:
        assert all((rows[key][0] == seen[key]).all() for key in seen)
        action = bot.act(seen)
        rows, rewards, ends, _, infos = native.step([action])
        seen, reward, ended, _, _ = plain.step(action)
        assert (rewards[0], ends[0]) == (reward, ended)
        if ended:
            assert all((infos["final_obs"][0][key] == seen[key]).all() for key in seen)
            (seen, _), deals = plain.reset(), deals + 1


def test_in_the_vector_environment_only_the_cheat_forfeits():
    native = gymnasium.make_vec(SINGLE_SEAT_ID, 3)
    rows, _ = native.reset(seed=0)
    actions = rows["action_mask"].argmax(1)
    with pytest.raises(ValueError, match=r"actions\[2\]"):
        native.step([*actions[:2], 300])
    actions[1] = rows["action_mask"][1].argmin()
    with pytest.warns(UserWarning, match="illegal action"):
        rows, rewards, ends, _, _ = native.step(actions)
    assert (rewards.tolist(), ends.tolist()) == ([0, -7, 0], [False, True, False])
    assert native.observation_space.contains(rows) and native.action_masks().any(1).all()


def test_the_game_imports_neither_torch_nor_the_players():
    code = "import sys, shengji_env.features, shengji_env.envs.single_seat; "
    code += "print({'torch', 'agents', 'train'} & {*sys.modules})"
    assert run_python("-c", code).stdout.strip() == "set()"
