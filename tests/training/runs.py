"""Tiny runs, in this process or in others."""

import contextlib
import os
import subprocess
import sys
import time
import tomllib

from helpers import ROOT
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from train.running import launch as launching
from train.running.checkpoint import Checkpoint

BRIEF = {"deals": 4, "updates": 3, "workers": 1, "threads": 1, "evaluations": 0, "final_deals": 0}
TINY = BRIEF | {"width": 8, "action_width": 8, "critic_width": 8, "warm_start": 1}
FINDS_TEST_CODE = {"PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "tests")])}


def launch(settings, folder):
    return launching.launch(settings, folder, False)


def resume(folder, **settings):
    return launching.launch(settings, folder, True)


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
    events = EventAccumulator(str(folder)).Reload()
    return {tag: [event.step for event in events.Scalars(tag)] for tag in events.Tags()["scalars"]}
