"""`--network`: what people write must train, or fail in one line before anything is written."""

import shutil

import pytest
from runs import BRIEF, launch, model_bytes, recorded, resume, updates_saved

from agents.arena import compare

OWN = BRIEF | {"critic_width": 8, "network": "networks:Network"}


def test_a_users_network_trains_and_enters_the_arena(tmp_path):
    launch(OWN, tmp_path)
    assert compare(str(tmp_path / "model.safetensors"), "random", 2)["games"] == 12
    assert "width" not in recorded(tmp_path)


def test_a_network_never_gets_an_empty_batch(tmp_path):
    """With one deal, some steps and some whole updates are the heuristic's alone."""
    scarce = {"deals": 1, "mixed_share": 1.0, "updates": 24, "warm_start": 1}
    launch(OWN | scarce | {"network": "networks:Picky"}, tmp_path)
    assert updates_saved(tmp_path) == 24


def test_unusual_layers_train_and_resume(tmp_path):
    for name in ("one", "other"):
        launch(OWN | {"network": "networks:Unusual", "updates": 2}, tmp_path / name)
        resume(tmp_path / name, updates=3)
    assert model_bytes(tmp_path / "one") == model_bytes(tmp_path / "other")


@pytest.mark.parametrize(
    ("network", "message"),
    [
        ("networks:WrongWidth", r"RuntimeError at networks.py:\d+: mat1 and mat2"),
        ("networks:Squeezes", r"shape \(N, 217\)"),
        ("networks:SpoilsItsGradient", "inplace operation"),
        ("networks:NotFinite", "not finite"),
        ("networks:Missing", "cannot load networks:Missing"),
    ],
)
def test_a_network_that_fails_leaves_nothing(tmp_path, network, message):
    with pytest.raises(ValueError, match=message):
        launch(OWN | {"network": network}, tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_run_that_fails_before_saving_an_update_does_not_block_its_folder(tmp_path):
    with pytest.raises(ValueError, match="too many"):
        launch(OWN | {"network": "networks:FailsInLargeBatches"}, tmp_path)
    launch(OWN, tmp_path)
    assert (updates_saved(tmp_path), recorded(tmp_path)["network"]) == (3, "networks:Network")
    assert len([*tmp_path.glob("events*")]) == 1


def test_without_a_home_ones_own_run_resumes_and_a_copy_runs_no_code(tmp_path, monkeypatch, capsys):
    (tmp_path / "file").touch()
    for name in ("HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "file" / "home"))
    launch(OWN, tmp_path / "mine")
    resume(tmp_path / "mine", updates=4)
    assert updates_saved(tmp_path / "mine") == 4
    assert "model.safetensors@networks:Network" in capsys.readouterr().out
    copy = shutil.copytree(tmp_path / "mine", tmp_path / "copy")
    with pytest.raises(ValueError, match="if you trust it"):
        resume(copy, updates=5)
    resume(copy, updates=5, network="networks:Network")
    assert updates_saved(copy) == 5
