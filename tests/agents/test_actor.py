"""The actor plays as stepping through a game does, with any players and on any threads."""

import threading
from typing import NamedTuple

import bots
import networks
import numpy as np
import pytest
from models import is_at_rest, model_of

import agents
from agents.actor import (
    Actor,
    AgentPlayer,
    NetworkPlayer,
    Player,
    RulePlayer,
    Tries,
    Until,
    lock_step,
    pile,
)
from agents.models.playable import shipped_model
from agents.networks import network
from agents.networks.inputs import Needs, critic_inputs, policy_inputs
from agents.neural.player import NeuralAgent
from shengji_env import Game, Positions, Rules, block
from shengji_env.envs.playing import play_game

pytestmark = pytest.mark.filterwarnings("ignore:this model was trained")


def deals(count):
    """Under several rules at once."""
    rules = [Rules(), Rules(teams="fixed"), Rules(swaps=False, throws=False)]
    return [Game.draw(seed, rules=rules[seed % 3]) for seed in range(count)]


def test_any_mix_of_players_makes_the_moves_that_their_agents_do():
    own = NeuralAgent(model_of(networks.FollowsHistory()))
    seated = [*map(agents.load, ("pretrained", "heuristic", "baseline")), own, bots.First()]
    players = [*(each.player for each in seated[:4]), AgentPlayer("first", bots.First)]
    games, seating = deals(6), np.random.default_rng(0).integers(5, size=(6, 6))
    ends = Actor(players).play(Positions.of(games), seating).positions
    for row, game in enumerate(games):

        def pick(now, seats=seating[row]):
            agent = seated[seats[now.seat]]
            return agent.act(now.observe(now.seat, agent is own))

        play_game(game, pick)
        assert ends.game(row).events == game.events


class Choices(NamedTuple):
    decisions: np.ndarray
    actions: np.ndarray
    first_situations: np.ndarray


def choices_in(batch, logits, positions):
    own, rows = batch.decisions, batch.first_row + np.arange(len(batch.decisions))
    assert np.array_equal(batch.inputs.rows[own["first"]], rows)
    actions = batch.inputs.actions[own["first"] + own["choice"]]
    return Choices(own.copy(), actions, batch.inputs.situation[rows, :40])


@pytest.fixture(params=["on its own thread", "on the caller's thread", "on a GPU"])
def asked(request, monkeypatch):
    """It makes the shipped policy a player that is asked in that way, and notes each batch."""
    for name in ("_WORTH_A_SHARE", "_WORTH_A_CALL"):  # so that threads share even a few deals
        monkeypatch.setattr(f"agents.actor.lock_step.{name}", 2)

    def make(temperature, batch_size):
        player, caller = NetworkPlayer.of(shipped_model(), temperature), threading.get_ident()
        player.batch_size, player.thread_safe = batch_size, "own" in request.param
        player.pinned = np.empty if "GPU" in request.param else None
        player.rows, logits = [], player.logits

        def noted(batch):
            assert player.thread_safe or threading.get_ident() == caller
            player.rows.append(len(batch.decisions))
            return logits(batch)

        player.logits = noted
        return player

    return make


def test_sampled_deals_are_the_same_on_any_threads_and_in_any_batches(asked):
    starts, found = Positions.of(deals(30)), []
    for threads, batch_size, seed in ((1, 256, 0), (3, 7, 0), (5, 64, 0), (1, 2, 0), (1, 256, 1)):
        actor = Actor([asked(1.0, batch_size), RulePlayer("heuristic", 0.2)], threads)
        ends, _, kept = actor.play(
            starts, np.arange(6) % 2, 100 * seed + np.arange(30), keep=choices_in
        )
        order = np.lexsort((kept.decisions["order"], kept.decisions["deal"]))
        found.append([ends.outcome().points.tolist(), *(each[order].tolist() for each in kept[1:])])
    assert found[0] == found[1] == found[2] == found[3] != found[4]


def test_all_threads_fill_one_batch_for_a_gpu_and_two_groups_take_turns():
    player, calls = NetworkPlayer.of(shipped_model(), 0.0), []
    player.thread_safe, player.pinned, player.batch_size = False, np.empty, 8192
    player.logits = lambda batch: (
        calls.append(batch.decisions["deal"].copy()) or 0 * batch.inputs.action[:, 0]
    )
    Actor([player], 4).play(Positions.of(deals(1)).take([0] * 2048), until=Until(cards=40))
    halves = [[*range(1024)], [*range(1024, 2048)]]
    assert [sorted(each) for each in calls[:4]] == 2 * halves


def test_looking_ahead_finds_the_same_with_recalled_picks_and_asks_for_fewer(asked):
    late = Actor([RulePlayer("heuristic")]).play(Positions.of(deals(6)), until=Until(cards=5))
    origins, actions = late.positions.observe()["action_mask"].nonzero()
    tries, critic, found, rows = Tries(origins, actions[:, None]), shipped_model().critic, [], []
    for threads, batch_size, recalls in ((1, 256, 0), (3, 5, 0), (3, 5, 2**16), (2, 16, 7)):
        actor = Actor([player := asked(0.0, batch_size)], threads, recalls)
        values = actor.look_ahead(
            late.positions,
            lambda ends, _: ends.outcome().rewards,
            tries,
            critic,
            Until(rests=3),
            (0.5, 0.3, 0.2),
        )
        found.append(values)
        rows.append(sum(player.rows))
    assert all(np.array_equal(found[0], each) for each in found) and np.isfinite(found).all()
    assert rows[0] == rows[1] > 1.1 * rows[2]


