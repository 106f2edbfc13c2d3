import os

import numpy as np
import pytest
import torch
from helpers import dense_game, random_play, run_python

from shengji_env import BatchEnv, Game, IllegalMove, Match, RandomAgent, Rules
from shengji_env.envs.playing import replay


def steps(batch, count, **options):
    out, player = batch.reset(**options), RandomAgent(0)
    for _ in range(count):
        actions = player.act_batch(out.observation, out.action_mask)
        yield out, actions
        out = batch.step(actions)


def test_results_do_not_depend_on_the_threads():
    runs = [steps(BatchEnv(401, seed=1, threads=threads), 330) for threads in (1, 3)]
    finished = 0
    for (one, _), (other, _) in zip(*runs, strict=True):
        assert all(np.array_equal(a, b) for a, b in zip(one, other, strict=True))
        finished += one.done.sum()
    assert finished > 300


def test_a_batch_plays_as_games_do_across_autoresets():
    rules = Rules(packet=35, free_trump_bombs=True)
    batch, games, ended = BatchEnv(3, seed=2, rules=rules, history=True), [], 0
    for out, actions in steps(batch, 650):
        games = games or [Game.draw(seed, rules=rules) for seed in batch.deal_seeds]
        states = batch.state()
        for row, game in enumerate(games):
            if result := game.result:
                assert (
                    out.rewards[row].tolist() == result.rewards
                    and out.points[row].tolist() == result.points
                )
                assert np.flatnonzero(out.dealer_side[row]).tolist() == result.dealer_side
                game = games[row] = Game.draw(batch.deal_seeds[row], rules=rules)
                ended += 1
            assert out.done[row] == bool(result) and (result or not out.rewards[row].any())
            assert out.seat[row] == game.seat and (states[row] == game.state()).all()
            assert all(
                (getattr(out, key)[row] == seen).all()
                for key, seen in game.observe(game.seat, True).items()
            )
            replay(game, [actions[row]])
    assert ended >= 6


def test_a_batch_starts_from_games_at_any_pick():
    games = [game.copy() for game in random_play(Game(1), 1, every=30)] + [dense_game(3, 8)[0]]
    before = [game.state() for game in games]
    out = BatchEnv(len(games), autoreset=False, history=True).reset(games=games)
    for row, game in enumerate(games):
        assert (game.state() == before[row]).all()
        replay(game, [])
        assert all(
            (getattr(out, key)[row] == seen).all()
            for key, seen in game.observe(game.seat, True).items()
        )


def test_without_autoreset_a_deal_pays_once_and_waits():
    outs = [out for out, _ in steps(BatchEnv(4, autoreset=False), 400)]
    assert outs[-1].done.all() and not outs[-1].action_mask.any()
    assert sum(out.rewards.any(1) for out in outs).tolist() == [1] * 4


def test_returned_arrays_never_change_unless_supplied():
    batch = BatchEnv(4)
    kept = [(out, [array.copy() for array in out[:-1]]) for out, _ in steps(batch, 20)]
    assert all(
        np.array_equal(a, b) for out, copies in kept for a, b in zip(out, copies, strict=False)
    )
    buffers = batch.new_buffers()
    assert batch.reset(out=buffers).observation is buffers.observation
    with pytest.raises(ValueError, match=r"out\.observation"):
        batch.reset(out=batch.new_buffers(3))


@pytest.mark.parametrize("bad", [-1, 217, 2**40, "masked"])
def test_one_bad_action_is_reported_by_index_before_any_deal_moves(bad):
    batch = BatchEnv(300, threads=2)
    out = batch.reset()
    actions, before = out.action_mask.argmax(1), batch.state()
    actions[277] = out.action_mask[277].argmin() if bad == "masked" else bad
    out.action_mask[:] = 1  # the batch does not trust what it handed out
    with pytest.raises(IllegalMove, match=r"actions\[277\]") as refusal:
        batch.step(actions)
    assert refusal.value.index == 277 and (batch.state() == before).all()


def test_misuse_names_its_cause():
    batch = BatchEnv(2)
    with pytest.raises(RuntimeError, match="reset"):
        batch.step([0, 0])
    batch.reset()
    for actions in ([216], [216.0, 216.0], [[216, 216]]):
        with pytest.raises(ValueError, match="2 integers"):
            batch.step(actions)
    for rows in ([1, 1], [-1, 0], [1, 2]):
        with pytest.raises(ValueError, match="ascending"):
            batch.step([216, 216], rows=rows)
    with pytest.raises(ValueError, match="2 entries"):
        batch.reset(deal_seeds=[1])


def test_a_given_game_has_no_seed_until_the_next_deal():
    batch = BatchEnv(2)
    batch.reset(games=[Game.from_position(["H3 H5", "H4 H6"] * 3), Game(1)])
    assert batch.deal_seeds.tolist() == [-1, -1]
    out = batch.resume(batch.positions())
    while not out.done[0]:
        out = batch.step(out.action_mask.argmax(1))
    assert (Game.draw(batch.deal_seeds[0]).state() == batch.state()[0]).all()
    assert batch.deal_seeds[1] == -1


@pytest.mark.parametrize("autoreset", [True, False])
def test_batched_matches_equal_match(autoreset):
    rules, ended = Rules(last_level="4"), 0
    batch, matches = (
        BatchEnv(3, 1, rules=rules, autoreset=autoreset, episode="match", history=True),
        [],
    )
    for out, actions in steps(batch, 2200):
        matches = matches or [Match(seed, rules) for seed in batch.match_seeds]
        for row, match in enumerate(matches):
            if match is None:
                assert out.done[row] and not out.rewards[row].any()
                continue
            result = match.game.result
            assert out.deal_done[row] == bool(result) and out.done[row] == bool(match.winners)
            assert out.rewards[row].tolist() == (result.rewards if result else [0] * 6)
            assert np.flatnonzero(out.match_winners[row]).tolist() == match.winners
            if match.winners:
                ended += 1
                match = matches[row] = Match(batch.match_seeds[row], rules) if autoreset else None
            elif result:
                match.next_deal()
            if match:
                assert batch.deal_seeds[row] == match.deal_seed(len(match.games) - 1)
                seen = match.game.observe(match.game.seat, True)
                assert all((getattr(out, key)[row] == seen[key]).all() for key in seen)
                replay(match.game, [actions[row]])
    assert ended >= 2


def test_tensors_and_other_integer_types_are_taken():
    one, other = BatchEnv(3), BatchEnv(3)
    actions = one.reset(deal_seeds=[4, 5, 6]).action_mask.argmax(1)
    other.reset(deal_seeds=torch.tensor([4, 5, 6]))
    one.step(actions[1:].astype(np.uint8), rows=[1, 2])
    other.step(torch.tensor(actions[1:]), rows=torch.tensor([1, 2]))
    assert (one.state() == other.state()).all()
    game = Game.draw(4)
    game.step(torch.tensor(actions)[0])
    assert game.moves


FORKED = """
import os, tracemalloc, shengji_env
batch = shengji_env.BatchEnv(1024, threads=2)
out = batch.reset()
if os.fork() == 0:
    tracemalloc.start()
    for _ in range(60):
        out = batch.step(out.action_mask.argmax(1))
    batch.close()
    print(tracemalloc.get_traced_memory()[0], flush=True)
    os._exit(0)
os.wait()
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="forks")
def test_a_threaded_batch_keeps_no_old_steps_in_a_forked_child():
    assert int(run_python("-c", FORKED).stdout) < 20e6  # a step is 2 MB
