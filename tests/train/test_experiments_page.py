"""Every command in docs/experiments.md, run briefly, with a check of what it learned or printed."""

import importlib
import json
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from helpers import ROOT

import train
from agents.arena import compare
from shengji_env import Rules
from train import selfplay
from train.running import records

PAGE = (ROOT / "docs/experiments.md").read_text(encoding="utf-8")
BLOCKS = [block.splitlines() for block in re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)]
# Enough imitation to beat `random`, and then PPO.
BRIEFLY = "--updates 8 --warm-start 6 --deals 8 --minibatch 128 --workers 1 --threads 1"
BRIEFLY += " --evaluations 0 --final-deals 2"

pytestmark = pytest.mark.slow


@pytest.fixture
def python(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, beside a copy of the examples, and returns what it printed."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.syspath_prepend(tmp_path)
    train_run, short = (
        train.run,
        {"workers": 1, "eval_deals": 2, "evaluations": 1, "final_deals": 2},
    )
    monkeypatch.setattr(train, "run", lambda **settings: train_run(**settings | short))

    def run(line):
        words = shlex.split(line)[1:]
        capsys.readouterr()
        if words[0] == "-m":
            monkeypatch.setattr(sys, "argv", words[1:])
            importlib.import_module(words[1]).main()
        else:
            monkeypatch.setattr(sys, "argv", words)
            runpy.run_path(words[0], run_name="__main__")
        return capsys.readouterr().out

    return run


def block_with(word):
    (block,) = (lines for lines in BLOCKS if any(word in line for line in lines))
    return block


PLAIN = [
    line for lines in BLOCKS if all("train.selfplay" in each for each in lines) for line in lines
]


def test_no_command_on_the_page_is_left_out():
    others = [block_with(word) for word in ("friend_log_loss", "clone_then_tune", "train.compare")]
    assert len(PLAIN) + sum(map(len, others)) == sum(map(len, BLOCKS))


@pytest.mark.parametrize("line", PLAIN)
def test_a_run_has_its_settings_and_beats_random_in_its_own_setting(python, line):
    python(f"{line} {BRIEFLY} --run-dir run")
    result = records.read_result(Path("run"))
    settings, asked = result.settings, selfplay.settings_from(selfplay.parse_options())
    assert settings["rules"].items() >= asked.pop("rules", {}).items()
    assert settings.items() >= asked.items()
    assert [*result.final] == settings["eval_against"]
    assert records.read_metrics(Path("run"))[-1]["losses/approx_kl"] > 0
    suffix = f"+endgame@{settings['endgame']}" if settings["endgame"] else ""
    rules = Rules.from_dict(settings["rules"])
    deals = 1000 if suffix else 100  # an endgame decides little
    assert compare(f"run{suffix}", f"random{suffix}", deals, rules=rules)["low"] > 0


def test_the_transformer_beats_random_and_the_built_in_estimate(python):
    assert len((ROOT / "examples/history_transformer.py").read_bytes().splitlines()) < 80
    training, measuring = block_with("friend_log_loss")
    python(f"{training} {BRIEFLY} --deals 96")
    assert compare("runs/attention", "random", 40)["low"] > 0
    assert json.loads(python(f"{measuring} --deals 200"))["gain_low"] > 0


def test_the_clone_beats_random_and_is_then_tuned(python):
    writing, cloning = block_with("clone_then_tune")
    python(f"{writing} --deals 64")
    assert "against heuristic" in python(f"{cloning} --updates 1 --deals 4")
    assert compare("data/heuristic/clone.safetensors", "random", 60)["low"] > 0.5
    (run,) = Path("runs").iterdir()
    assert records.read_result(run).settings["warm_start"] == 0


def test_the_sweep_gives_two_groups_of_three_seeds(python):
    sweeping, comparing = block_with("train.compare")
    python(f"{sweeping} --updates 2 --deals 2")
    groups = json.loads(python(f"{comparing} --json"))
    assert [group["against"]["heuristic"]["seeds"] for group in groups] == [3, 3]
    assert "snapshots" in groups[1]["group"] and Path("sweep.png").stat().st_size
