"""The PettingZoo and Gymnasium environments."""

import multiprocessing
import pickle
import random
from operator import methodcaller

import gymnasium
import numpy as np
import pettingzoo
import pytest
from bots import First
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import FlattenObservation, RecordEpisodeStatistics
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
        seen, reward, terminated, _, last_info = table.last()
        paid[int(agent[-1])] += reward
        assert table.state_space.contains(table.state())
        table.step(None if terminated else rng.choice(np.flatnonzero(seen["action_mask"])))
    match = table.unwrapped.match
    assert len(match.games) > 1 and match.winners
    assert np.flatnonzero(last_info["match_winners"]).tolist() == match.winners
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


def same(one, other):
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, tuple) or (np.asarray(one).dtype.hasobject and one is not None):
        return len(one) == len(other) and all(map(same, one, other))
    return np.array_equal(one, other)


def native_and_sync(mode="SameStep", **options):
    return (
        gymnasium.make_vec(SINGLE_SEAT_ID, 3, autoreset_mode=mode, **options),
        gymnasium.make_vec(SINGLE_SEAT_ID, 3, "sync", {"autoreset_mode": mode}, **options),
    )


@pytest.mark.filterwarnings("ignore:an illegal action", "ignore:this model was trained")
@pytest.mark.parametrize(
    ("mode", "opponents", "options"),
    [
        ("SameStep", "heuristic", {}),
        ("SameStep", "random", {"history": True, "render_mode": "ansi"}),
        ("NextStep", "heuristic", {"render_mode": None, "max_episode_steps": 30}),
        ("Disabled", "baseline random", {"seat": 2}),
        ("SameStep", "pretrained", {}),
        ("SameStep", "heuristic", SHORT_MATCH),
        ("NextStep", "random heuristic random baseline random", SHORT_MATCH),
    ],
)
def test_the_native_vector_environment_does_all_that_the_sync_one_does(mode, opponents, options):
    bot, ends = agents.load("baseline"), 0
    both = native_and_sync(mode, opponents=list(map(agents.load, opponents.split())), **options)

    def on_both(call):
        native, sync = map(call, both)
        assert same(native, sync)
        return native

    seen, _ = on_both(lambda envs: envs.reset(seed=[3, 9, 4], options={"level": "3", "dealer": 1}))
    assert {View.from_observation(row).level for row in seen["observation"]} == {"3"}
    for number in range(260 if "episode" in options else 110):
        if number == 20:
            on_both(lambda envs: envs.set_attr("rules", Rules(swaps=False, last_level="3")))
        actions = bot.act_batch(seen["observation"], seen["action_mask"])
        if number == 50:
            actions[1] = seen["action_mask"][1].argmin()
        seen, _, ended, cut, _ = on_both(methodcaller("step", actions))
        ends += (ended | cut).sum()
        if options.get("render_mode"):
            on_both(methodcaller("render"))
        if mode == "Disabled" and ended.any():
            seen, _ = on_both(lambda envs, mask=ended: envs.reset(options={"reset_mask": mask}))
        on_both(methodcaller("call", "action_masks"))
    assert ends >= 4
    on_both(lambda envs: (envs.reset(seed=7), envs.get_attr("seat"), envs.np_random_seed))


def test_the_default_mode_and_gymnasiums_wrappers():
    assert (
        gymnasium.make_vec(SINGLE_SEAT_ID, 2).metadata["autoreset_mode"] == AutoresetMode.SAME_STEP
    )
    flat = FlattenObservation(gymnasium.make_vec(SINGLE_SEAT_ID, 2, autoreset_mode="NextStep"))
    assert flat.reset(seed=0)[0].shape == (2, 1612 + 217)
    with pytest.raises(ValueError, match="NextStep, SameStep, Disabled"):
        gymnasium.make_vec(SINGLE_SEAT_ID, 2, autoreset_mode="later")


@pytest.mark.parametrize(
    "mode", ["NextStep", "SameStep"][: 1 if gymnasium.__version__ == "1.2.2" else 2]
)
def test_gymnasium_counts_each_episodes_length(mode):
    envs = RecordEpisodeStatistics(gymnasium.make_vec(SINGLE_SEAT_ID, 1, autoreset_mode=mode))
    seen, lengths, steps = envs.reset(seed=0)[0], [], 0
    while len(lengths) < 3:
        steps += seen["action_mask"].any()
        seen, _, ended, _, infos = envs.step(seen["action_mask"].argmax(1))
        if ended[0]:
            lengths.append((infos["episode"]["l"][0], steps))
            steps = 0
    assert all(counted == true for counted, true in lengths)


def test_five_opponents_sit_in_order_and_a_match_says_who_won():
    class Knows(First):
        def __init__(self, place):
            self.place = place

        def act(self, observation):
            assert View.from_observation(observation).seat == (4 + self.place) % 6
            return super().act(observation)

    opponents = [Knows(place) for place in range(1, 6)]
    table = gymnasium.make(SINGLE_SEAT_ID, opponents=opponents, seat=4, **SHORT_MATCH)
    (seen, _), ended, paid = table.reset(seed=0), False, 0
    while not ended:
        seen, reward, ended, _, info = table.step(seen["action_mask"].argmax())
        paid += reward
    match = table.unwrapped.match
    assert np.flatnonzero(info["match_winners"]).tolist() == match.winners
    assert info["won_match"] == (4 in match.winners)
    assert paid == pytest.approx(sum(game.result.rewards[4] for game in match.games))


def test_stable_baselines_usual_lines():
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.env_util import make_vec_env

    assert make_vec_env(SINGLE_SEAT_ID, n_envs=2).reset()["observation"].shape == (2, 1612)
    model = MaskablePPO("MultiInputPolicy", SINGLE_SEAT_ID, n_steps=64, n_epochs=1).learn(128)
    assert min(episode["r"] for episode in model.ep_info_buffer) > -7


ASYNC = """
import agents, gymnasium, shengji_env, sys, torch
if __name__ == "__main__":
    bot, batch = agents.load("pretrained"), shengji_env.BatchEnv(1024).reset()
    bot.act_batch(batch.observation, batch.action_mask)  # which starts PyTorch's threads
    opponents = [bot, agents.load("pretrained+search@36")]
    name, start = shengji_env.SINGLE_SEAT_ID, {"context": sys.argv[1]}
    envs = gymnasium.make_vec(name, 2, "async", start, opponents=opponents)
    seen, _ = envs.reset(seed=0)
    for _ in range(12):
        seen = envs.step(bot.act_batch(seen["observation"], seen["action_mask"]))[0]
    print(seen["observation"].shape)
    envs.close()
"""


@pytest.mark.parametrize(
    "start", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_models_play_as_opponents_in_other_processes(start):
    done = run_python("-c", ASYNC, start, env={"OMP_NUM_THREADS": "2"}, timeout=400)
    assert done.stdout.strip() == "(2, 1612)", done.stderr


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
