"""What the arena shows a player, what it reads, and what a player's mistakes can do to it."""

import copy
import functools
import hashlib
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from bots import First, FirstInBatch
from helpers import STORED, run_python

import agents
from agents.arena import Contest, compare, run, workers
from agents.dataset import writing
from agents.models.playable import PRETRAINED
from agents.players.rule_based import HeuristicAgent
from shengji_env import BatchAgent, Game, Rules, block


class Spy(BatchAgent):
    """Notes each hand that it holds at the first trick."""

    hands = defaultdict(list)

    def act_batch(self, observations, masks):
        for seen in observations:
            if (
                block(seen, "phase")[4]
                and block(seen, "hand_size") == 35
                and not block(seen, "picks").any()
            ):
                Spy.hands[self].append(block(seen, "hand").tobytes())
        return masks.argmax(1)


@pytest.mark.parametrize(
    "given", [Spy, Spy(), functools.cache(lambda: Spy())], ids=["class", "agent", "cached"]
)
def test_no_instance_is_shown_two_hands_of_a_deal(given):
    Spy.hands.clear()
    compare(given, given, 5)
    deal_of = {}
    for number in range(5):
        game, bot = Game.draw(number), First()
        while game.phase != "play":
            game.step(bot.act(game.observe(game.seat)))
        deal_of |= {
            block(game.observe(seat)["observation"], "hand").tobytes(): number for seat in range(6)
        }
    met = [[deal_of[hand] for hand in hands] for hands in Spy.hands.values()]
    assert len(met) == 36 and sum(map(len, met)) > 150
    assert all(len(set(deals)) == len(deals) for deals in met)


def test_a_model_that_is_replaced_mid_run_is_read_once(tmp_path, monkeypatch):
    path, digest = (
        tmp_path / "model.safetensors",
        hashlib.sha256(PRETRAINED.read_bytes()).hexdigest(),
    )

    def replace(*_):
        shutil.copy(STORED / "model-v1.safetensors", path)

    shutil.copy(PRETRAINED, path)
    report = run(Contest((tmp_path, "pretrained")), 4, on_progress=replace)
    assert (report["mean"], report["players"][0]["model_sha256"]) == (0, digest)

    shutil.copy(PRETRAINED, path)
    monkeypatch.setattr(writing, "DEALS_PER_SHARD", 1)
    writing.write_dataset(["pretrained"], 2, tmp_path / "shipped", 0, Rules(), False)
    save = writing.write_atomically
    monkeypatch.setattr(writing, "write_atomically", lambda *given: (replace(), save(*given)))
    writing.write_dataset([str(path)], 2, tmp_path / "live", 0, Rules(), False)
    shipped, live = (
        np.load(tmp_path / name / "shard-00001.npz")["action"] for name in ("shipped", "live")
    )
    assert np.array_equal(shipped, live) and digest in (tmp_path / "live/dataset.json").read_text()


def test_a_bot_that_writes_on_its_input_spoils_no_data(tmp_path):
    for name in ("Scribbles", "FirstInBatch"):
        writing.write_dataset([f"bots:{name}"], 1, tmp_path / name, 0, Rules(), False)
    spoiled, clean = (
        np.load(tmp_path / name / "shard-00000.npz") for name in ("Scribbles", "FirstInBatch")
    )
    assert (
        all(np.array_equal(spoiled[key], clean[key], equal_nan=True) for key in clean)
        and clean["observation"].any()
    )


class SeededHistorian(BatchAgent):
    wants_history = True

    def act_seeded(self, observations, masks, seeds, histories):
        assert histories.shape == (len(seeds), 1024, 5)
        return masks.argmax(1)


class BatchHistorian(SeededHistorian):
    def act_batch(self, observations, masks, histories):
        return self.act_seeded(observations, masks, range(len(masks)), histories)


class ChangesAct(HeuristicAgent):
    act = First.act


class ChangesBatch(HeuristicAgent):
    act_batch = FirstInBatch.act_batch


class Wraps:
    act = First.act

    def __getattr__(self, name):
        return getattr(HeuristicAgent(), name)


@pytest.mark.parametrize(
    "bot", [FirstInBatch, SeededHistorian, BatchHistorian, ChangesAct, ChangesBatch, Wraps]
)
def test_a_player_is_asked_in_the_way_that_it_last_defined(bot):
    report = compare(bot, First, 2)
    assert report["mean"] == 0 and report["players"][0]["roles"]["dealer"]["games"] == 2
    seen = Game.from_position(["H3 HA", "H4 H6"] * 3).observe(0, history=True)
    assert bot().act(seen) == First().act(seen)


def test_a_player_that_cannot_be_used_is_told_why():
    class Forgetful(BatchAgent):
        wants_history = True

        def act_seeded(self, observations, masks, seeds): ...

    locked = First()
    locked.lock = threading.Lock()
    for player, words in (
        (Forgetful, "must take it as a last"),
        (locked, "cannot be copied"),
        (3, "a player is"),
    ):
        with pytest.raises(ValueError, match=words):
            compare(player, "random", 1)


@pytest.mark.parametrize("name", [*agents.NAMES, "baseline+search@24", "bots:First+search@24"])
def test_every_player_can_be_pickled_and_copied(name):
    bot, seen = agents.load(name), Game.from_position(["H3 H5 S6", "H4 H6 S7"] * 3).observe(0)
    twins = pickle.loads(pickle.dumps(bot)), copy.deepcopy(bot)
    assert [twin.act(seen) for twin in twins] == [bot.act(seen)] * 2


def test_the_arena_as_the_manual_spells_it():
    code = (
        "import agents\n"
        "class Mine:\n    def act(self, seen): return seen['action_mask'].argmax()\n"
        "print(agents.arena.compare(Mine(), lambda: Mine(), 2, workers=2)['mean'])"
    )
    assert run_python("-c", code).stdout == "0.0\n"


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize(
    "command",
    [
        "arena bots:Hangs --workers 1",
        "arena bots:Hangs --workers 2",
        "dataset bots:Hangs --out data",
    ],
)
def test_one_ctrl_c_ends_a_hung_run_and_names_the_bot(command, tmp_path):
    process = subprocess.Popen(
        [sys.executable, "-m", *f"agents.{command}".split()],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    try:
        while not (tmp_path / "stuck").exists():
            assert process.poll() is None
            time.sleep(0.1)
        time.sleep(1.2)
        os.killpg(process.pid, signal.SIGINT)
        errors = process.communicate(timeout=60)[1]  # which also waits for the workers to end
    finally:
        process.kill()
    assert process.returncode == 130 and "waiting for bots:Hangs" in errors


def test_a_long_wait_is_reported_unasked(monkeypatch, capsys):
    class Slow(FirstInBatch):
        pauses = [0.5]

        def act_batch(self, observations, masks):
            time.sleep(self.pauses.pop() if self.pauses else 0)
            return masks.argmax(1)

    monkeypatch.setattr("agents.arena.watch.PATIENCE_SECONDS", 0.1)
    compare("random", Slow, 1)
    assert "waiting for player 1" in capsys.readouterr().err


def test_windows_gets_no_more_workers_than_it_can_wait_on(monkeypatch):
    asked = []
    monkeypatch.setattr(
        workers, "_in_processes", lambda contest, shards, count, watch: asked.append(count) or []
    )
    monkeypatch.setattr(workers, "sys", type("Windows", (), {"platform": "win32"}))
    list(workers.play_shards(Contest(("random", "random")), [], 128))
    assert asked == [61]
