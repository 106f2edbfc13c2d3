import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from helpers import STORED, assert_one_line_error, run_python
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import agents
from agents.arena import compare
from agents.neural.model import Model
from train.checkpoint import Checkpoint
from train.launch import launch

TINY = {"deals": 4, "width": 8, "action_width": 8, "critic_width": 8, "warm_start": 1, "updates": 3}
TINY |= {"workers": 1, "threads": 1, "evaluations": 0, "eval_deals": 2, "final_deals": 0}


def command(folder, **settings):
    flags = [
        word
        for key, value in settings.items()
        for word in (f"--{key.replace('_', '-')}", str(value))
    ]
    return ["-m", "train.selfplay", "--run-dir", str(folder), *flags]


def model_bytes(folder):
    return (folder / "model.safetensors").read_bytes()


def scalars(folder):
    events = EventAccumulator(str(folder)).Reload()
    return {tag: [event.step for event in events.Scalars(tag)] for tag in events.Tags()["scalars"]}


def wait_for_update(process, folder, update):
    path, deadline = folder / "checkpoint.safetensors", time.monotonic() + 240
    while not path.exists() or Checkpoint(path).progress.update < update:
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.02)


def test_a_short_run_learns_logs_and_says_what_next(tmp_path, capsys):
    launch(
        TINY
        | {
            "deals": 64,
            "width": 32,
            "action_width": 32,
            "warm_start": 5,
            "updates": 20,
            "evaluations": 1,
            "final_deals": 4,
        },
        tmp_path,
        False,
    )
    assert compare(str(tmp_path / "model.safetensors"), "random", 60)["low"] > 0.5
    printed = capsys.readouterr().out
    assert "against heuristic" in printed and "agents.arena" in printed
    losses = [
        f"losses/{name}"
        for name in ("policy", "value", "entropy", "approx_kl", "explained_variance")
    ]
    others = [
        "speed/deals_per_second",
        "time/engine",
        "strength/baseline_low",
        "strength/heuristic_high",
    ]
    assert scalars(tmp_path).keys() >= {*losses, *others}
    assert {"best.safetensors", "config.toml"} <= {path.name for path in tmp_path.iterdir()}


@pytest.mark.slow
def test_ppo_alone_learns_from_random_weights(tmp_path):
    launch(
        TINY
        | {
            "deals": 128,
            "width": 32,
            "action_width": 32,
            "critic_width": 32,
            "warm_start": 0,
            "updates": 30,
        },
        tmp_path,
        False,
    )
    assert compare(str(tmp_path), "random", 100)["low"] > 0.5


def test_the_same_seed_and_budget_give_the_same_model(tmp_path):
    for name, seed in (("one", 1), ("again", 1), ("other", 2)):
        launch(TINY | {"seed": seed}, tmp_path / name, False)
    assert (
        model_bytes(tmp_path / "one")
        == model_bytes(tmp_path / "again")
        != model_bytes(tmp_path / "other")
    )


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
def test_a_run_that_is_stopped_and_killed_ends_as_if_it_had_not_been(tmp_path):
    settings, folder = TINY | {"updates": 24, "checkpoint_seconds": 0.2}, tmp_path / "broken"
    launch(settings, tmp_path / "whole", False)
    arguments = command(folder, **settings)
    for update, stop in ((2, signal.SIGTERM), (9, signal.SIGKILL)):
        process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, text=True)
        try:
            wait_for_update(process, folder, update)
            with pytest.raises(ValueError, match="another process"):
                launch({}, folder, True)
            process.send_signal(stop)
            assert ("--resume" in process.communicate(timeout=60)[0]) == (stop == signal.SIGTERM)
        finally:
            process.kill()
        arguments = [*command(folder), "--resume"]
    launch({}, folder, True)
    assert model_bytes(folder) == model_bytes(tmp_path / "whole")
    assert scalars(folder)["losses/value"] == list(range(1, 25))


RANK = """
import sys, torch
from pathlib import Path
from train import launch, loop, rollouts
original, seeds, batch_env = loop.train, [], rollouts.BatchEnv
rollouts.BatchEnv = lambda deals, seed, *a, **k: seeds.append(seed) or batch_env(deals, seed, *a, **k)
loop.train = lambda *a: torch.save([seeds, original(*a).model.state_dict()], sys.argv[1])
launch.launch({settings}, Path(sys.argv[2]), False, sys.argv[3])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="names the loopback interface")
def test_two_ranks_play_different_deals_and_end_with_equal_weights(tmp_path):
    processes = []
    for rank in "01":
        env = os.environ | {"RANK": rank, "WORLD_SIZE": "2", "GLOO_SOCKET_IFNAME": "lo"}
        paths = [tmp_path / rank, tmp_path / f"run{rank}", (tmp_path / "store").as_uri()]
        processes.append(
            subprocess.Popen([sys.executable, "-c", RANK.format(settings=TINY), *paths], env=env)
        )
    try:
        assert [process.wait(240) for process in processes] == [0, 0]
    finally:
        for process in processes:
            process.kill()
    (seeds, weights), (other_seeds, other_weights) = (torch.load(tmp_path / rank) for rank in "01")
    assert len({*seeds, *other_seeds}) == 6
    assert all(torch.equal(weights[name], other_weights[name]) for name in weights)
    assert not (tmp_path / "run1").exists()

    assert run_python(*command(tmp_path / "local", **TINY | {"workers": 2})).returncode == 0
    assert model_bytes(tmp_path / "local") == model_bytes(tmp_path / "run0")


def test_a_new_run_never_overwrites_an_old_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        launch(TINY, None, False)
    first, _ = Path("runs").iterdir()
    with pytest.raises(ValueError, match="--resume"):
        launch(TINY, first, False)
    with pytest.raises(ValueError, match="width cannot change"):
        launch({"width": 16}, first, True)


def test_an_update_in_which_the_policy_has_no_seat_does_no_harm(tmp_path):
    scarce = {"deals": 1, "mixed_share": 1.0, "warm_start": 0, "updates": 30}
    launch(TINY | scarce, tmp_path, False)
    assert Model.load(tmp_path / "model.safetensors").notes["updates"] == 30


def test_a_run_starts_from_a_model(tmp_path):
    launch(TINY | {"init": "pretrained", "learning_rate": 1e-5}, tmp_path, False)
    start, end = (
        agents.load("pretrained").model.state_dict(),
        Model.load(tmp_path / "model.safetensors").state_dict(),
    )
    assert 0 < max((start[name] - end[name]).abs().max() for name in start) < 1e-4


def test_the_stored_checkpoint_resumes(tmp_path):
    shutil.copy(STORED / "checkpoint-v1.safetensors", tmp_path / "checkpoint.safetensors")
    launch({"updates": 5}, tmp_path, True)
    assert Checkpoint(tmp_path / "checkpoint.safetensors").progress.update == 5


def test_a_users_network_trains_and_enters_the_arena(tmp_path):
    launch(TINY | {"network": "networks:Network"}, tmp_path, False)
    assert compare(str(tmp_path / "model.safetensors"), "random", 2)["games"] == 12


def test_a_loss_that_is_not_finite_spares_the_checkpoint(tmp_path):
    launch(TINY, tmp_path, False)
    before = (tmp_path / "checkpoint.safetensors").read_bytes()
    with pytest.raises(ValueError, match="not finite"):
        launch({"updates": 9, "learning_rate": 1e30, "checkpoint_seconds": 0.0}, tmp_path, True)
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
