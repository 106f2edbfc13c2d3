"""Runs as data: `train.run`, `metrics.csv`, `result.json` and `train.compare`."""

import csv
import hashlib
import json
import shutil
import sys

import numpy as np
import pytest
from helpers import STORED, run_python
from models import model_of
from networks import Network
from runs import BRIEF, FINDS_TEST_CODE, TINY, model_bytes, scalars, stop_after

import train
from agents.models.playable import SHIPPED
from shengji_env import Rules
from shengji_env.provenance import provenance
from train import compare, tuning
from train.running import records

JUDGED = TINY | {"evaluations": 3, "eval_deals": 2, "final_deals": 2, "eval_against": "random"}


def test_a_run_from_python_returns_what_it_wrote(tmp_path):
    result = train.run(run_dir=str(tmp_path), **JUDGED, seed=np.int64(3), rules=Rules(swaps=False))
    stored = json.loads((tmp_path / "result.json").read_text(encoding="utf-8"))
    assert result == stored | {
        "run_dir": str(tmp_path),
        "model": str(tmp_path / "model.safetensors"),
    }
    assert result["model_sha256"] == hashlib.sha256(model_bytes(tmp_path)).hexdigest()
    assert (result["settings"]["seed"], result["settings"]["rules"]["swaps"]) == (3, False)
    assert result.items() >= provenance().items()
    assert result["stages"][0]["tuning"]["critic_lambda"] == tuning.CRITIC_LAMBDA
    with open(tmp_path / "metrics.csv", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["deals"] for row in rows] == ["12", "16", "20"]
    assert scalars(tmp_path)["strength/random_mean"] == [12, 16, 20]
    assert [bool(row["losses/imitation"]) for row in rows] == [True, False, False]
    assert float(rows[-1]["final/random_mean"]) == pytest.approx(result["final"]["random"]["mean"])


def test_only_what_a_resume_needs_holds_the_folders_that_were_typed(tmp_path):
    one, other = (tmp_path / "jo-ng" / each / "m.safetensors" for each in "ab")
    for path, name in ((one, "pretrained-v1"), (other, "pretrained-v2")):
        path.parent.mkdir(parents=True)
        shutil.copy(SHIPPED[name], path)
    players = {"teacher": other, "opponents": [other], "eval_against": [one, other]}
    result = train.run(run_dir=tmp_path / "run", **JUDGED | players | {"evaluations": 1})
    leaking = {each.name for each in tmp_path.glob("run/*") if b"jo-ng" in each.read_bytes()}
    assert leaking == {"config.toml", "checkpoint.safetensors"}
    [summary] = compare.summarise(compare.read_groups([tmp_path / "run"]), "reward")
    assert {name: each["mean"] for name, each in summary["against"].items()} == pytest.approx(
        {
            "m.safetensors": result["final"][str(one)]["mean"],
            "m.safetensors (2)": result["final"][str(other)]["mean"],
        }
    )
    stored = records.read_result(tmp_path / "run")
    assert stored.settings["opponents"] == ["m.safetensors (2)"]
    assert len(stored.stages[0].sha256) == 2


def test_a_class_stands_for_its_name_and_a_mistake_is_a_value_error(tmp_path):
    result = train.run(run_dir=tmp_path, **BRIEF | {"updates": 1}, network=Network)
    assert result["settings"]["network"] == "networks:Network"
    with pytest.raises(ValueError, match="did you mean entropy"):
        train.run(entropi=0.1)
    with pytest.raises(ValueError, match="top of a module"):
        train.run(reward=lambda outcome: outcome.rewards)


def test_ctrl_c_saves_and_stops_a_sweep_and_the_figures_go_on_from_there(tmp_path, monkeypatch):
    stop_after(monkeypatch, 2)
    with pytest.raises(KeyboardInterrupt):
        train.run(run_dir=tmp_path, **TINY)
    assert not records.read_result(tmp_path).finished
    rows = records.read_metrics(tmp_path)
    records.write_metrics(tmp_path, [*rows, {"update": 9, "deals": 99}])  # as a kill can leave
    assert train.run(run_dir=tmp_path, resume=True)["finished"]
    assert records.read_metrics(tmp_path)[:2] == rows
    assert [row["update"] for row in records.read_metrics(tmp_path)] == [1, 2, 3]


SCRIPT = """
import agents, networks, train
print("the script starts")
class Mine(networks.Network):
    pass
BRIEF = dict(deals=2, updates=1, threads=1, evaluations=0, final_deals=0)
assert train.run(workers=2, **BRIEF)["processes"] == 2
result = train.run(network=Mine, **BRIEF)
assert (result["processes"], result["settings"]["network"]) == (1, "sweep:Mine")
assert type(agents.load(result["model"]).model.policy.network) is Mine
"""


@pytest.mark.slow
def test_a_script_needs_no_main_guard_and_may_define_its_network(tmp_path):
    (tmp_path / "sweep.py").write_text(SCRIPT, encoding="utf-8")
    done = run_python("sweep.py", cwd=tmp_path, env=FINDS_TEST_CODE)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("the script starts") == 1


@pytest.mark.parametrize(("version", "deals"), [(1, 20), (2, 16)])
def test_the_stored_result_and_metrics_open(version, deals):
    folder = STORED / f"run-v{version}"
    result, rows = records.read_result(folder), records.read_metrics(folder)
    assert (result.version, result.deals, rows[-1]["deals"]) == (version, deals, deals)
    assert rows[-1]["final/random_mean"] == pytest.approx(result.final["random"]["mean"])


