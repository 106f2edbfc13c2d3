"""Several ranks: they agree, and none waits for one that is gone."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from runs import (
    BRIEF,
    TINY,
    command,
    launch,
    model_bytes,
    started,
    updates_saved,
    wait_until,
)

from agents.arena import compare
from train import selfplay
from train.running import evaluation, rendezvous
from train.running import launch as launching
from train.running.processes import local_workers

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's /proc and interfaces")

LONG = TINY | {"updates": 10_000}
# It keeps the seeds of the deals that it plays, and its last weights.
RANK = """
import sys, torch
from train import selfplay
from train.collecting import collector
from train.running import rank
kept, seeds, dealt, updates = sys.argv.pop(1), [], collector.dealt, rank._run_updates
def run_updates(trainer, *arguments):
    collector.dealt = lambda own, *rest: seeds.append(int(own[0])) or dealt(own, *rest)
    final = updates(trainer, *arguments)
    torch.save([seeds, trainer.model.state_dict()], kept)
    return final
rank._run_updates = run_updates
selfplay.main()
"""
# It goes as far as choosing how to send gradients, with two GPUs mocked.
ON_A_GPU = """
import sys, torch, torch.distributed as dist
from agents.arena import compare
from train import selfplay
from train.running import evaluation
from train.running import launch
from train.running.checkpoint import Checkpoint
torch.cuda.device_count, torch.cuda.set_device = lambda: 2, lambda device: print("on", device)
torch.cuda.is_available = lambda: True
dist.new_group = lambda backend, **_: sys.exit(f"{dist.get_backend()} and then {backend}")
launch._resume = lambda *given: Checkpoint(given[2] / "checkpoint.safetensors").config.model_copy(
    update={"device": "cuda"}
)
selfplay.main()
"""


@contextlib.contextmanager
def two_ranks(store, arguments):
    with contextlib.ExitStack() as stack:
        yield [
            stack.enter_context(
                started(
                    [*arguments(rank), "--rendezvous", f"file://{store}"],
                    {"RANK": rank, "WORLD_SIZE": "2", "GLOO_SOCKET_IFNAME": "lo"},
                )
            )
            for rank in "01"
        ]


def ended(process):
    return process.communicate(timeout=400)[0], process.returncode


def children_of(process):
    children = []
    for path in Path("/proc").glob("[0-9]*/status"):
        with contextlib.suppress(OSError):
            if f"\nPPid:\t{process.pid}\n" in path.read_text():
                children.append(int(path.parent.name))
    return children


def worker_of(process):
    for child in children_of(process):
        with contextlib.suppress(OSError):
            if b"spawn_main" in Path(f"/proc/{child}/cmdline").read_bytes():
                return child
    return None


def test_two_ranks_play_different_deals_and_end_as_local_workers_do(tmp_path):
    def arguments(rank):
        return ["-c", RANK, tmp_path / rank, *command(tmp_path / f"run{rank}", **TINY)[2:]]

    with two_ranks(tmp_path / "store", arguments) as processes:
        assert [ended(process)[1] for process in processes] == [0, 0]
    (seeds, weights), (other_seeds, other_weights) = (torch.load(tmp_path / rank) for rank in "01")
    assert len({*seeds, *other_seeds}) == 6
    assert all(torch.equal(weights[name], other_weights[name]) for name in weights)
    assert not (tmp_path / "run1").exists()
    launch(TINY | {"workers": 2}, tmp_path / "local")
    assert model_bytes(tmp_path / "local") == model_bytes(tmp_path / "run0")


def test_ranks_share_a_users_objective_and_an_updates_deals(tmp_path):
    settings = TINY | {"objective": "objectives:Thinned", "deals": 5, "epochs": 2, "workers": 2}
    assert launch(settings, tmp_path).items() >= {"finished": True, "deals": 25}.items()


def test_ranks_share_an_evaluation_and_find_what_the_arena_does(tmp_path, monkeypatch):
    played, play = [], evaluation.play_shards

    def noting(contest, shards, workers):
        played.extend(shards)
        return play(contest, shards, workers)

    monkeypatch.setattr(evaluation, "play_shards", noting)
    judged = {"evaluations": 2, "eval_deals": 2, "final_deals": 40, "eval_against": "heuristic"}
    verdict = launch(TINY | judged | {"workers": 2}, tmp_path)["final"]["heuristic"]
    assert [shard.rotation for shard in played] == [0, 2, 4] * 3
    report = compare(tmp_path, "heuristic", 40, evaluation.FINAL_SEED)
    assert all(verdict[key] == report[key] for key in ("mean", "low", "high"))


def test_one_of_sruns_tasks_is_told_how_to_join_the_others(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", command(tmp_path / "run", **TINY)[1:])
    monkeypatch.setenv("SLURM_STEP_NUM_TASKS", "4")
    with pytest.raises(ValueError, match=r"a run of its own.*torchrun"):
        selfplay.main()
    monkeypatch.setenv("SLURM_STEP_NUM_TASKS", "1")
    selfplay.main()
    assert updates_saved(tmp_path / "run") == 3


def test_ranks_that_a_run_starts_listen_on_loopback_only():
    with local_workers(1, print):
        assert (os.environ["GLOO_SOCKET_IFNAME"], os.environ["NCCL_SOCKET_IFNAME"]) == ("lo", "=lo")


def test_a_worker_that_dies_as_it_starts_ends_the_run(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONHASHSEED", "no number, so Python will not start")
        with pytest.raises(ValueError, match="worker 1 died as it started"):
            launch(TINY | {"workers": 2}, tmp_path)
    launch(TINY, tmp_path)
    assert updates_saved(tmp_path) == 3


def test_a_workers_own_error_is_reported(tmp_path):
    with pytest.raises(ValueError, match=r"rank 1 failed.*only here.*--resume"):
        launch(BRIEF | {"workers": 2, "network": "networks:FailsInWorkers"}, tmp_path)


def test_a_rank_that_never_comes_is_not_waited_for_forever(tmp_path, monkeypatch):
    monkeypatch.setenv("RANK", "0")
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setattr(rendezvous, "LONGEST_WAIT", 0.1)
    with pytest.raises(ValueError, match="not all 2 ranks came"):
        launching.launch(TINY, tmp_path / "run", False, url=f"file://{tmp_path / 'store'}")
    with pytest.raises(ValueError, match="workers is 3, but WORLD_SIZE is 2"):
        launch(TINY | {"workers": 3}, tmp_path / "other")


@pytest.mark.slow
@pytest.mark.parametrize("after_updates", [0, 1])
def test_ctrl_c_ends_a_run_whose_worker_hangs(tmp_path, after_updates):
    with started(command(tmp_path, **LONG | {"workers": 2})) as process:
        worker = wait_until(lambda: worker_of(process), process)
        wait_until(lambda: updates_saved(tmp_path) >= after_updates, process)
        os.kill(worker, signal.SIGSTOP)
        try:
            for _ in range(60):
                process.send_signal(signal.SIGINT)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(3)
            assert process.returncode == 130
            assert not Path(f"/proc/{worker}").exists()
        finally:
            if process.poll() is None:
                os.kill(worker, signal.SIGKILL)


def test_after_a_rank_is_killed_the_run_resumes_through_the_same_store(tmp_path):
    folder, store = tmp_path / "run", tmp_path / "store"
    with two_ranks(store, lambda rank: command(folder, **LONG)) as (writer, other):
        wait_until(lambda: updates_saved(folder) >= 1, writer)
        other.kill()
        printed, status = ended(writer)
    assert status == 1 and "--resume" in printed and "Traceback" not in printed
    assert store.exists()
    goal = updates_saved(folder) + 1
    with two_ranks(store, lambda rank: command(folder, "--resume", updates=goal)) as processes:
        assert [ended(process)[1] for process in processes] == [0, 0]
    assert updates_saved(folder) == goal


@pytest.mark.slow
def test_resumed_ranks_agree_on_the_backend_though_only_rank_0_knows_the_device(tmp_path):
    launch(TINY, tmp_path / "run")
    arguments = ["-c", ON_A_GPU, *command(tmp_path / "run", "--resume")[2:]]
    with two_ranks(tmp_path / "store", lambda rank: arguments) as processes:
        for rank, process in enumerate(processes):
            printed = ended(process)[0]
            assert f"on cuda:{rank}" in printed and "gloo and then nccl" in printed


@pytest.fixture
def two_machines():
    """Network namespaces joined only to each other, since torchrun listens on every interface."""
    if not all(map(shutil.which, ("ip", "unshare", "nsenter"))):
        pytest.skip("needs ip, unshare and nsenter")
    with contextlib.ExitStack() as stack:

        def machine(*prefix):
            holder = subprocess.Popen(
                [*prefix, "sh", "-c", "echo made; read line"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
            stack.enter_context(holder)  # closing its input ends it
            if not holder.stdout.readline():
                pytest.skip("network namespaces cannot be made here")
            entry = [
                "nsenter",
                f"--target={holder.pid}",
                "--user",
                "--net",
                "--preserve-credentials",
            ]
            return holder.pid, entry

        _, first = machine("unshare", "--map-root-user", "--net")
        pid, second = machine(*first, "unshare", "--net")
        cable = f"ip link add wire type veth peer name wire netns {pid}"
        if subprocess.run([*first, *cable.split()]).returncode:
            pytest.skip("a veth pair cannot be made here")
        for number, entry in enumerate((first, second), 1):
            for words in (
                f"addr add 10.0.0.{number}/24 dev wire",
                "link set wire up",
                "link set lo up",
            ):
                subprocess.run([*entry, "ip", *words.split()], check=True)
        yield first, second


@pytest.mark.slow
def test_torchrun_trains_on_two_machines_through_a_kill_and_a_resume(tmp_path, two_machines):
    settings = TINY | {"updates": 30}

    @contextlib.contextmanager
    def nodes(*words, **settings):
        with contextlib.ExitStack() as stack:
            processes = []
            for node, entry in enumerate(two_machines):
                torchrun = (
                    f"-m torch.distributed.run --nnodes 2 --node-rank {node} --nproc-per-node 1"
                )
                torchrun += " --master-addr 10.0.0.1 --master-port 29500"
                arguments = [
                    *torchrun.split(),
                    *command(tmp_path / f"node{node}", *words, **settings),
                ]
                process = stack.enter_context(
                    started(arguments, {"GLOO_SOCKET_IFNAME": "wire"}, entry)
                )
                stack.callback(stop, process)
                processes.append(process)
            yield processes

    def stop(process):
        process.terminate()  # so that torchrun ends its own child
        process.wait(120)

    with nodes(**settings) as (first, second):
        wait_until(lambda: updates_saved(tmp_path / "node0") >= 1, first)
        os.kill(children_of(second)[0], signal.SIGKILL)
        printed, status = ended(first)
    assert status != 0 and "--resume" in printed
    with nodes("--resume") as processes:
        assert [ended(process)[1] for process in processes] == [0, 0]
    assert not (tmp_path / "node1").exists()
    launch(settings | {"workers": 2}, tmp_path / "local")
    assert model_bytes(tmp_path / "node0") == model_bytes(tmp_path / "local")
