"""Defaults, then a file, then flags; and config.toml tells the truth."""

import random
import shutil
import sys

import numpy as np
import pytest
import tomli_w
from helpers import ROOT
from runs import BRIEF, TINY, launch, model_bytes, recorded, resume, scalars, updates_saved

import train
from shengji_env import Rules
from train import selfplay
from train.config import Config
from train.running.checkpoint import Checkpoint
from train.running.records import read_metrics
from train.settings import (
    as_settings,
    as_toml,
    check_flags,
    find_config,
    layered,
    make_config,
    read_settings,
)

PRETRAINED_WIDTHS = {"width": 256, "action_width": 80, "critic_width": 192}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    launch(TINY | {"entropy": 0.05}, folder)
    return folder


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def edit(folder, **changes):
    settings = {
        key: value for key, value in (recorded(folder) | changes).items() if value is not None
    }
    text = "# my note\n" + tomli_w.dumps(settings)
    (folder / "config.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")


def config_from(monkeypatch, words):
    monkeypatch.setattr(sys, "argv", ["selfplay", *words])
    options = selfplay.parse_options()
    file = read_settings(find_config(options.config))[0] if options.config else {}
    config = make_config(layered(file, flags := selfplay.flags_in(options)))
    return config, flags


def test_under_init_the_models_own_widths_are_recorded(tmp_path):
    launch(BRIEF | {"init": "pretrained", "updates": 1}, tmp_path)
    assert recorded(tmp_path).items() >= (PRETRAINED_WIDTHS | {"warm_start": 0}).items()
    assert "minutes" not in recorded(tmp_path)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"init": "pretrained", "width": 64}, "width is 64, but pretrained has 256"),
        ({"init": "pretrained", "critic_width": 96}, "critic_width is 96"),
        ({"init": "pretrained", "network": "networks:Network"}, "the built-in network"),
        ({"init": "pretrained", "warm_start": 2}, "would overwrite"),
        ({"network": "networks:Network", "width": 64}, "width has no effect"),
        ({"warm_start": 4}, "warm_start is 4, but updates is only 3"),
        ({"minutes": 2.0}, "minutes has no effect"),
        ({"warm_start": 3, "forks": 0.5}, "forks has no effect when all 3 updates are the warm"),
        ({"objective": "objectives:Thinned", "forks": 0.5}, "forks has no effect with objective"),
        ({"fork_depth": "deep"}, "all forks are now deep"),
        ({"workers": 5}, "5 processes cannot share 4 deals"),
    ],
)
def test_a_setting_that_cannot_be_honoured_is_refused(tmp_path, settings, message):
    with pytest.raises(ValueError, match=message):
        launch(BRIEF | settings, tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("given", "made"), [({"warm_start": 3}, 3), ({}, 1)])
def test_the_recorded_warm_start_is_the_one_made(tmp_path, given, made):
    launch(BRIEF | {"updates": 4} | given, tmp_path)
    assert len(scalars(tmp_path)["losses/imitation"]) == recorded(tmp_path)["warm_start"] == made


@pytest.mark.parametrize(("asked", "after"), [(0, []), (1, [4]), (2, [2, 4]), (9, [1, 2, 3, 4])])
def test_evaluations_are_evenly_spaced_and_at_most_one_an_update(tmp_path, asked, after):
    launch(TINY | {"updates": 4, "evaluations": asked, "eval_deals": 2}, tmp_path)
    assert [
        row["update"] for row in read_metrics(tmp_path) if "strength/heuristic_mean" in row
    ] == after
    assert (tmp_path / "best.safetensors").exists() == bool(after)


