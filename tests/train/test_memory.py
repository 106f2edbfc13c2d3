"""A network that carries a state through the deal, and the stream of events that it reads."""

import networks
import numpy as np
import pytest
import torch
from helpers import ROOT, game_at, random_play, size_for
from runs import assert_resumes_to_the_same_model, explored, launch, tiny, trainer_for, whole_batch

import agents
from agents.actor.recall import Recall
from agents.export import export
from agents.neural import save_model
from agents.neural.player import NeuralAgent
from shengji_env import CARD_NAMES, EVENT_KINDS, Game, Positions, public_events
from shengji_env.envs.playing import replay
from shengji_env.game.stream import logged_events, stream_lengths
from shengji_env.knowledge.guessing import sample_positions

NETWORKS = ["examples.gru:Network", "networks:Tallies"]


@pytest.fixture(autouse=True)
def examples(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)


def stream_of(game, seat):
    seen = game.observe(seat, history=True)
    return public_events(seen["observation"][None], seen["history"][None])[0]


@pytest.mark.parametrize("seed", range(8))
def test_the_stream_only_grows_holds_nothing_private_and_is_kept_by_a_sampled_deal(seed):
    start, before = game_at(size_for(seed), seed), []
    for game in random_play(start, seed, every=15):
        first, seat, seats = stream_of(game, 0), np.array([game.seat]), game.rules.seats
        assert first.tolist()[: len(before)] == before
        before, own = first.tolist(), stream_of(game, game.seat)
        first[:, 1] = (first[:, 1] - game.seat) % seats
        assert (first == own).all()  # every seat has the same one, so it is public
        sampled = sample_positions(game.observe(game.seat, history=True), 1, seed)
        for deals in (Positions.of([game]), sampled):
            assert (logged_events(*deals.memory, np.array([0]), seat)[0] == own).all()
        assert sampled.game(0).tricks == game.tricks
    played = [
        CARD_NAMES[card]
        for kind, _, card, copies, _ in stream_of(start, 0)
        if EVENT_KINDS[kind] == "play"
        for _ in range(copies)
    ]
    assert played == [card for trick in start.tricks for play in trick.plays for card in play]


def test_a_false_history_cannot_overrun_a_sampled_deals_log():
    seen = Game(0).observe(Game(0).seat, history=True)
    seen["history"] = np.tile(np.array([7, 0, 0, 1, 0], np.int8), (4000, 1))
    ends = sample_positions(seen, 2).played_by(agents.load("heuristic").compiled_mover())
    assert ends.over.all() and ends.observe(history=True)["history"][:, :, 0].all()


@pytest.mark.parametrize("network", NETWORKS)
def test_one_history_gives_one_set_of_logits_in_acting_learning_and_the_arena(network):
    trainer = trainer_for({"network": network, "mixed_share": 0.0, "deals": 2, "forks": 0.0})
    starts, played = [], trainer.collector._starts
    trainer.collector._starts = lambda *given: starts.append(played(*given)) or starts[-1]
    rollout = explored(trainer, thins=False)
    batch, agent = whole_batch(trainer, rollout), NeuralAgent(trainer.model)
    assert batch.log_prob.detach() == pytest.approx(batch.old_log_prob, abs=1e-4)
    game, picks = starts[0].game(0), rollout.samples.picks
    for pick in np.sort(picks[picks["deal"] == 0], order="order"):
        replay(game, [])
        scores = agent.probabilities(Positions.of([game]))[0]
        assert np.log(scores[pick["action"]]) == pytest.approx(pick["old_log_prob"], abs=1e-4)
        game.step(pick["action"])
    batch.log_prob.sum().backward()
    assert all(weight.grad is not None for weight in trainer.model.policy.parameters())


def test_the_actor_gives_each_seat_each_event_once():
    trainer = trainer_for({"network": "networks:Tallies", "mixed_share": 0.0, "forks": 0.0})
    explored(trainer, thins=False)
    networks.Tallies.events_read = 0
    ends = explored(trainer, thins=False).ends
    most = 6 * stream_lengths(ends.logs, np.arange(len(ends))).sum()
    assert 0.7 * most < networks.Tallies.events_read <= most


@pytest.mark.parametrize("network", NETWORKS)
def test_it_trains_with_forks_and_snapshots_and_resumes(network, tmp_path, monkeypatch):
    settings = tiny(
        {
            "network": network,
            "forks": 0.3,
            "opponents": ["snapshots"],
            "mixed_share": 1.0,
        }
    )
    assert_resumes_to_the_same_model(settings, 2, tmp_path, monkeypatch)


def test_search_and_the_review_play_it_and_export_refuses(tmp_path):
    torch.manual_seed(0)
    save_model(networks.Tallies(), path := tmp_path / "model")
    game = next(
        now
        for now in random_play(Game.draw(1), 1)
        if len(now.hand(0)) < 8 and now.tricks and len(now.legal_actions()) > 2
    )
    networks.Tallies.events_read = 0
    assert agents.load(f"{path}+search@40").action_values(game.observe(game.seat, history=True))
    assert networks.Tallies.events_read > 20 * len(stream_of(game, 0))
    assert next(agents.review.judge_moves(game, game.moves[0].seat, path)).best
    with pytest.raises(ValueError, match="keeps a memory"):
        export(path, tmp_path / "model.onnx")


def test_a_wrong_shape_gets_one_line(tmp_path):
    with pytest.raises(
        ValueError, match=r"remember in networks:ForgetsItsState must return the shapes"
    ):
        launch(tiny({"network": "networks:ForgetsItsState"}), tmp_path)


def test_outside_the_actor_a_stream_is_read_on_from_where_it_was_left():
    class Summing:
        memory_size, read = 1, 0

        def remember(self, events, memory):
            self.read += np.count_nonzero(events[..., 0])
            return memory + events.sum((1, 2))[:, None]

    streams = np.random.default_rng(0).integers(1, 9, (3, 90, 5), np.int8)
    recall = Recall(network := Summing())
    for lengths in ([0, 4, 9], [30, 4, 50], [60, 40, 90], [30, 4, 9]):  # the last is a take-back
        shown = streams * (np.arange(90) < np.array(lengths)[:, None])[..., None]
        assert recall.memories(shown)[:, 0].tolist() == shown.sum((1, 2)).tolist()
    assert network.read == 60 + 40 + 90
