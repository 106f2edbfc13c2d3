"""Who else plays in training, who teaches, and who judges."""

import shlex
import sys

import bots
import networks
import numpy as np
import pytest
import safetensors.torch
import tomli_w
import torch
from helpers import ROOT
from runs import (
    BRIEF,
    TINY,
    assert_resumes_to_the_same_model,
    explored,
    launch,
    recorded,
    resume,
    scalars,
    trainer_for,
    whole_batch,
)

import agents
from agents.actor import NetworkPlayer
from agents.arena import compare
from agents.neural.trainable import Model
from agents.neural.trial_inputs import trial_inputs
from agents.neural.user_networks import UserPolicy
from train import tuning
from train.collecting.opponents import seat_draws, seating_for
from train.running.evaluation import FINAL_SEED, Evaluation
from train.settings import make_config

FAIR = {"all_seeing": False, "judge_all_seeing": False}


@pytest.mark.parametrize("seats", [1, 3, 5])
def test_the_learner_gets_its_seats_anywhere_and_the_opponents_share_the_deals(seats):
    config = make_config({"learner_seats": seats, "opponents": ["random", "heuristic", "search"]})
    seating = seating_for(config, seat_draws(3000, np.random.default_rng(0)), np.full(3000, 6))
    assert ((seating == 0).sum(1) == seats).all()
    assert (seating == 0).mean(0) == pytest.approx([seats / 6] * 6, abs=0.04)
    assert np.bincount(seating.max(1) - 1) / 3000 == pytest.approx([1 / 3] * 3, abs=0.04)
    assert config.judges == ["baseline", "heuristic", "random", "search"]


def test_a_best_response_meets_the_very_player_that_it_names(monkeypatch):
    asked, act = [], bots.First.act
    monkeypatch.setattr(bots.First, "act", lambda self, seen: asked.append(self) or act(self, seen))
    deals = explored(trainer_for({"learner_seats": 1, "opponents": "bots:First", "forks": 0.0}))
    assert len({*map(id, asked)}) == 5 * TINY["deals"]
    assert len({*deals.samples.picks[["deal", "seat"]].tolist()}) == TINY["deals"]


def test_every_kind_of_opponent_trains_and_repeats(tmp_path, monkeypatch):
    kinds = ["random", "pretrained+sample", "bots:GlobalRandom", "bots:Remembers"]
    settings = TINY | {"opponents": kinds, "mixed_share": 1.0, "deals": 6}
    assert_resumes_to_the_same_model(settings, 2, tmp_path, monkeypatch)


def test_a_run_with_snapshots_keeps_few_and_resumes_to_the_same_model(tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "KEPT_SNAPSHOTS", 3)
    monkeypatch.setattr(tuning, "SNAPSHOT_UPDATES", 1)
    past = {"opponents": ["snapshots"]}
    settings = TINY | past | {"updates": 8, "learner_seats": 2, "learning_rate": 0.5}
    assert_resumes_to_the_same_model(settings, 5, tmp_path, monkeypatch)
    tensors = safetensors.torch.load_file(tmp_path / "whole/checkpoint.safetensors")
    kept = [
        weight
        for name, weight in tensors.items()
        if name.startswith("snapshot.") and "trunk.w" in name
    ]
    assert len(kept) == len({weight.sum().item() for weight in kept}) == 3


