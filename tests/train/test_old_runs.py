"""Configs and runs of earlier releases, and files that have changed since a run read them."""

import shutil
import tomllib

import pytest
import tomli_w
from helpers import STORED
from models import model_of
from runs import TINY, launch, recorded, resume

from agents.models.playable import SHIPPED
from train.running.checkpoint import Checkpoint
from train.settings import make_config, read_settings
from train.settings.migration import Past, migrated

FIRST, SECOND = (
    tomllib.loads((STORED / f"{name}.toml").read_text("utf-8").partition("\n")[2])
    for name in ("config-v1", "config-v1-from-pretrained")
)


def test_the_stored_checkpoint_and_config_say_what_was_used():
    checkpoint = Checkpoint(STORED / "checkpoint-v1.safetensors")
    config = checkpoint.config
    assert (checkpoint.progress.update, config.width, config.warm_start) == (3, 4, 0)
    widths = dict.fromkeys(["width", "action_width", "critic_width"], 4)
    assert make_config(read_settings(STORED / "config-v1.toml")[0] | widths) == config


@pytest.mark.parametrize(("old", "name"), [(FIRST, "pretrained-v1"), (SECOND, "pretrained-v2")])
def test_a_run_that_began_with_pretrained_begins_with_that_same_model(tmp_path, old, name):
    text = tomli_w.dumps(old | {"version": 1, "init": "pretrained"})
    (tmp_path / "old.toml").write_text(text, encoding="utf-8")
    launch({"updates": 1}, tmp_path / "run", tmp_path / "old.toml")
    assert recorded(tmp_path / "run").items() >= {"init": name, "width": 192}.items()


def test_the_second_releases_players_stay_the_models_that_they_were():
    players = ["pretrained+search", "pretrained-v1", "random+only@bid+else@pretrained"]
    settings, notes = migrated(SECOND | {"opponents": players, "eval_against": players}, Past())
    frozen = ["pretrained-v2+search", "pretrained-v1", "random+only@bid+else@pretrained-v2"]
    assert settings["opponents"] == settings["eval_against"] == frozen and len(notes) == 3


@pytest.mark.parametrize(
    ("changes", "past", "warm_start"),
    [({"updates": 10}, (), 3), ({"updates": 99}, (), 8), ({"updates": 0}, (5, 80.0), 5)],
)
def test_the_first_releases_warm_start_stays_cut_short(changes, past, warm_start):
    settings, _ = migrated(FIRST | {"init": ""} | changes, Past(*past))
    assert make_config(settings).warm_start == warm_start


@pytest.mark.parametrize(
    ("text", "expected", "note"),
    [
        ("version = 1\ndeals = 4096", {"forks": 0, "deals": 4096, "learning_rate": 2e-3}, "PPO"),
        ("version = 1\nworkers = 4\nforks = 0", {"deals": 1024, "minibatch": 4096}, ""),
        ("version = 1\nforks = 0.5", {"forks": 0.5}, "for all together"),
        ("fork_depth = 'deep'\nworkers = 1", {"forks": 1}, ""),
        ("fork_depth = 'quick'", {"forks": 0.25}, "all forks are now deep"),
        ("points_weight = 0.0\nworkers = 1\nforks = 0", {"reward": "exact"}, ""),
        ("points_weight = 0.2", {"reward": "levels"}, "points_weight was 0.2"),
        ("version = 1\nforks = 0.5\nobjective = 'a:b'", {"forks": 0}, "the whole loss"),
        ("deals = 8", {"forks": 0.25, "deals": 8}, ""),
    ],
)
def test_an_old_config_keeps_its_meaning_or_says_what_changed(tmp_path, text, expected, note):
    (tmp_path / "old.toml").write_text(text, encoding="utf-8")
    settings, notes = read_settings(tmp_path / "old.toml")
    assert {name: getattr(make_config(settings), name) for name in expected} == expected
    assert bool(notes) == bool(note) and note in "".join(notes)


def test_a_run_with_quick_forks_says_what_replaces_them_and_begins_a_stage(tmp_path, capsys):
    shutil.copytree(STORED / "run-quick-forks", tmp_path, dirs_exist_ok=True)
    old, new = resume(tmp_path, updates=3, workers=1)["stages"]
    assert "fork_depth was quick: all forks are now deep" in capsys.readouterr().out
    assert (old["processes"], old["settings"]["deals"], new["settings"]["deals"]) == (2, 2, 4)
    assert (new["settings"]["forks"], recorded(tmp_path)["version"]) == (0.25, 2)


@pytest.mark.parametrize(
    ("setting", "player"),
    [("opponents", "{}"), ("eval_against", "{}+sample"), ("opponents", "random+only@bid+else@{}")],
)
def test_a_changed_model_file_stops_a_resume_until_it_is_named_again(tmp_path, setting, player):
    model_of().save(path := tmp_path / "player.safetensors")
    launch(TINY | {"updates": 2, setting: player.format(path)}, run := tmp_path / "run")
    model_of().save(path)
    with pytest.raises(ValueError, match=rf"player\.safetensors has changed.*--{setting[:4]}"):
        resume(run, updates=3)
    resume(run, updates=3, **{setting: player.format(path)})
    assert resume(run, updates=4)["updates"] == 4


def test_changed_code_stops_a_resume(tmp_path, monkeypatch):
    (path := tmp_path / "changing.py").write_text("def pay(outcome): return outcome.won\n")
    monkeypatch.syspath_prepend(tmp_path)
    launch(TINY | {"updates": 1, "reward": "changing:pay"}, tmp_path / "run")
    path.write_text("def pay(outcome): return ~outcome.won\n")
    with pytest.raises(ValueError, match=r"changing\.py has changed.*--reward"):
        resume(tmp_path / "run", updates=2)


def test_a_shipped_model_that_was_replaced_goes_by_its_frozen_name(tmp_path, monkeypatch):
    with monkeypatch.context() as earlier_release:
        earlier_release.setitem(SHIPPED, "pretrained", SHIPPED["pretrained-v2"])
        launch(TINY | {"updates": 2, "opponents": "pretrained+sample"}, tmp_path)
    assert resume(tmp_path, updates=3)["settings"]["opponents"] == ["pretrained-v2+sample"]
