"""Whole runs in one process: what they write, and stopping and going on."""

import errno
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
import safetensors.torch
import torch
from helpers import STORED, assert_one_line_error, run_python
from runs import (
    BRIEF,
    TINY,
    assert_resumes_to_the_same_model,
    command,
    first_model_for,
    launch,
    model_bytes,
    recorded,
    resume,
    scalars,
    started,
    stop_after,
    updates_saved,
    wait_until,
)

from agents.arena import compare
from agents.models.files import header_in, under_prefix
from agents.models.playable import PRETRAINED
from agents.names import model_file
from agents.neural import tensor_file
from agents.neural.trainable import Model
from train import selfplay
from train.optimizing.ranks import Ranks
from train.running import metrics, rank, reporting, run_folder, stopping
from train.running.checkpoint import Checkpoint
from train.running.records import read_metrics

posix_only = pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")


def test_a_short_run_learns_logs_and_says_what_next(tmp_path, capsys, monkeypatch):
    sizes = {"deals": 32, "width": 32, "action_width": 32, "minibatch": 256}
    schedule = {"warm_start": 5, "updates": 7, "evaluations": 1, "eval_deals": 2, "final_deals": 4}
    monkeypatch.setattr(sys, "argv", command(tmp_path, **TINY | sizes | schedule)[1:])
    selfplay.main()
    assert compare(str(tmp_path / "model.safetensors"), "random", 60)["low"] > 0.5
    printed = capsys.readouterr().out
    assert "against heuristic" in printed and "agents.arena" in printed
    losses = ("policy", "value", "entropy", "approx_kl", "explained_variance")
    others = "speed/deals_per_second time/acting strength/baseline_mean final/heuristic_mean"
    assert scalars(tmp_path).keys() >= {*(f"losses/{name}" for name in losses), *others.split()}
    assert {"best.safetensors", "config.toml"} <= {path.name for path in tmp_path.iterdir()}


def test_the_same_seed_and_budget_give_the_same_model(tmp_path):
    for name, seed in (("one", 1), ("again", 1), ("other", 2)):
        launch(TINY | {"seed": seed}, tmp_path / name)
    one, again, other = (model_bytes(tmp_path / name) for name in ("one", "again", "other"))
    assert one == again != other


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_finishes_the_update_and_saves(tmp_path, monkeypatch, capsys, name):
    before = signal.signal(number := getattr(signal, name), signal.default_int_handler)
    stop_after(monkeypatch, 2, number)
    try:
        launch(TINY, tmp_path)
    finally:
        signal.signal(number, before)
    assert updates_saved(tmp_path) == 2
    assert "--resume" in capsys.readouterr().out


@posix_only
def test_nohup_is_respected(tmp_path, monkeypatch):
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    stop_after(monkeypatch, 2, signal.SIGHUP)
    try:
        launch(TINY, tmp_path)
    finally:
        signal.signal(signal.SIGHUP, before)
    assert updates_saved(tmp_path) == 3


def test_only_a_later_ctrl_c_abandons_the_update(monkeypatch):
    monkeypatch.setattr(stopping, "_IMPATIENCE", 1e9)
    with stopping.stop_requests() as signals:
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)
        assert len(signals) == 2
        monkeypatch.setattr(stopping, "_IMPATIENCE", -1)
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)


@posix_only
def test_a_run_that_loses_its_terminal_and_is_killed_ends_as_if_it_had_not(tmp_path):
    settings, folder = TINY | {"updates": 16}, tmp_path / "broken"
    launch(settings, tmp_path / "whole")
    with started(command(folder, **settings)) as process:
        wait_until(lambda: updates_saved(folder) >= 1, process)
        process.stdout.close()
        process.send_signal(signal.SIGHUP)
        process.wait(120)
    stopped_at = updates_saved(folder)
    with started(command(folder, "--resume", updates=16)) as process:
        wait_until(lambda: updates_saved(folder) > min(stopped_at, 15), process)
    resume(folder)
    assert model_bytes(folder) == model_bytes(tmp_path / "whole")
    assert scalars(folder)["losses/value"] == list(range(12, 76, 4))
    assert [row["update"] for row in read_metrics(folder)] == list(range(1, 17))


def test_a_new_run_never_overwrites_an_old_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        launch(TINY, None)
    first, second = Path("runs").iterdir()
    with pytest.raises(ValueError, match="--resume"):
        launch(TINY, first)
    (tmp_path / "copy").mkdir()
    shutil.copy(second / "checkpoint.safetensors", tmp_path / "copy")
    with pytest.raises(ValueError, match="--resume"):
        launch(TINY, tmp_path / "copy")
    with run_folder.claim(first), pytest.raises(ValueError, match="another process"):
        resume(first)


