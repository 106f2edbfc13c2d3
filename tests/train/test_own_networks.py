"""`--network` and `--critic`: what people write must train, or fail in one line at the start."""

import shutil
import sys

import numpy as np
import pytest
import torch
from models import model_of
from networks import Network, Spy
from runs import (
    BRIEF,
    assert_resumes_to_the_same_model,
    command,
    first_model_for,
    launch,
    model_bytes,
    recorded,
    resume,
    scalars,
    updates_saved,
)

import agents
from agents.actor.stretch import Stretch
from agents.arena import compare
from agents.neural import FeatureTensors, Labels, save_model
from agents.neural.player import NeuralAgent
from agents.registry import resolve
from shengji_env import Game, Positions, block
from train import selfplay
from train.loop import Trainer
from train.optimizing.ranks import Ranks

OWN = BRIEF | {"critic_width": 8, "network": "networks:Network"}


def test_a_users_network_trains_and_enters_the_arena(tmp_path):
    launch(OWN, tmp_path)
    assert compare(str(tmp_path / "model.safetensors"), "random", 2)["games"] == 12
    assert "width" not in recorded(tmp_path) and recorded(tmp_path)["warm_start"] == 1


def test_a_network_never_gets_an_empty_batch(tmp_path):
    """With one deal, some steps and some whole updates are the heuristic's alone."""
    scarce = {"deals": 1, "mixed_share": 1.0, "updates": 24, "warm_start": 1}
    launch(OWN | scarce | {"network": "networks:Picky"}, tmp_path)
    assert updates_saved(tmp_path) == 24


def test_unusual_layers_train_and_resume(tmp_path):
    for name in ("one", "other"):
        launch(OWN | {"network": "networks:Unusual", "updates": 2}, tmp_path / name)
        resume(tmp_path / name, updates=3)
    assert model_bytes(tmp_path / "one") == model_bytes(tmp_path / "other")