def test_resume_honours_edits_and_keeps_the_file(run):
    edit(run, updates=5, learning_rate=1e-4)
    edited = (run / "config.toml").read_bytes()
    resume(run)
    assert updates_saved(run) == 5
    assert Checkpoint(run / "checkpoint.safetensors").config.learning_rate == 1e-4
    assert (run / "config.toml").read_bytes() == edited
    edit(run, updates=9, gae_lambda=0.1)
    resume(run, updates=6)
    assert (updates_saved(run), recorded(run)["updates"], recorded(run)["gae_lambda"]) == (
        6,
        6,
        0.1,
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"width": 16}, "width cannot change"),
        ({"seed": 1}, "seed cannot change"),
        ({"rules": {"swaps": False}}, "rules cannot change"),
        ({"warm_start": 3}, "warm_start cannot become 3"),
        ({"updates": 2}, "has made 3 already"),
        ({"updates": 0, "minutes": 1e-9}, "minutes counts the whole run"),
        ({"entropi": 0.1}, "did you mean entropy"),
    ],
)
def test_resume_refuses_what_it_cannot_honour_from_flags_or_the_file(run, changes, message):
    with pytest.raises(ValueError, match=message):
        resume(run, **changes)
    edit(run, **changes)
    edited = (run / "config.toml").read_bytes()
    with pytest.raises(ValueError, match=message):
        resume(run)
    assert (run / "config.toml").read_bytes() == edited


@pytest.mark.parametrize(
    "change", [{"endgame": 8}, {"learning_rate": 0.1}, {"opponents": "random"}]
)
def test_a_finished_run_refuses_new_settings_without_more_budget(run, change):
    before = [path.read_bytes() for path in sorted(run.glob("[!.]*"))]
    with pytest.raises(ValueError, match="would train nothing"):
        resume(run, **change)
    assert [path.read_bytes() for path in sorted(run.glob("[!.]*"))] == before


def test_a_line_that_is_deleted_keeps_its_value_and_comes_back(run):
    edit(run, entropy=None)
    resume(run)
    assert recorded(run)["entropy"] == 0.05


def test_a_runs_config_repeats_it(finished, tmp_path):
    launch({}, tmp_path, finished / "config.toml")
    assert model_bytes(tmp_path) == model_bytes(finished)


CHOICES = {
    "minutes": [0.05, 9.0],
    "updates": [0, 1, 2, 50],
    "rules": ["classic", "swaps=false"],
    "init": ["pretrained"],
    "network": ["networks:Network"],
    "objective": ["objectives:Thinned"],
    "reward": ["win", "exact"],
    "phases": ["bury", "play"],
    "stand_in": ["random"],
    "teacher": ["random", "heuristic"],
    "warm_start": [0, 5],
    "opponents": ["snapshots", "random"],
    "mixed_share": [0.0, 0.7],
    "learner_seats": [0, 2],
    "width": [128, 300],
    "forks": [0.0, 0.25, 1.0],
    "entropy": [0.02, 0.1],
}


def test_the_same_values_give_the_same_run_wherever_they_came_from(tmp_path, monkeypatch):
    stream, path = random.Random(0), tmp_path / "mine.toml"
    for _ in range(100):
        values = {x: stream.choice(each) for x, each in CHOICES.items() if stream.random() < 0.4}
        wanted = make_config(values)
        in_file = {name for name in values if stream.random() < 0.5}
        in_file -= {"updates"} if "minutes" in values.keys() - in_file else set()  # one budget
        path.write_text(tomli_w.dumps({name: values[name] for name in in_file}), encoding="utf-8")
        flags = [f"--{x.replace('_', '-')}={values[x]}" for x in values.keys() - in_file]
        assert config_from(monkeypatch, [f"--config={path}", *flags])[0] == wanted
        path.write_text(as_toml(wanted), encoding="utf-8")
        assert make_config(read_settings(path)[0]) == wanted
        spelled_out = {name: getattr(wanted, name) for name in CHOICES}
        assert make_config(spelled_out) == wanted


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("", {"forks": 0.25, "warm_start": 3}),
        ("--config quick --updates 2", {"updates": 2, "warm_start": 1}),
        ("--config quick --updates 2 --warm-start 2 --learning-rate 1", {"learning_rate": 1}),
        ("--config long --objective objectives:Thinned", {"forks": 0}),
        ("--objective objectives:Thinned --forks 0", {"forks": 0}),
        ("--config long --phases bury", {"forks": 0}),
        ("--config refine", {"init": "pretrained", "warm_start": 0}),
        ("--config best_response", {"exploited": ["pretrained"]}),
        ("--config best_response --opponents random", {"exploited": ["random"]}),
        ("--init pretrained", {"forks": 0.25, "warm_start": 0}),
        ("--init pretrained --teacher random", {"warm_start": 3}),
        ("--reward win", {"points_weight": 0}),
    ],
)
def test_a_command_gets_the_run_that_it_says(words, expected, monkeypatch):
    config, flags = config_from(monkeypatch, words.split())
    check_flags(config, flags)
    assert {name: getattr(config, name) for name in expected} == expected