def test_a_family_shares_its_picks_loosely_on_one_thread_and_they_are_legal(asked, monkeypatch):
    late = Actor([RulePlayer("heuristic")]).play(Positions.of(deals(9)), until=Until(cards=6))
    origins, actions = late.positions.observe()["action_mask"].nonzero()
    tries, rows, ends = Tries(origins, actions[:, None], origins), [], []
    firsts, stretch = set(), lock_step.Stretch
    monkeypatch.setattr(lock_step, "Stretch", lambda *x: firsts.add(x[2].start) or stretch(*x))
    for threads, families in ((1, 0), (4, 9), (4, 9)):
        firsts.clear()
        actor = Actor([player := asked(0.0, 8)], threads, 2**12, families)
        ends.append(actor.play(late.positions, tries=tries).positions)
        rows.append(sum(player.rows))
    assert rows[0] > 1.05 * rows[1]
    assert {0} < firsts <= {*origins.searchsorted(range(9))}
    events = [[each.game(row).events for row in range(len(each))] for each in ends[1:]]
    assert events[0] == events[1]
    for row, origin in enumerate(origins):
        game = late.positions.game(origin)
        for move in ends[1].game(row).moves[game.moves_made :]:
            game.play(move.text)
        assert game.result == ends[1].game(row).result


def test_an_error_on_a_thread_reaches_the_caller(asked):
    player = asked(0.0, 2)
    player.logits = lambda batch: np.full(len(batch.inputs.actions), np.nan, np.float32)
    with pytest.raises(network.NotFinite, match="the logits of the model"):
        Actor([player], 3).play(Positions.of(deals(12)))


def test_an_agent_hears_of_each_deal_that_begins_in_its_lane():
    seeds = []

    class Notes(bots.First):
        def start_deal(self, seed):
            seeds.append(seed)

    player = AgentPlayer("notes", Notes)
    player.batch_size = 1
    Actor([player]).play(Positions.of(deals(5)), seeds=np.arange(5), until=Until(cards=30))
    assert len(seeds) == len(set(seeds)) == 5 * 6


@pytest.mark.parametrize("needs", [Needs(0), Needs.FEATURES, Needs.OBSERVATIONS, ~Needs.STATES])
def test_a_player_gets_just_the_inputs_that_it_needs_from_its_own_view(needs):
    class Last(Player):
        def logits(self, batch):
            return batch.inputs.actions.astype(np.float32)

    class Kept(NamedTuple):
        decisions: np.ndarray

    def check(batch, logits, positions):
        games = [positions.game(lane) for lane in batch.decisions["lane"]]
        assert [game.seat for game in games] == batch.decisions["seat"].tolist()
        seen = (game.observe(game.seat, True).values() for game in games)
        expected = policy_inputs(needs, *map(np.stack, zip(*seen, strict=True)))
        assert all(map(np.array_equal, batch.inputs, expected))
        return Kept(batch.decisions.copy())

    kept = Actor([Last("last", needs=needs)]).play(Positions.of(deals(2)), keep=check).kept
    orders = kept.decisions["order"][kept.decisions["deal"] == 1].tolist()
    assert orders == [*range(len(orders))] and len(orders) > 100


def test_the_rests_are_all_those_of_the_play_and_some_before_it():
    game, bot, resting = Game.draw(1), agents.load("heuristic"), []
    rests = Actor([bot.player]).play(Positions.of([game]), critic_needs=Needs.OBSERVATIONS).rests

    def pick(now):
        resting.extend([now.state()] * int(is_at_rest(now)))
        return bot.act(now.observe(now.seat))

    play_game(game, pick)
    noted = {each.tobytes() for each in rests.inputs.states}
    in_play = {each.tobytes() for each in resting if block(each, "phase")[4]}
    assert in_play < noted < {each.tobytes() for each in resting} and len(in_play) > 5
    assert np.array_equal(rests.inputs.seats, critic_inputs(rests.inputs.states).seats)


def test_deals_stop_where_they_are_told_and_keep_their_logs_and_seats_states():
    starts, actor = Positions.of(deals(6)), Actor([RulePlayer("heuristic")])
    starts.seat_states = np.arange(36).reshape(6, 6)
    late = actor.play(starts, until=Until(cards=12)).positions
    assert all(0 < len(late.game(row).hand(0)) <= 12 and late.game(row).tricks for row in range(6))
    assert np.array_equal(late.take([4]).seat_states, starts.seat_states[4:5])
    assert actor.play(starts, until=Until(seat=np.arange(6))).positions.seats.tolist() == [
        *range(6)
    ]
    assert not starts.game(0).moves


def test_a_network_that_wants_the_history_refuses_deals_without_it():
    player = NeuralAgent(model_of(networks.FollowsHistory())).player
    with pytest.raises(ValueError, match="wants the history"):
        Actor([player]).play(Positions(Positions.of(deals(1)).states))


def test_piles_give_their_parts_in_order_however_they_were_folded(monkeypatch):
    class Part(NamedTuple):
        numbers: np.ndarray
        nothing: None = None

    monkeypatch.setattr(pile, "_BLOCK_BYTES", 500)
    whole, piles = np.arange(3000).reshape(-1, 3), [pile.Pile(), pile.Pile()]
    for index, part in enumerate(np.split(whole, [*range(0, 1000, 7), 994])):
        piles[index > 60].add(Part(part.copy()))
    found = pile.emptied(piles, 2)
    assert np.array_equal(found.numbers, whole) and found.nothing is None
    assert not len(pile.emptied(piles, 2).numbers) and pile.emptied([pile.Pile()], 2) is None