@pytest.mark.parametrize(
    ("network", "message"),
    [
        ("networks:WrongWidth", r"RuntimeError at networks.py:\d+: mat1 and mat2"),
        ("networks:Squeezes", r"shape \(N, 217\)"),
        ("networks:SpoilsItsGradient", "inplace operation"),
        ("networks:NotFinite", "not finite"),
        ("networks:LossPerRow", "dict from names to scalar tensors"),
        ("networks:LossCalledValue", "rename yours"),
        ("networks:Normalized", r"norm \(BatchNorm1d\).*use LayerNorm"),
        ("networks:Missing", "cannot load networks:Missing"),
    ],
)
def test_a_network_that_fails_leaves_nothing(tmp_path, network, message):
    with pytest.raises(ValueError, match=message):
        launch(OWN | {"network": network}, tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_run_that_fails_before_saving_an_update_does_not_block_its_folder(tmp_path):
    with pytest.raises(ValueError, match="too many"):
        launch(OWN | {"network": "networks:FailsInLargeBatches"}, tmp_path)
    launch(OWN, tmp_path)
    assert (updates_saved(tmp_path), recorded(tmp_path)["network"]) == (3, "networks:Network")
    assert len([*tmp_path.glob("events*")]) == 1


def test_without_a_home_ones_own_run_resumes_and_a_copy_runs_no_code(tmp_path, monkeypatch, capsys):
    (tmp_path / "file").touch()
    for name in ("HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "file" / "home"))
    launch(OWN, tmp_path / "mine")
    monkeypatch.setattr(sys, "argv", command(tmp_path / "mine", "--resume", updates=4)[1:])
    selfplay.main()
    assert updates_saved(tmp_path / "mine") == 4
    assert "model.safetensors@networks:Network" in capsys.readouterr().out
    copy = shutil.copytree(tmp_path / "mine", tmp_path / "copy")
    with pytest.raises(ValueError, match="if you trust it"):
        resume(copy, updates=5)
    resume(copy, updates=5, network="networks:Network")
    assert updates_saved(copy) == 5


@pytest.fixture
def spied(monkeypatch):
    monkeypatch.setattr(Spy, "calls", [])
    monkeypatch.setattr(Spy, "labels", [])
    return Spy


def test_no_label_or_hidden_card_reaches_a_networks_inputs(monkeypatch, spied):
    """Every input, in acting, imitation and PPO, is one that a seat had or follows from one."""
    shown, commit = set(), Stretch._commit

    def noting(self, number, buffers, *rows):
        for game in map(self._work.in_lanes.game, buffers.batch.decisions["lane"]):
            seen = game.observe(game.seat, True)
            events = seen["history"][seen["history"][:, 0] > 0]
            shown.add(b"".join(map(bytes, (seen["observation"], events))))
        return commit(self, number, buffers, *rows)

    config, model, _ = first_model_for(OWN | {"network": "networks:Spy", "deals": 2})
    spied.calls.clear()
    monkeypatch.setattr(Stretch, "_commit", noting)
    trainer = Trainer(config, model, Ranks())
    assert all(trainer.update(update, 0.0)["losses/sides"] > 0 for update in range(2))
    assert len(spied.calls) > 100 and len(spied.labels) > 1
    for observations, masks, history, features in spied.calls:
        for seen, events in zip(observations, history, strict=True):
            parts = (each.to(torch.int8).numpy() for each in (seen, events[events.any(1)]))
            assert b"".join(map(bytes, parts)) in shown
        for given, derived in zip(features, FeatureTensors.of(observations, masks), strict=True):
            assert torch.equal(given.half(), derived.half())  # as the warm start keeps them


def test_a_decision_with_other_hidden_cards_gives_a_network_the_same_inputs(spied):
    hands = ["H9 H9 S3", "HT HT H3", "C3 C4 C5", "C3 C4 C5", "D6 D7 D8", "D6 D7 SA"]
    agent = NeuralAgent(model_of(Spy()))
    for others in (hands[1:], hands[:0:-1]):
        agent.act(Game.from_position([hands[0], *others], calls="HT#1 SA#1").observe(0, True))
    one, other = ([*inputs[:3], *inputs[3]] for inputs in spied.calls)
    assert all(map(torch.equal, one, other))


def test_a_network_that_asks_sees_every_hand_is_marked_and_can_teach_a_fair_one(tmp_path):
    seeing, fair = tmp_path / "seeing", tmp_path / "fair"
    launch(OWN | {"network": "examples.all_seeing:Network", "updates": 2}, seeing)
    launch(BRIEF | {"init": "pretrained", "teacher": str(seeing), "updates": 1}, fair)
    assert [b"sees_all_hands" in model_bytes(each) for each in (seeing, fair)] == [True, False]
    assert [resolve(each).all_seeing for each in (seeing, fair)] == [True, False]

    agent, hands = agents.load(seeing), ["H9 H9 S3", "HT HT H3", "C3 C4 C5", "D6 D7 D8"]
    games = [
        Game.from_position([hands[0], *x, *hands[2:]], calls="HT#1 SA#1")
        for x in (hands[1:], hands[:0:-1])
    ]
    one, other = (agent.probabilities(Positions.of([game])) for game in games)
    assert not np.array_equal(one, other)
    with pytest.raises(ValueError, match="action_mask, state"):
        agent.act(games[0].observe(0))
    with pytest.raises(ValueError, match="cannot build on a player that sees them"):
        agents.SearchAgent(agent)


def test_a_parameter_called_states_does_not_ask_for_them():
    class Recurrent(Spy):
        def forward(self, observations, masks, states=None):
            assert states is None
            return masks * 0.0

    NeuralAgent(model_of(Recurrent())).act(
        Game.draw(0).observe(Game.draw(0).seat) | {"state": Game.draw(0).state()}
    )


def test_labels_are_the_truth_as_seen_from_the_seat_that_moved(tmp_path, spied):
    launch(OWN | {"network": "networks:Spy", "reward": "exact"}, tmp_path)
    assert scalars(tmp_path).keys() >= {"losses/sides"}
    seen = torch.cat([each for each, _ in spied.labels])
    labels = Labels(*map(torch.cat, zip(*(each for _, each in spied.labels), strict=True)))
    assert torch.equal(labels.hands[:, 0], block(seen, "hand"))
    playing = block(seen, "phase")[:, 4] > 0
    accounted = (
        labels.hands.sum(1) + labels.bottom + block(seen, "played").sum(1) + block(seen, "picks")
    )
    assert (accounted[playing] == 4).all()
    assert (labels.dealer_side >= block(seen, "dealer_side"))[playing].all()
    assert (labels.dealer_side > block(seen, "dealer_side"))[playing].any()
    same_side = labels.dealer_side == labels.dealer_side[:, :1]
    assert torch.equal(labels.rewards == labels.rewards[:, :1], same_side)


def test_a_users_critic_trains_resumes_and_serves_search(tmp_path, monkeypatch):
    settings = BRIEF | {"critic": "networks:Critic", "network": "networks:Network"}
    assert_resumes_to_the_same_model(settings, 2, tmp_path, monkeypatch)
    first = first_model_for(settings)[1].critic.network.layer.weight
    assert not torch.equal(agents.load(tmp_path / "whole").model.critic.network.layer.weight, first)
    game = Game.from_position(["H3 H4 S5 S6 S7", "H5 H6 D6 D7 D8"] * 3)
    searcher = agents.load(f"{tmp_path / 'whole'}+search@30")
    assert searcher.act(game.observe(0)) in game.legal_actions()

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "another user"))
    with pytest.raises(ValueError, match="'networks:Critic'; if you trust"):
        agents.load(f"{tmp_path / 'whole'}@networks:Network")
    assert agents.load(f"{tmp_path / 'whole'}@networks:Network@networks:Critic").model.critic


def test_a_saved_network_is_tuned_as_it_is_and_may_get_a_new_critic(tmp_path):
    save_model(network := Network(), tmp_path / "clone")
    start = {"init": str(tmp_path / "clone"), "critic": "networks:Critic", "learning_rate": 1e-5}
    launch(BRIEF | start, tmp_path / "run")
    tuned = agents.load(tmp_path / "run").model.policy.network
    assert 0 < (tuned.layer.weight - network.layer.weight).abs().max() < 1e-4


def test_a_critic_of_the_wrong_shape_is_refused(tmp_path):
    with pytest.raises(
        ValueError, match=r"values of shape \(N, 6\), but for N = 2 it returned \(2, 1\)"
    ):
        launch(BRIEF | {"critic": "networks:critic_of_one_seat"}, tmp_path)


@pytest.mark.parametrize("teacher", [{}, {"teacher": "heuristic"}])
def test_loaded_weights_get_no_warm_start_unless_asked_and_need_their_file_no_more(
    tmp_path, monkeypatch, teacher
):
    monkeypatch.setenv("TEST_WEIGHTS", str(weights := tmp_path / "weights.pt"))
    torch.save(Network().state_dict(), weights)
    launch(OWN | {"network": "networks:from_file"} | teacher, run := tmp_path / "run")
    assert (
        ("losses/imitation" in scalars(run)) == bool(teacher) == bool(recorded(run)["warm_start"])
    )
    weights.unlink()
    assert resume(run, updates=4)["finished"]
    assert compare(run, "random", 2)["games"] == 12