def test_minutes_replace_an_earlier_budget_and_rules_add_to_earlier_ones():
    file, flags = {"updates": 9, "rules": "classic"}, {"minutes": 3.0, "rules": ["packet=5"]}
    config = make_config(layered(file, flags))
    assert (config.updates, config.minutes, config.house_rules) == (0, 3, Rules.classic(packet=5))


def test_another_runs_config_neither_narrows_nor_overwrites_trained_weights(finished, tmp_path):
    flags = {"init": "pretrained", "updates": 1, "deals": 1}
    used = launch(flags, tmp_path, finished / "config.toml")["settings"]
    assert used.items() >= (PRETRAINED_WIDTHS | {"warm_start": 0}).items()
    assert resume(tmp_path, finished / "config.toml", **flags | {"updates": 2})["updates"] == 2


def test_an_objective_on_resuming_is_the_whole_loss(run):
    resume(run, updates=4, objective="objectives:Thinned")
    assert ["losses/forks" in row for row in read_metrics(run)] == [False, True, True, False]


def test_the_learning_rate_is_imitations_too(tmp_path):
    launch(TINY | {"updates": 1, "learning_rate": 0.01}, tmp_path)
    (row,) = read_metrics(tmp_path)
    assert "losses/imitation" in row and row["schedule/learning_rate"] == 0.01


@pytest.mark.parametrize(
    "text", ['rules = "classic"', 'rules = ["classic"]', "[rules]\nclassic = true"]
)
def test_a_config_can_name_the_classic_game(text, tmp_path):
    (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    assert make_config(read_settings(tmp_path / "mine.toml")[0]).house_rules == Rules.classic()


def test_python_may_give_rules_in_any_form_and_arrays_for_lists(tmp_path):
    given = {"opponents": np.array(["random", "bots:Raises"]), "opponent_weights": np.eye(2)[0]}
    used = train.run(run_dir=tmp_path, rules="classic", mixed_share=1, **TINY, **given)["settings"]
    assert (used["rules"], used["opponent_weights"]) == (Rules.classic().to_dict(), [1, 0])
    mixed = as_settings({"mixed_rules": [Rules.classic(), {"seats": 5}, "seats=4 decks=3"]})
    assert make_config(mixed).tables[1:] == [
        Rules.classic(),
        Rules(seats=5),
        Rules(seats=4, decks=3),
    ]


def test_there_are_few_settings():
    assert len(Config.model_fields) <= 42


@pytest.mark.parametrize(
    "path", sorted((ROOT / "configs").glob("*.toml")), ids=lambda path: path.stem
)
def test_shipped_configs_read_the_same_as_windows_saves_them(path, tmp_path):
    (tmp_path / "saved.toml").write_text(
        path.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n"
    )
    assert (
        read_settings(tmp_path / "saved.toml") == read_settings(find_config(path.stem)) != ({}, [])
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("minuts = 1", "'minuts': did you mean minutes"),
        ('minutes = "five"', "minutes: .*number, not 'five'"),
        ("deals = 1.5", "deals: .*integer"),
        ("deals = true", "deals: .*integer"),
        ("minutes = nan", "minutes"),
        ("minutes = ", "line 1|end of document"),
        ("[rules]\nswops = false", "did you mean swaps"),
        ("version = 4", "version 4"),
        ('sha256 = "ab12"', "sha256 is a table"),
        ('version = 1\ndeals = "8"', "deals: .*integer"),
        ("version = 2\nclip = 0.1", "always clips"),
        ('version = "1"', "whole number, without quotes"),
        pytest.param("#" * 70_000, "limit", id="large"),
    ],
)
def test_a_bad_config_names_its_cause(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(ValueError, match=message):
        read_settings(tmp_path / "bad.toml")
