"""config.toml tells the truth: a setting is honoured, or refused before training starts."""

import shutil
import sys

import pytest
import tomli_w
from helpers import ROOT, STORED
from runs import BRIEF, TINY, launch, recorded, resume, scalars, updates_saved

from agents.models import migrations
from train import selfplay
from train.config import make_config
from train.config_files import find_config, read_settings
from train.running.checkpoint import Checkpoint
from train.running.records import read_metrics
from train.running.resuming import resumed_config

PRETRAINED_WIDTHS = {"width": 256, "action_width": 80, "critic_width": 192}
FIRST_RELEASE = read_settings(STORED / "config-v1.toml", as_written=True)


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


def from_flags(monkeypatch, words):
    monkeypatch.setattr(sys, "argv", ["selfplay", *words.split()])
    return selfplay.settings_from(selfplay.parse_options())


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
def test_the_recorded_evaluations_are_the_ones_made(tmp_path, asked, after):
    launch(TINY | {"updates": 4, "evaluations": asked, "eval_deals": 2}, tmp_path)
    assert [
        row["update"] for row in read_metrics(tmp_path) if "strength/heuristic_mean" in row
    ] == after
    assert recorded(tmp_path)["evaluations"] == len(after)
    assert (tmp_path / "best.safetensors").exists() == bool(after)


def test_resume_honours_edits_and_keeps_the_file(run):
    edit(run, updates=5, learning_rate=1e-4)
    edited = (run / "config.toml").read_bytes()
    resume(run)
    assert updates_saved(run) == 5
    assert Checkpoint(run / "checkpoint.safetensors").config.learning_rate == 1e-4
    assert (run / "config.toml").read_bytes() == edited
    edit(run, updates=9, clip=0.1)
    resume(run, updates=6)
    assert (updates_saved(run), recorded(run)["updates"], recorded(run)["clip"]) == (6, 6, 0.1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"width": 16}, "width cannot change"),
        ({"seed": 1}, "seed cannot change"),
        ({"rules": {"swaps": False}}, "rules cannot change"),
        ({"warm_start": 3}, "warm_start cannot become 3"),
        ({"updates": 2}, "has made 3 already"),
        ({"updates": 0, "minutes": 1e-9}, "minutes counts the whole run"),
        ({"updates": 9, "minutes": 9.0}, "minutes has no effect"),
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


def test_resume_takes_the_files_minutes_once_updates_is_taken_away(tmp_path):
    shutil.copy(STORED / "checkpoint-v1.safetensors", tmp_path / "checkpoint.safetensors")
    shutil.copy(STORED / "config-v1.toml", tmp_path / "config.toml")
    checkpoint = Checkpoint(tmp_path / "checkpoint.safetensors")
    for updates in (0, None):
        edit(tmp_path, updates=updates, minutes=7)
        config = resumed_config(tmp_path, checkpoint, {})
        assert (config.updates, config.minutes) == (0, 7)


def test_resume_does_not_guess_what_a_deleted_line_means(run):
    edit(run, entropy=None)
    with pytest.raises(ValueError, match=r"entropy is gone, and was 0\.05"):
        resume(run)


def test_a_runs_config_repeats_it(finished):
    config = Checkpoint(finished / "checkpoint.safetensors").config
    assert make_config(read_settings(finished / "config.toml")) == config


def test_a_flag_silences_the_settings_in_a_file_that_it_replaces(monkeypatch, tmp_path):
    assert "minutes" not in from_flags(monkeypatch, "--updates 3")
    (path := tmp_path / "mine.toml").write_text("updates = 9")
    assert make_config(from_flags(monkeypatch, f"--config {path} --minutes 3")).updates == 0
    assert "width" not in from_flags(monkeypatch, "--config long --init runs/first --seed 2")
    assert "width" not in from_flags(monkeypatch, "--config long --network mine:Network")


def test_the_stored_checkpoint_and_config_say_what_was_used():
    checkpoint = Checkpoint(STORED / "checkpoint-v1.safetensors")
    config = checkpoint.config
    assert (checkpoint.progress.update, config.width, config.warm_start) == (3, 4, 0)
    widths = dict.fromkeys(PRETRAINED_WIDTHS, 4)
    assert make_config(read_settings(STORED / "config-v1.toml") | widths) == config


def test_a_second_release_config_that_began_with_pretrained_begins_with_that_same_model(tmp_path):
    launch(read_settings(STORED / "config-v1-from-pretrained.toml"), tmp_path)
    assert recorded(tmp_path).items() >= {"init": "pretrained-v2", "width": 192}.items()


def test_a_first_release_config_with_ignored_widths_still_trains(tmp_path):
    old = FIRST_RELEASE | {"init": "pretrained", "updates": 1}
    (tmp_path / "old.toml").write_text(tomli_w.dumps(old), encoding="utf-8")
    launch(read_settings(tmp_path / "old.toml"), tmp_path / "run")
    assert recorded(tmp_path / "run").items() >= PRETRAINED_WIDTHS.items()


@pytest.mark.parametrize(
    ("changes", "done", "warm_start"),
    [({"updates": 10}, (), 3), ({"updates": 99}, (), 8), ({"updates": 0}, (5, 80.0), 5)],
)
def test_the_first_releases_warm_start_stays_cut_short(changes, done, warm_start):
    old = FIRST_RELEASE | {"init": ""} | changes
    assert make_config(migrations.settings(old, *done)).warm_start == warm_start


@pytest.mark.parametrize(
    "path", sorted((ROOT / "configs").glob("*.toml")), ids=lambda path: path.stem
)
def test_shipped_configs_read_the_same_as_windows_saves_them(path, tmp_path):
    (tmp_path / "saved.toml").write_text(
        path.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n"
    )
    assert read_settings(tmp_path / "saved.toml") == read_settings(find_config(path.stem)) != {}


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
        ("version = 2", "version 2"),
        ('version = "1"', "whole number, without quotes"),
        pytest.param("#" * 70_000, "limit", id="large"),
    ],
)
def test_a_bad_config_names_its_cause(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(ValueError, match=message):
        read_settings(tmp_path / "bad.toml")