def test_a_run_starts_from_a_model(tmp_path):
    launch(BRIEF | {"init": "pretrained", "learning_rate": 1e-5}, tmp_path)
    start = first_model_for(BRIEF | {"init": "pretrained"})[1].state_dict()
    assert torch.equal(start[name := min(start)], Model.load(PRETRAINED).state_dict()[name])
    end = Model.load(tmp_path / "model.safetensors").state_dict()
    assert 0 < max((start[name] - end[name]).abs().max() for name in start) < 1e-4


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_the_stored_checkpoint_resumes(tmp_path, version):
    shutil.copy(STORED / f"checkpoint-v{version}.safetensors", tmp_path / "checkpoint.safetensors")
    if config := {1: "config-v1.toml", 4: "config-v2.toml"}.get(version):
        shutil.copy(STORED / config, tmp_path / "config.toml")
    resume(tmp_path, updates=5)
    assert updates_saved(tmp_path) == 5


@pytest.mark.parametrize("version", [1, 2])
def test_an_old_checkpoint_keeps_all_of_its_optimizers_state(version):
    checkpoint = Checkpoint(path := STORED / f"checkpoint-v{version}.safetensors")
    now = checkpoint.trainer(checkpoint.config, Ranks()).descents["critic"].tensors()
    stored = under_prefix("soap.critic", safetensors.torch.load_file(path))
    for name, tensor in stored.items():
        if tensor.numel():
            found = now[
                name.replace("rotated_", "").replace(".Q.", ".basis.").replace("GG", "covariance")
            ]
            if name.endswith(".exp_avg") and found.ndim == 2:
                left, right = (now[name.replace("exp_avg", f"basis.{axis}")] for axis in (0, 1))
                found = left @ found @ right.T
            assert torch.allclose(found, tensor, atol=1e-6)
    assert now["trunk.weight.exp_avg"].any() and now["trunk.weight.step"] == stored["steps"] > 0


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (
            lambda header, tensors: tensors.pop("snapshot.0.trunk.bias"),
            "lacks snapshot.0.trunk.bias",
        ),
        (lambda header, tensors: header.update(snapshots=5), "lacks snapshot"),
        (lambda header, tensors: header.update(snapshots="1"), "damaged"),
        (lambda header, tensors: header["progress"].update(update="3"), "damaged: update"),
        (lambda header, tensors: header.update(config=[1]), "damaged"),
        (
            lambda header, tensors: tensors.update(
                {"average.policy.trunk.bias": torch.ones(8).int()}
            ),
            "type",
        ),
    ],
)
def test_a_damaged_checkpoint_gets_one_line(tmp_path, damage, message):
    data = (STORED / "checkpoint-v3.safetensors").read_bytes()
    header, tensors = header_in(data, "", "checkpoint"), safetensors.torch.load(data)
    damage(header, tensors)
    tensor_file.write(tmp_path / "checkpoint.safetensors", "checkpoint", header, tensors)
    with pytest.raises(ValueError, match=message):
        resume(tmp_path, updates=5)


def test_a_disk_that_is_full_for_a_while_costs_nothing(tmp_path, monkeypatch, capsys):
    run_update, write = rank.run_update, os.fsync

    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    def filling(trainer, progress):
        monkeypatch.setattr(metrics, "open", full if progress.update == 1 else open, raising=False)
        monkeypatch.setattr(os, "fsync", full if progress.update == 1 else write)
        return run_update(trainer, progress)

    monkeypatch.setattr(rank, "run_update", filling)
    monkeypatch.setattr(reporting, "_MOST_SECONDS_AT_RISK", 0)
    assert launch(TINY, tmp_path)["finished"]
    assert "training goes on" in capsys.readouterr().out
    assert (
        scalars(tmp_path)["losses/value"]
        == [row["deals"] for row in read_metrics(tmp_path)]
        == [12, 16, 20]
    )


def test_a_loss_that_is_not_finite_spares_the_checkpoint(tmp_path):
    launch(TINY, tmp_path)
    before = (tmp_path / "checkpoint.safetensors").read_bytes()
    with pytest.raises(ValueError, match=r"not finite.*--resume"):
        resume(tmp_path, updates=9, learning_rate=1e30)
    assert (tmp_path / "checkpoint.safetensors").read_bytes() == before


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"minutes": -1}, ["minutes"]),
        ({"config": "lng"}, ["long"]),
        ({"minuts": 1}, ["--minuts"]),
        ({"device": "cuda:99"}, ["no device"]),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(tmp_path, settings, words):
    assert_one_line_error(run_python(*command(tmp_path / "run", **settings)), *words)
    assert not (tmp_path / "run").exists()


def test_a_model_from_init_is_widened_on_request_and_resumes(tmp_path, monkeypatch):
    settings = BRIEF | {"init": "pretrained-v1", "action_width": 80, "critic_width": 170}
    assert_resumes_to_the_same_model(settings, 2, tmp_path, monkeypatch)
    widths = [recorded(tmp_path / "whole")[name + "width"] for name in ("", "action_", "critic_")]
    assert widths == [192, 80, 170]


def test_a_short_run_saves_what_it_learned(tmp_path):
    launch(BRIEF | {"init": "pretrained-v1"}, tmp_path)
    start = Model.load(model_file("pretrained-v1")[0]).policy.trunk.weight
    models = (
        Model.load(tmp_path / "model.safetensors"),
        Checkpoint(tmp_path / "checkpoint.safetensors").model(),
    )
    average, last = ((each.policy.trunk.weight - start).norm() for each in models)
    assert average > last / 2 > 0