def test_the_past_self_that_plays_is_one_of_the_snapshots(monkeypatch):
    monkeypatch.setattr(tuning, "KEPT_SNAPSHOTS", 2)
    monkeypatch.setattr(tuning, "SNAPSHOT_UPDATES", 1)
    trainer, met = trainer_for({"opponents": "snapshots"}), set()
    inputs, logits = trial_inputs(trainer.model.needs), []
    for update in range(20):
        torch.nn.init.constant_(trainer.ema_model.policy.trunk.bias, update)
        logits.append(
            NetworkPlayer.of(trainer.ema_model.playable(), 1).logits_for(inputs).tobytes()
        )
        (player,) = trainer.collector.opponents.players(update, np.random.default_rng(update))
        met.add(update - logits.index(player.logits_for(inputs).tobytes()))
    assert met == {0, 1}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"opponents": ["heuristic", "nobody"]}, "unknown player 'nobody'"),
        ({"opponents": "gone.safetensors"}, "no model file"),
        ({"opponents": "bots:Missing"}, "cannot load bots:Missing"),
        ({"opponents": "bots:Raises", "learner_seats": 1}, "bots:Raises raised KeyError"),
        ({"opponents": []}, "opponents: .*at least 1"),
        ({"eval_against": "snapshots"}, "unknown player"),
        ({"teacher": "nobody"}, "unknown player 'nobody'"),
        ({"teacher": "bots:Cheats"}, "bots:Cheats picked the illegal action"),
        ({"teacher": "random", "warm_start": 0}, "teacher has no effect"),
        ({"opponents": "random", "mixed_share": 0.0}, "opponents has no effect"),
        ({"learner_seats": 1, "mixed_share": 0.5}, "mixed_share has no effect"),
        ({"learner_seats": 6}, "learner_seats"),
    ],
)
def test_a_missing_player_or_a_contradiction_is_refused_before_training(
    tmp_path, settings, message
):
    with pytest.raises(ValueError, match=message):
        launch(TINY | settings, tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_the_named_judges_evaluate_as_the_arena_does(tmp_path):
    judged = {"eval_against": ["random"], "evaluations": 1, "eval_deals": 2, "final_deals": 3}
    result = launch(TINY | judged, tmp_path)
    assert [*result["final"]] == ["random"]
    assert result["final"]["random"]["mean"] == compare(tmp_path, "random", 3, FINAL_SEED)["mean"]
    assert not any("heuristic" in tag for tag in scalars(tmp_path))


def test_the_judges_pick_the_best_model_but_baseline_only_when_alone(tmp_path, monkeypatch):
    means = iter([(9, 1), (0, 3), (9, 2), (0, 1), (0, 0)])

    def judge(self, model, deals, seed):
        figures = dict.fromkeys(["low", "high", "win_rate", "match_win_rate"]) | FAIR
        return {
            name: figures | {"mean": mean}
            for name, mean in zip(("baseline", "random"), next(means), strict=True)
        }

    monkeypatch.setattr(Evaluation, "evaluate", judge)
    launch(TINY | {"eval_against": ["baseline", "random"], "evaluations": 3}, tmp_path)
    assert Model.load(tmp_path / "best.safetensors").header.notes["updates"] == 2
    resume(tmp_path, updates=4, evaluations=1, eval_against=["heuristic"])  # it scores 1 to 0
    assert Model.load(tmp_path / "best.safetensors").header.notes["updates"] == 4
    assert Evaluation(make_config({})).score({"baseline": {"mean": 7}}) == 7
    exploiting = Evaluation(make_config({"learner_seats": 1, "opponents": "random"}))
    assert exploiting.score({"heuristic": {"mean": 7}, "random": {"mean": 2}}) == 2


@pytest.mark.parametrize("change", [{"eval_deals": 3}, {"eval_against": "random"}, {"endgame": 4}])
def test_when_the_judging_changes_the_old_best_is_judged_again(tmp_path, monkeypatch, change):
    def judge(self, model, deals, seed):
        figures = dict.fromkeys(["low", "high", "win_rate", "match_win_rate"]) | FAIR
        return {"random": figures | {"mean": offset - abs(model.header.notes["updates"] - 2)}}

    monkeypatch.setattr(Evaluation, "evaluate", judge)
    offset = 0
    launch(TINY | {"evaluations": 3}, tmp_path)
    best, offset = (tmp_path / "best.safetensors").read_bytes(), 10
    resume(tmp_path, updates=4, **change)
    assert (tmp_path / "best.safetensors").read_bytes() == best


def test_a_run_stopped_where_an_evaluation_is_due_has_the_same_best(tmp_path, monkeypatch):
    settings = TINY | {"updates": 4, "evaluations": 2, "eval_deals": 2, "eval_against": "random"}
    assert_resumes_to_the_same_model(settings, 2, tmp_path, monkeypatch)
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    assert (whole / "best.safetensors").read_bytes() == (broken / "best.safetensors").read_bytes()
    assert (
        scalars(broken)["strength/random_mean"]
        == scalars(whole)["strength/random_mean"]
        == [16, 24]
    )


@pytest.mark.parametrize("name", ["pretrained", "baseline", "bots:First"])
def test_a_pupil_is_shown_its_teachers_scores_or_else_its_picks(name):
    trainer = trainer_for({"teacher": name}, policy=UserPolicy({}, networks.Network()))
    rollout = trainer.collector.watch_teacher(0, np.random.default_rng(0), None)
    batch, teacher = whole_batch(trainer, rollout), agents.load(name)
    seen = zip(batch.inputs.observations.numpy(), batch.mask.numpy(), strict=True)
    picks = [teacher.act({"observation": row, "action_mask": mask}) for row, mask in seen]
    scores = batch.targets.nan_to_num(-np.inf, neginf=-np.inf).numpy()
    assert scores.argmax(1).tolist() == picks
    assert (np.isfinite(scores).sum(1) > 1).all() == (name == "pretrained")


def test_a_named_teacher_may_teach_a_trained_model(tmp_path, capsys):
    launch(
        BRIEF | {"init": "pretrained", "teacher": "bots:Remembers", "updates": 1, "deals": 1},
        tmp_path,
    )
    assert recorded(tmp_path)["warm_start"] == len(scalars(tmp_path)["losses/imitation"]) == 1
    assert "imitates bots:Remembers" in capsys.readouterr().out


@pytest.mark.parametrize("setting", ["opponents", "teacher", "eval_against"])
def test_a_program_starts_only_if_a_flag_names_it(setting, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    program = "exec:" + shlex.join([sys.executable, "-S", str(ROOT / "tests/program.py"), "plays"])
    settings = TINY | {"endgame": 3, "updates": 2, "final_deals": 2}
    (tmp_path / "mine.toml").write_text(tomli_w.dumps({setting: program}), encoding="utf-8")
    with pytest.raises(ValueError, match=f"would start the program.*--{setting[:4]}"):
        launch(settings, tmp_path / "run", "mine.toml")
    assert not [*tmp_path.glob("*.pid")]
    launch(settings | {setting: program}, tmp_path / "run")
    assert [*tmp_path.glob("*.pid")]
    if setting != "teacher":  # whose work is done
        with pytest.raises(ValueError, match="would start the program"):
            resume(tmp_path / "run", updates=3)
    assert resume(tmp_path / "run", updates=3, **{setting: program})["finished"]
