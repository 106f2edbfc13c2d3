"""Every command on the pages of experiments and networks, run briefly, with a check of its effect."""

import copy
import importlib
import json
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import ROOT

import agents
import train
from agents.arena import compare
from agents.neural.trainable import Model
from train.collecting.collector import Collector
from train.collecting.samples import HALVED
from train.running import records
from train.running.evaluation import FINAL_SEED

PAGE = "".join(
    (ROOT / f"docs/{name}.md").read_text("utf-8") for name in ("experiments", "networks")
)
BLOCKS = [block.splitlines() for block in re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)]
BRIEFLY = "--updates 8 --warm-start 6 --deals 8 --minibatch 128 --workers 1 --threads 1"
BRIEFLY += " --evaluations 0 --final-deals 2"
GULLIBLE = "examples.flawed_bot:Gullible"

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
            module = importlib.import_module(words[1])
            is_package = hasattr(module, "__path__")
            (importlib.import_module(".__main__", words[1]) if is_package else module).main()
        else:
            monkeypatch.setattr(sys, "argv", words)
            runpy.run_path(words[0], run_name="__main__")
        return capsys.readouterr().out

    return run


def block_with(word):
    (block,) = (lines for lines in BLOCKS if any(word in line for line in lines))
    return block


# In these blocks a command needs what the one before it wrote.
CHAINS = [*map(block_with, ("friend_log_loss", "clone_then_tune", "train.compare", "all_seeing"))]
PLAIN = [line for lines in BLOCKS if lines not in CHAINS for line in lines]


@pytest.fixture
def watched(python, monkeypatch):
    """Runs a line briefly. It gives what the teacher and the policy played, and what was saved."""
    rollouts, played = [], Collector._played

    def noting(collector, actor, *arguments):
        rollout, kept = played(collector, actor, *arguments)
        rollouts.append((actor.players, rollout, copy.deepcopy(collector._model.critic)))
        return rollout, kept

    def run(line):
        monkeypatch.setattr(Collector, "_played", noting)
        python(f"{line} {BRIEFLY} --run-dir run")
        return SimpleNamespace(
            first=rollouts[-8][1],
            first_critic=rollouts[-8][2],
            lesson=rollouts[-3][1],
            players=rollouts[-1][0],
            deals=rollouts[-1][1],
            outcome=rollouts[-1][1].ends.outcome(),
            model=Model.load("run/model.safetensors"),
            final=records.read_result(Path("run")).final,
            figures=records.read_metrics(Path("run"))[-1],
        )

    return run


def is_taught_by_the_first_model(run):
    picks, inputs, targets, *_ = run.lesson.samples
    rows = np.arange(len(picks)).repeat(picks["options"])
    whole = {name: getattr(inputs, name).astype(np.float32) for name in HALVED}
    logits = agents.load("pretrained-v1").player.logits_for(inputs._replace(rows=rows, **whole))
    return np.abs(np.diff(logits - targets)[np.diff(rows) == 0]).mean() < 0.01  # rounding


def has_its_own_critic(run):
    network = getattr(run.model.critic, "network", None)
    weights = zip(run.model.critic.parameters(), run.first_critic.parameters(), strict=True)
    return type(network).__name__ == "FlatCritic" and all(
        (now != was).any() for now, was in weights
    )


def is_judged_as_in_the_arena(run):
    arena = compare("run", GULLIBLE, 2, FINAL_SEED)
    return GULLIBLE in run.final and run.final[GULLIBLE]["mean"] == arena["mean"]


def faces_five_flawed_bots(run):
    agent = getattr(run.players[1], "_lineup", SimpleNamespace(agents=[None])).agents[0]
    return type(agent).__name__ == "Gullible" and (run.deals.bot_seats.sum(1) == 5).all()


def goes_on_with_matches(run):
    levels = run.deals.ends.states["table"]["levels"]
    return np.ptp(levels, 1).all() and run.final["heuristic"]["match_win_rate"] is not None


def plays_only_endgames(run):
    return run.deals.samples.picks["in_play"].all() and len(run.deals.samples.picks) < 8 * 6 * 8


def lengthens_its_deals(run):
    """A curriculum's first deals are far shorter than its later ones."""
    first, last = (each.samples.picks for each in (run.first, run.lesson))
    return 2 * first["order"].max() < last["order"].max()


def does_not_see_who_fed_whom(run):
    return [each[:9] for each in run.model.header.hidden_features] == ["seat_fed_"] * 4


# What each experiment changes in the deals that are really played, by the words that ask for it.
EFFECTS = {
    f"--opponents {GULLIBLE} --learner-seats 1": faces_five_flawed_bots,
    f"--opponents {GULLIBLE}": is_judged_as_in_the_arena,
    "--critic": has_its_own_critic,
    "--teacher pretrained-v1": is_taught_by_the_first_model,
    "selfplay --reward win": lambda run: (run.deals.rewards == (run.outcome.rewards > 0)).all(),
    ":own_points": lambda run: np.allclose(run.deals.rewards, run.outcome.points / 80),
    "--episode match": goes_on_with_matches,
    "match --reward win": lambda run: np.array_equal(
        run.deals.rewards, run.deals.ends.states["result"]["won_match"]
    ),
    "--mixed-rules": lambda run: {*run.deals.ends.table_seats} > {6},
    "--phases bury call": lambda run: not run.deals.samples.picks["in_play"].any(),
    "--endgame 8": plays_only_endgames,
    "--starts": lengthens_its_deals,
    "--hide": does_not_see_who_fed_whom,
    "examples.gru": lambda run: getattr(run.model.policy, "memory_size", 0) > 0,
    "magnetic_mirror_descent": lambda run: run.figures.get("losses/kl_to_average", 0) > 0,
    "deep_monte_carlo": lambda run: run.figures.get("losses/squared_error", 0) > 0,
}


@pytest.mark.parametrize("line", [*PLAIN, "python -m train.selfplay"])
def test_a_run_shows_the_effects_of_its_own_settings_and_of_no_others(watched, line):
    run, asked = watched(line), [words for words in EFFECTS if words in line]
    assert asked or line.endswith("selfplay")
    assert [words for words, shows in EFFECTS.items() if shows(run)] == asked


def test_the_transformer_beats_random_and_the_built_in_estimate(python):
    assert len((ROOT / "examples/history_transformer.py").read_bytes().splitlines()) < 80
    training, measuring = block_with("friend_log_loss")
    python(f"{training} {BRIEFLY} --deals 96")
    assert compare("runs/attention", "random", 40)["low"] > 0
    assert json.loads(python(f"{measuring} --deals 200"))["gain_low"] > 0


def test_a_network_that_sees_every_hand_is_trained_and_then_distilled(python):
    for line in block_with("all_seeing"):
        python(f"{line} {BRIEFLY} --updates 3 --warm-start 2")
    players = compare("runs/all-seeing", "runs/student", 1)["players"]
    assert [each["all_seeing"] for each in players] == [True, False]
    assert "losses/imitation" in records.read_metrics(Path("runs/student"))[0]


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
