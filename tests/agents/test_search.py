import threading
from collections import Counter

import numpy as np
import pytest
from models import is_at_rest

import agents
from agents.actor.rewards import smoothed_rewards
from agents.actor.stretch import Stretch
from agents.players.search.moves import distinct_moves
from agents.players.search.plans import plan_for
from agents.players.search.race import Race
from shengji_env import ACTIONS, PASS, BatchAgent, Game, Positions, action_text, block, make_action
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
            expected.append(np.array([0.25, 0.4, 0.35]) @ values)
        movers = np.array(expected)[:, samples.seats[0]]
        found = plan_for(model).rollouts.value(samples, [(each,) for each in actions])
        assert found.ravel() == pytest.approx(movers, abs=1e-5)


def test_a_bury_is_worth_what_the_critic_says_at_the_first_lead():
    model, game = agents.load("pretrained"), Game.draw(1)
    while game.phase != "bury":
        game.step(model.act(game.observe(game.seat)))
    samples, expected = sample_positions(seen := game.observe(game.seat), 4, 0), []
    action = model.act(seen)
    for later in map(samples.after([action] * 4).game, range(4)):
        while later.phase != "play":
            later.step(model.act(later.observe(later.seat)))
        expected.append(np.roll(model.value_states([later.state()])[0], later.seat)[game.seat])
    found = plan_for(model).rollouts.value(samples, [(action,)])
    assert found[0] == pytest.approx(expected, abs=1e-5)
    assert len(agents.load("pretrained+search").action_values(seen)) > 1


class Ranking(BatchAgent):
    """Likes single cards in a given order."""

    def __init__(self, cards):
        self.scores = np.full(ACTIONS, -99.0)
        self.scores[[*map(make_action, cards.split())]] = -np.arange(len(cards.split()))

    def score_actions(self, observations, masks):
        return np.where(masks, self.scores, -np.inf)


@pytest.mark.parametrize(
    ("hand", "expected"),
    [
        ("C3 C4 C5 C6", ["C3 C4", "C4 C5", "C6 C4"]),  # and not C5 C4 again
        ("H7 C3 C4 C5", ["H7 C3", "C4 H7", "C5 H7"]),  # the heart must follow
    ],
)
def test_rival_moves_do_without_the_pick_that_they_challenge(hand, expected):
    game = Game.from_position(["H3 H3 D3 D4", hand, *["D5 D6 D7 D8"] * 4], trump="S")
    game.play("H3 H3")
    base, legal = Ranking(hand), np.array(game.legal_actions())
    actions = legal[np.argsort(-base.scores[legal])]
    moves = distinct_moves(base, Positions.of([game]), actions)
    assert [" ".join(action_text(each, "play") for each in move) for move in moves] == expected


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
        move = len(game.moves), 0 if game.phase == "bury" else int(size)
        game.step(bot.act(seen))
        most_picks = max(most_picks, np.count_nonzero(block(seen["observation"], "picks")))
    assert most_picks >= 5 and len(spent) > 20
    assert all(rollouts <= 1.5 * 200 * 16 / max(16, size) for (_, size), rollouts in spent.items())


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
    seen, play, callers = decisions(6), Stretch.step, set()

    def noting(*arguments):
        callers.add(threading.get_ident())
        return play(*arguments)

    monkeypatch.setattr(Stretch, "step", noting)
    alone, *shared = (
        [*map(agents.SearchAgent(agents.load(base), 1500, threads=threads).action_values, seen)]
        for threads in (1, 2, 5)
    )
    assert any(alone) and shared == [alone, alone] and len(callers) > 2


def test_a_race_leaves_the_base_pick_only_for_a_clear_gain():
    race = Race(np.array([10, 11, 12, 13]), np.array([0, 0.1, 0.1, 0.1]), 48, 1.0, 0.0)
    assert race.samples_wanted(3) == 4
    small, noisy, worse = [0.05] * 4, [2, -2, 2, -1], [-1] * 4
    race.record(np.array([[0] * 4, small, noisy, worse]))
    assert (race.best, race.actions.tolist(), race.samples_wanted(2)) == (10, [10, 12], 8)
    race.record(np.array([[0] * 8, [1] * 8]))
    assert race.best == 12


def test_a_race_stops_when_only_the_base_pick_is_left():
    race = Race(np.array([10, 11, 12]), np.zeros(3), 48, patience=1.0, least_gain=0.1)
    race.record(np.array([[0, 0], [-1, -1], [-0.05, 0.05]]))
    assert (race.best, race.samples_wanted(2)) == (10, 0)
