"""Tiny runs, in this process or in others."""

import contextlib
import os
import signal
import subprocess
import sys
import time
import tomllib

import numpy as np
import torch
from helpers import ROOT
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from agents.neural.trainable import network_of
from train.collecting.estimates import estimate
from train.collecting.experience import Experience
from train.loop import Trainer
from train.optimizing.ranks import Ranks
from train.running import launch as launching
from train.running import rank
from train.running.checkpoint import Checkpoint
from train.running.starting import first_model
from train.settings import make_config

BRIEF = {"deals": 4, "updates": 3, "workers": 1, "threads": 1, "evaluations": 0, "final_deals": 0}
TINY = BRIEF | {"width": 8, "action_width": 8, "critic_width": 8, "warm_start": 1}
FINDS_TEST_CODE = {"PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "tests")])}


def tiny(settings):
    """A user's network has no widths."""
    return (
        BRIEF | {"critic_width": 8, "warm_start": 1} if "network" in settings else TINY
    ) | settings


def launch(settings, folder, config=None):
    return launching.launch(settings, folder, False, config)


def resume(folder, config=None, **settings):
    return launching.launch(settings, folder, True, config)


def command(folder, *words, **settings):
    flags = [
        word
        for key, value in settings.items()
        for word in (f"--{key.replace('_', '-')}", *str(value).split())
    ]
    return ["-m", "train.selfplay", "--run-dir", str(folder), *flags, *words]


@contextlib.contextmanager
def started(arguments, env=None, prefix=()):
    with subprocess.Popen(
        [*prefix, sys.executable, *arguments],
        env=os.environ | FINDS_TEST_CODE | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, process):
    deadline = time.monotonic() + 400
    while not (found := condition()):
        assert process.poll() is None, process.communicate()[0]
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def updates_saved(folder):
    path = folder / "checkpoint.safetensors"
    return Checkpoint(path).progress.update if path.exists() else -1


def model_bytes(folder):
    return (folder / "model.safetensors").read_bytes()


def recorded(folder):
    return tomllib.loads((folder / "config.toml").read_text(encoding="utf-8-sig"))


def scalars(folder):
    """For each of TensorBoard's tags, the deals played at its points."""
    events = EventAccumulator(str(folder)).Reload()
    return {tag: [event.step for event in events.Scalars(tag)] for tag in events.Tags()["scalars"]}


def first_model_for(settings):
    return first_model(make_config(settings), torch.device("cpu"))


def trainer_for(settings, **networks):
    """`networks` are a policy or a critic, to put in place of the new one."""
    config, model, _ = first_model_for(tiny(settings))
    for part, network in networks.items():
        setattr(model, part, network)
    return Trainer(config, model, Ranks())


def explored(trainer, update=0, thins=True):
    """The deals of one update of PPO, which learns nothing from them."""
    random, critic = np.random.default_rng(update), network_of(trainer.ema_model.critic)
    return trainer.collector.play(update, random, critic, thins)


def whole_batch(trainer, rollout):
    critic, models = network_of(trainer.ema_model.critic), (trainer.model, trainer.ema_model)
    found = estimate(rollout.samples.picks, rollout.rests, rollout.finals, critic, trainer.config)
    (batch,) = Experience(rollout, found, *models, np.random.default_rng(0)).minibatches(10**9)
    return batch


def stop_after(monkeypatch, updates, number=signal.SIGINT):
    """The next run gets the signal in that update."""
    run_update = rank.run_update

    def interrupted(trainer, progress):
        if progress.update + 1 == updates:
            signal.raise_signal(number)
        return run_update(trainer, progress)

    monkeypatch.setattr(rank, "run_update", interrupted)


def assert_resumes_to_the_same_model(settings, stop, folder, monkeypatch):
    launch(settings, folder / "whole")
    stop_after(monkeypatch, stop)
    assert not launch(settings, folder / "broken")["finished"]
    assert resume(folder / "broken")["finished"]
    assert model_bytes(folder / "broken") == model_bytes(folder / "whole")
