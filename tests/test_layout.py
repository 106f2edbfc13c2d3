"""The shape of the source. `make lint` holds the direction of its imports."""

import graphlib
import re
import tomllib

import grimp
import pytest
from helpers import ROOT

PACKAGES = ["shengji_env", "agents", "train", "shengji_table"]


def source_of(*folders):
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    return {path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8") for path in paths}


@pytest.mark.parametrize("package", PACKAGES)
def test_no_package_has_more_than_eight_loose_modules(package):
    assert 0 < len(list((ROOT / package).glob("*.py"))) <= 8


def test_any_is_rare_outside_the_types_that_numba_needs():
    uses = [
        (name, line)
        for name, text in source_of(*PACKAGES, "benchmarks", "examples").items()
        for line in text.splitlines()
        if not line.startswith("from typing import")
        for _ in re.findall(r"(?<!Annotated\[)\bAny\b(?! [a-z]+ [a-z])", line)
    ]
    assert 0 < len(uses) < 60, uses


def test_nothing_outside_reaches_into_a_game_or_a_batch():
    reach = re.compile(r"\._(raw|origin|states|lanes|logs)\b")
    outside = source_of(*PACKAGES[1:], "benchmarks", "examples")
    assert [
        name for name, text in outside.items() if reach.search(text.replace("self._", ""))
    ] == []


def test_the_light_install_is_the_whole_one_less_training():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    training = ("lz4", "tensorboard", "tomli-w", "torch")
    lines = (ROOT / "requirements-play.txt").read_text(encoding="utf-8").splitlines()
    assert lines[1:] == [each for each in project["dependencies"] if not each.startswith(training)]


def test_no_modules_import_each_other_in_a_circle():
    """Not even for their types alone."""
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    imports = {
        name: [each for each in graph.find_modules_directly_imported_by(name) if each != name]
        for name in graph.modules
    }
    assert len([*graphlib.TopologicalSorter(imports).static_order()]) > 100


def test_the_tests_are_laid_out_as_the_source_is():
    folders = {path.parent.name for path in (ROOT / "tests").glob("*/test_*.py")}
    assert folders == {*PACKAGES}
