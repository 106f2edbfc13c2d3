"""The examples and the manual's code, run as a user would."""

import ast
import doctest
import importlib
import json
import re

import pytest
from helpers import ROOT, run_python

import shengji_env.game.game
from shengji_env.features.reference import reference_page
from shengji_env.observation import layout_table
from train.config import Config

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def example(name, *arguments, cwd):
    done = run_python(ROOT / "examples" / f"{name}.py", *arguments, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return done.stdout


def against_random(bot, deals, cwd):
    arguments = [
        "-m",
        "agents.arena",
        bot,
        "--against",
        "random",
        "--deals",
        deals,
        "--workers",
        1,
        "--json",
    ]
    done = run_python(*arguments, cwd=cwd, env={"PYTHONPATH": str(ROOT)})
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_aec_loop_plays_a_deal(tmp_path):
    printed = example("aec_loop", cwd=tmp_path)
    rewards = ast.literal_eval(printed.splitlines()[-1]).values()
    assert (
        "Levels gained" in printed
        and max(rewards) > 0
        and sum(rewards) == pytest.approx(0, abs=0.05)
    )


def test_torchrl_learns_only_from_the_seat_that_moves(tmp_path):
    printed = example("torchrl_ppo", "--deals=1", cwd=tmp_path)
    learned, reported = map(int, re.search(r"from (\d+) picks, of (\d+)", printed).groups())
    assert reported == 6 * learned > 1000


@pytest.mark.slow
def test_cfr_and_the_trainer_near_the_small_games_equilibrium(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    monkeypatch.chdir(tmp_path)
    small = importlib.import_module("examples.small_game")
    uniform = small.by_cfr(1)  # its first average is the uniform policy
    assert small.by_cfr(30) < uniform / 4 > small.by_training("ppo", updates=60, workers=1)


def test_my_bot_beats_random(tmp_path):
    assert against_random("examples.my_bot:MyBot", 80, tmp_path)["low"] > 0


def test_psro_grows_its_payoff_matrix_and_mixes_its_players(tmp_path):
    printed = example("psro", "--rounds=2", "--updates=1", "--deals=8", cwd=tmp_path)
    payoffs, weights = re.search(r"round 1: payoffs (.*), mixture \[(.*)\]", printed).groups()
    assert [*map(len, json.loads(payoffs))] == [3, 3, 3]
    assert len({each.read_bytes() for each in tmp_path.glob("runs/psro/*/model.*")}) == 2
    assert sum(map(float, weights.split())) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("name", ["all_seeing", "peeking_bot", "psro", "self_play_ppo"])
def test_an_example_imports_only_names_that_the_manual_shows(name):
    words = {*re.findall(r"\w+", " ".join(page.read_text(encoding="utf-8") for page in PAGES))}
    for line in ast.parse((ROOT / f"examples/{name}.py").read_bytes()).body:
        if isinstance(line, ast.ImportFrom) and re.match("agents|shengji|train", line.module):
            assert {each.name for each in line.names} <= words


def test_the_language_model_bot_finishes_its_deals(tmp_path):
    assert against_random("examples.language_model_bot:Bot", 6, tmp_path)["games"] == 36


def test_tianshou_trains_within_the_masks(tmp_path):
    printed = example("tianshou_dqn", "--steps=600", cwd=tmp_path)
    assert re.search(r"10 deals, 0 forfeited", printed)


@pytest.mark.slow
def test_maskable_ppo_beats_random(tmp_path):
    example("maskable_ppo", "--steps=150000", cwd=tmp_path)
    assert against_random("examples.maskable_ppo:Bot", 500, tmp_path)["low"] > 0


def test_self_play_ppo_soon_beats_random(tmp_path):
    example("self_play_ppo", "--num-iterations=12", "--num-envs=32", cwd=tmp_path)
    assert against_random("examples.self_play_ppo:Bot", 60, tmp_path)["low"] > 0.4


def test_the_manuals_seeded_pettingzoo_game_repeats(capsys):
    page = (ROOT / "docs/environment.md").read_text(encoding="utf-8")
    code, printed = re.search(r"```python\n(import pettingzoo.*?)```", page, re.DOTALL)[1], []
    for _ in range(2):
        exec(code, {})
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1] != ""


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```python" in p.read_text(encoding="utf-8")], ids=lambda p: p.name
)
def test_the_manuals_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL):
        exec(code, names)
    assert len(names) > 1


def test_docstring_examples():
    assert doctest.testmod(shengji_env.game.game) == (0, 3)


def test_the_manual_is_in_step_with_the_code():
    assert layout_table() in (ROOT / "docs/environment.md").read_text(encoding="utf-8")
    assert reference_page() == (ROOT / "docs/features.md").read_text(encoding="utf-8")
    training = (ROOT / "docs/training.md").read_text(encoding="utf-8")
    assert [name for name in Config.model_fields if f"`{name}`" not in training] == []
    for page in PAGES:
        for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), (page.name, link)


@pytest.mark.parametrize(
    "module",
    [
        "train.selfplay",
        "agents.advise",
        "agents.export",
        "agents.arena",
        "agents.dataset",
        "shengji_table",
        "shengji_env",
    ],
)
def test_every_command_has_help_even_without_utf_8(module):
    done = run_python(
        "-m", module, "--help", env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    )
    assert done.returncode == 0 and f"usage: python -m {module}" in done.stdout


def test_the_peeking_bot_is_marked_and_beats_random(tmp_path):
    report = against_random("examples.peeking_bot:Bot", 6, tmp_path)
    assert report["mean"] > 0.5 and report["players"][0]["all_seeing"]
