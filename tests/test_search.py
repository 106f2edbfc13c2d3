import numpy as np
import pytest

import agents
from agents.search import judges
from agents.search.race import Race
from shengji_env import PASS, Game
from shengji_env.knowledge.guessing import sample_positions


def decisions(count):
    """Leads and follows from late in different deals."""
    bot, found = agents.load("heuristic"), []
    for seed in range(count):
        game = Game.draw(seed)
        while sum(move.phase == "play" for move in game.moves) < 40 + seed:
            game.step(bot.act(game.observe(game.seat)))
        found.append(game.observe(game.seat))
    return found


def test_the_critic_judges_trials_together_as_it_does_apart():
    judge = judges.by_critic(agents.load("pretrained"))
    trials = [
        judges.Trial(
            sample_positions(seen, 2 + index, 0),
            np.flatnonzero(seen["action_mask"])[: 3 - index % 2],
        )
        for index, seen in enumerate(decisions(4))
    ]
    for trial, together in zip(trials, judge(trials), strict=True):
        assert together.shape == (len(trial.actions), len(trial.samples))
        assert together == pytest.approx(judge([trial])[0], abs=1e-4)


def test_search_picks_the_same_in_a_batch_as_alone(monkeypatch):
    monkeypatch.setattr("agents.search.player._ROLLOUTS_AT_ONCE", 400)
    bot, seen = agents.load("search@120"), decisions(20)
    rows = [np.stack([each[key] for each in seen]) for key in ("observation", "action_mask")]
    rows[1][2] = 0
    alone = [bot.act_seeded(rows[0][[row]], rows[1][[row]], [row])[0] for row in range(20)]
    assert bot.act_seeded(*rows, np.arange(20)).tolist() == alone
    assert alone[2] == PASS
    assert alone != bot.base.act_batch(*rows).tolist()


def test_a_race_leaves_the_base_pick_only_for_a_clear_gain():
    race = Race(np.array([10, 11, 12, 13]), np.array([0, 0.1, 0.1, 0.1]), 48, patience=1.0)
    assert race.samples_wanted(3) == 4
    small, noisy, worse = [0.05] * 4, [2, -2, 2, -1], [-1] * 4
    race.record(np.array([[0] * 4, small, noisy, worse]))
    assert (race.best, race.actions.tolist(), race.samples_wanted(2)) == (10, [10, 12], 8)
    race.record(np.array([[0] * 8, [1] * 8]))
    assert race.best == 12


def test_a_race_stops_when_only_the_base_pick_is_left():
    race = Race(np.array([10, 11]), np.zeros(2), 48, patience=1.0)
    race.record(np.array([[0, 0], [-1, -1]]))
    assert (race.best, race.samples_wanted(2)) == (10, 0)
