import threading
from collections import Counter

import numpy as np
import pytest
from models import is_at_rest

import agents
from agents.actor import Actor
from agents.rewards import smoothed_rewards
from agents.search.plans import plan_for
from agents.search.race import Race
from shengji_env import PASS, Game, Positions, block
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


def test_three_tricks_ahead_are_those_that_the_model_would_play():
    model = agents.load("pretrained")
    for seen in decisions(24)[::4]:
        samples, actions = sample_positions(seen, 3, 0), np.flatnonzero(seen["action_mask"])[:2]
        tried, expected = Positions.joined(samples.after([each] * 3) for each in actions), []
        for game in map(tried.game, range(len(tried))):
            size, values = block(seen["observation"], "hand_size"), []
            for _ in range(3):
                while not game.result and not (
                    is_at_rest(game) and block(now := game.state(), "hand_size") < size
                ):
                    game.step(model.act(game.observe(game.seat)))
                if game.result:
                    values.append(
                        smoothed_rewards(
                            np.array([game.result.rewards]), Positions.of([game]), 0.5
                        )[0]
                    )
                else:
                    size = block(now, "hand_size")
                    values.append(np.roll(model.value_states([now])[0], game.seat))
            expected.append(np.array([0.3, 0.2, 0.5]) @ values)
        movers = np.array(expected)[:, samples.seats[0]]
        assert plan_for(model).rollouts.value(samples, actions).ravel() == pytest.approx(
            movers, abs=1e-5
        )


def test_a_whole_move_of_a_searching_model_takes_a_bounded_number_of_rollouts(monkeypatch):
    bot, spent, most_picks = agents.load("pretrained+search@200"), Counter(), 0
    record = Race.record
    monkeypatch.setattr(
        Race,
        "record",
        lambda race, values: (spent.update({move: values.size}), record(race, values)),
    )
    game = Game.draw(5)
    while not game.result:
        size = block((seen := game.observe(game.seat))["observation"], "hand_size")
        move = len(game.moves), int(size)
        game.step(bot.act(seen))
        most_picks = max(most_picks, np.count_nonzero(block(seen["observation"], "picks")))
    assert most_picks >= 5 and len(spent) > 20
    assert all(rollouts <= 2.5 * 200 * min(1, 9 / size) for (_, size), rollouts in spent.items())


def test_search_picks_the_same_in_a_batch_as_alone():
    bot, seen = agents.load("search@120"), decisions(20)
    rows = [np.stack([each[key] for each in seen]) for key in ("observation", "action_mask")]
    rows[1][2] = 0
    alone = [bot.act_seeded(rows[0][[row]], rows[1][[row]], [row])[0] for row in range(20)]
    assert bot.act_seeded(*rows, np.arange(20)).tolist() == alone
    assert alone[2] == PASS
    assert alone != bot.base.act_batch(*rows).tolist()


@pytest.mark.parametrize("base", ["pretrained", "pretrained+sample", "heuristic"])
def test_search_finds_the_same_on_any_number_of_threads(base, monkeypatch):
    seen, play, callers = decisions(6), Actor.play, set()

    def noting(*arguments):
        callers.add(threading.get_ident())
        return play(*arguments)

    monkeypatch.setattr(Actor, "play", noting)
    alone, *shared = (
        [*map(agents.SearchAgent(agents.load(base), 1500, threads=threads).action_values, seen)]
        for threads in (1, 2, 5)
    )
    assert any(alone) and shared == [alone, alone] and len(callers) > 2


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
