"""Configs and runs of earlier releases, and files that have changed since a run read them."""

import contextlib
import shutil
import tomllib

import pytest
import tomli_w
from helpers import STORED
from models import model_of
from runs import BRIEF, TINY, launch, recorded, resume

from agents.models.playable import SHIPPED
from train.running.checkpoint import Checkpoint
from train.settings import make_config, read_settings
from train.settings.migration import Past, migrated

FIRST, SECOND, THIRD, FOURTH = (
    tomllib.loads((STORED / f"{name}.toml").read_text("utf-8"))
    for name in ("config-v1", "config-v1-from-pretrained", "run-quick-forks/config", "config-v2")
)
FROM_PRETRAINED = BRIEF | {"updates": 1, "init": "pretrained", "opponents": "pretrained+sample"}
FROZEN = {"init": "pretrained-v2", "opponents": ["pretrained-v2+sample"]}


def read(folder, settings):
    (folder / "old.toml").write_text(tomli_w.dumps(settings), encoding="utf-8")
    return read_settings(folder / "old.toml")


@pytest.fixture
def earlier_release(monkeypatch):
    """A block in which `pretrained` is `pretrained-v2`."""

    @contextlib.contextmanager
    def block():
        with monkeypatch.context() as patches:
            patches.setitem(SHIPPED, "pretrained", SHIPPED["pretrained-v2"])
            yield

    return block()


def test_the_stored_checkpoint_and_config_say_what_was_used():
    checkpoint = Checkpoint(STORED / "checkpoint-v1.safetensors")
    config = checkpoint.config
    assert (checkpoint.progress.update, config.width, config.warm_start) == (3, 4, 0)
    widths = dict.fromkeys(["width", "action_width", "critic_width"], 4)
    assert make_config(read_settings(STORED / "config-v1.toml")[0] | widths) == config


@pytest.mark.parametrize(("old", "name"), [(FIRST, "pretrained-v1"), (SECOND, "pretrained-v2")])
def test_a_run_that_began_with_pretrained_begins_with_that_same_model(tmp_path, old, name):
    read(tmp_path, old | {"init": "pretrained"})
    launch({"updates": 1}, tmp_path / "run", tmp_path / "old.toml")
    assert recorded(tmp_path / "run").items() >= {"init": name, "width": 192}.items()


@pytest.mark.parametrize(("old", "name"), [(SECOND, "v2"), (THIRD, "v3"), (FOURTH, "v3")])
def test_an_earlier_releases_players_stay_the_models_that_they_were(tmp_path, old, name):
    players = ["{}+search", "pretrained-v1", "random+only@bid+else@{}", "my/pretrained"]
    given, frozen = ([x.format(y) for x in players] for y in ("pretrained", f"pretrained-{name}"))
    settings, notes = read(tmp_path, old | {"opponents": given, "eval_against": given})
    assert settings["opponents"] == settings["eval_against"] == frozen
    assert notes.count(f"this run's pretrained is now called pretrained-{name}") == 1


@pytest.mark.parametrize("old", [THIRD, FOURTH])
def test_an_earlier_releases_classic_model_stays_the_one_that_it_was(tmp_path, old):
    given = {"init": "pretrained-classic", "opponents": ["pretrained-classic+sample", "pretrained"]}
    settings, _ = read(tmp_path, old | given)
    assert settings["init"] == "pretrained-classic-v1"
    assert settings["opponents"] == ["pretrained-classic-v1+sample", "pretrained-v3"]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_config_that_a_person_wrote_means_the_best_model(tmp_path, version):
    assert read(tmp_path, {"version": version, "init": "pretrained"})[0]["init"] == "pretrained"


def test_a_config_says_when_its_model_is_unknown_here(tmp_path):
    settings, (note,) = read(tmp_path, {"init": "pretrained", "sha256": {"pretrained": "0" * 64}})
    assert settings == {"init": "pretrained"} and "another model" in note


def test_the_stored_config_of_version_3_names_its_model_by_hash():
    assert read_settings(STORED / "config-v3.toml")[0]["init"] == "pretrained-v3"


@pytest.mark.parametrize(
    ("changes", "past", "warm_start"),
    [({"updates": 10}, (), 3), ({"updates": 99}, (), 8), ({"updates": 0}, (5, 80.0), 5)],
)
def test_the_first_releases_warm_start_stays_cut_short(changes, past, warm_start):
    stored = {name: each for name, each in FIRST.items() if name != "version"}
    settings, _ = migrated(stored | {"init": ""} | changes, Past(*past))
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
    assert (new["settings"]["forks"], recorded(tmp_path)["version"]) == (0.25, 3)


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


@pytest.mark.parametrize("keeps_config", [False, True])
def test_a_resume_calls_a_replaced_model_by_its_frozen_name(
    tmp_path, earlier_release, keeps_config
):
    with earlier_release:
        launch(FROM_PRETRAINED, tmp_path)
    if not keeps_config:
        (tmp_path / "config.toml").unlink()
    assert resume(tmp_path)["updates"] == 1
    assert resume(tmp_path, updates=2, init="pretrained")["settings"].items() >= FROZEN.items()
    resume(tmp_path, updates=3, opponents="pretrained")
    assert resume(tmp_path, updates=4)["settings"]["opponents"] == ["pretrained"]


def test_a_runs_config_repeats_it_after_its_model_is_replaced(tmp_path, earlier_release):
    with earlier_release:
        first = launch(FROM_PRETRAINED, tmp_path / "first")
    again = launch({}, tmp_path / "again", tmp_path / "first/config.toml")
    assert again["settings"] == first["settings"] | FROZEN