@pytest.fixture
def sweep(tmp_path):
    """Copies of a stored run, with other settings and known figures."""

    def add(name, figure, finished=True, **settings):
        folder = shutil.copytree(STORED / "run-v1", tmp_path / name)
        result = records.read_result(folder)
        changes = {"settings": result.settings | settings, "finished": finished}
        records.write_result(folder, result.model_copy(update=changes))
        rows = [{"update": n, "deals": 10 * n, "strength/random_mean": figure * n} for n in (1, 2)]
        records.write_metrics(folder, [rows[0], rows[1] | {"final/random_mean": figure}])

    for seed, figure in enumerate([0.1, 0.2, 0.6]):
        add(f"a{seed}", figure, seed=seed, threads=seed)
    add("a-again", 0.1, seed=0)
    add("a-stopped", 9, finished=False, seed=7)
    add("b", -1.0, entropy=0.5)
    return tmp_path


def test_compare_groups_by_settings_with_intervals_across_seeds(sweep, monkeypatch, capsys):
    picture = sweep / "curves.png"
    monkeypatch.chdir(sweep)
    for flags in ([], ["--json", "--plot", str(picture)]):
        assert not [*sweep.glob("*.png")]
        monkeypatch.setattr(sys, "argv", ["compare", str(sweep), *flags])
        compare.main()
        printed = capsys.readouterr()
        assert flags or "+0.300 [-0.357, +0.957]" in printed.out
        assert flags or ("] *" in printed.out and "the arena's interval" in printed.out)
    with pytest.raises(ValueError, match=r"curves\.png exists"):
        compare.main()
    usual, other = json.loads(printed.out)
    assert (usual["group"], usual["seeds"], other["group"]) == (
        "entropy=0.018",
        [0, 1, 2],
        "entropy=0.5",
    )
    own = {x: records.read_result(sweep / "b").final["random"][x] for x in ("low", "high")}
    assert other["against"]["random"] == own | {"mean": -1, "seeds": 1, "interval": "arena"}
    assert "a-stopped is left out" in printed.err
    assert picture.read_bytes().startswith(b"\x89PNG")
    curve = compare.plot(compare.read_groups([sweep]), "reward").axes[0].lines[0]
    assert curve.get_xydata() == pytest.approx(np.array([[0.01, 0.3], [0.02, 0.6]]))


def test_compare_names_what_it_cannot_read(sweep):
    with pytest.raises(ValueError, match="there is no run in"):
        compare.read_groups([sweep / "missing"])
    (sweep / "b/result.json").write_text('{"version": 3}', encoding="utf-8")
    with pytest.raises(ValueError, match=r"result.json.*upgrade"):
        compare.read_groups([sweep])


def test_a_result_of_a_thousand_stages_opens_and_one_past_the_limit_is_named(sweep, monkeypatch):
    stage = records.Stage(settings={"note": "x" * 3000}, updates=1, deals=1, seconds=1.0)
    result = records.read_result(sweep / "b").model_copy(update={"stages": [stage] * 1000})
    records.write_result(sweep / "b", result)
    assert records.read_result(sweep / "b") == result
    monkeypatch.setattr(records, "_LARGEST", 2**20)
    with pytest.raises(ValueError, match=r"b.result\.json.*limit"):
        compare.read_groups([sweep])


def test_from_python_a_run_says_nothing_of_what_is_next_and_can_be_silent(tmp_path, capsys):
    train.run(run_dir=tmp_path, **TINY | {"updates": 1})
    printed = capsys.readouterr()
    assert "Trained on" in printed.out and "Next:" not in printed.out and "100%" in printed.err
    train.run(run_dir=tmp_path, resume=True, updates=2, final_deals=2, progress=False)
    assert capsys.readouterr() == ("", "")


def test_a_run_whose_settings_changed_is_not_pooled_with_one_whose_did_not(tmp_path):
    for name, first in (("plain", {}), ("again", {"seed": 1}), ("curriculum", {"endgame": 8})):
        train.run(run_dir=tmp_path / name, **TINY | first | {"updates": 2})
        result = train.run(run_dir=tmp_path / name, resume=True, updates=3, endgame=0)
    stages = [(each["settings"]["endgame"], each["updates"]) for each in result["stages"]]
    assert stages == [(8, 2), (0, 3)]
    groups = {label: len(runs) for label, runs in compare.read_groups([tmp_path]).items()}
    assert sorted(groups.values()) == [1, 2] and any("endgame=8" in label for label in groups)


@pytest.mark.parametrize("role", ["eval_against", "opponents", "teacher", "init"])
def test_runs_are_kept_apart_when_a_file_that_they_name_was_replaced(tmp_path, role):
    for seed in range(2):
        model_of().save(path := tmp_path / "player.safetensors")
        settings = BRIEF | {"updates": 2, "final_deals": 2, "eval_against": "random", role: path}
        train.run(run_dir=tmp_path / "runs" / str(seed), seed=seed, **settings)
    assert len(compare.read_groups([tmp_path / "runs"])) == 2


def test_a_setting_that_only_an_earlier_stage_had_keeps_runs_apart(tmp_path):
    for seed, share in enumerate([0.2, 0.9]):
        train.run(run_dir=tmp_path / str(seed), seed=seed, mixed_share=share, **TINY)
        train.run(run_dir=tmp_path / str(seed), resume=True, updates=4, learner_seats=1)
    assert len(compare.read_groups([tmp_path])) == 2
