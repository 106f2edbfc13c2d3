"""The script `shengji`, beside files and distributions that have our packages' names."""

import importlib.metadata
import importlib.util
import os

import pytest
from helpers import ROOT, assert_one_line_error, run_python

from shengji_env import commands


@pytest.fixture
def shengji(tmp_path):
    """Runs the script as pip writes it, in a folder that has a `train.py`."""
    (tmp_path / "bin").mkdir()
    (script := tmp_path / "bin/shengji").write_text("from shengji_env.commands import main\nmain()")
    (tmp_path / "train.py").touch()
    return lambda *words, path=ROOT: run_python(
        script, *words, cwd=tmp_path, env={"PYTHONPATH": str(path)}
    )


def test_every_command_names_a_module():
    assert all(importlib.util.find_spec(module) for module, _ in commands.COMMANDS.values())


def test_a_file_in_the_folder_hides_nothing(shengji):
    assert "--minutes" in shengji("train", "--help").stdout
    assert_one_line_error(shengji("trian"), "choose from train")


def test_a_file_on_the_path_is_named(shengji, tmp_path):
    done = shengji("train", path=f"{tmp_path}{os.pathsep}{ROOT}")
    assert_one_line_error(done, "train.py hides our package train")


def test_another_distribution_with_our_packages_name_is_named(monkeypatch):
    assert commands._clash("agents") is None
    owners = {"agents": ["shengji-env", "other-agents"]}
    monkeypatch.setattr(importlib.metadata, "packages_distributions", lambda: owners)
    assert "other-agents has also installed" in commands._clash("agents")
