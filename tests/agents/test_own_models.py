"""Sampling a model, endgame players, saving one's own network, and data sets in PyTorch."""

import gc
import json
import pickle
import tracemalloc

import networks
import numpy as np
import pytest
import torch

import agents
from agents.arena import compare
from agents.dataset import write_dataset
from agents.neural import DecisionDataset, save_model
from shengji_env import BatchEnv, Game, Rules, block
from shengji_env.envs.playing import play_game


@pytest.fixture(scope="module")
def mid_deal():
    batch, bot = BatchEnv(64, history=True), agents.load("heuristic")
    step = batch.reset()
    for _ in range(120):
        step = batch.step(bot.act_batch(step.observation, step.action_mask))
    return step


@pytest.mark.parametrize("temperature", [0.5, 1.0, 3.0])
def test_a_temperature_samples_the_policys_softmax(mid_deal, temperature):
    model = agents.load("pretrained", temperature=temperature)
    plain, scores = (
        each.score_actions(mid_deal.observation, mid_deal.action_mask)
        for each in (agents.load("pretrained"), model)
    )
    row = plain.max(1).argmin()
    seen = [each[[row] * 4000] for each in (mid_deal.observation, mid_deal.action_mask)]
    actions = model.act_seeded(*seen, np.arange(4000))  # a line-up's seeds are consecutive
    expected = torch.softmax(torch.from_numpy(plain[row]) / temperature, 0).numpy()
    assert np.bincount(actions, minlength=217) / 4000 == pytest.approx(expected, abs=0.03)
    assert np.exp(scores[row]) == pytest.approx(expected, abs=1e-5)
    named = agents.load(f"pretrained+sample@{temperature}")
    assert np.array_equal(named.act_seeded(seen[0][:9], seen[1][:9], np.arange(9)), actions[:9])


@pytest.mark.parametrize(
    ("name", "temperature", "message"),
    [
        ("heuristic", 1, "only a model"),
        ("pretrained+search", 1, "only a model"),
        ("pretrained", -1, "0 or more"),
        ("pretrained", float("nan"), "0 or more"),
        ("pretrained+sample@hot", 0, "0 or more"),
        ("random+endgame", 0, "from 2 to 52"),
    ],
)
def test_a_bad_temperature_or_suffix_is_refused(name, temperature, message):
    with pytest.raises(ValueError, match=message):
        agents.load(name, temperature=temperature)


@pytest.mark.parametrize("base", ["baseline", "bots:First"])
def test_an_endgame_player_is_the_heuristic_until_the_last_cards(base):
    player, late, early = map(agents.load, (f"{base}+endgame@8", base, "heuristic"))

    def checked(game):
        seen = game.observe(game.seat)
        is_late = game.phase == "play" and block(seen["observation"], "hand_size") <= 8
        action = player.act(seen)
        assert action == (late if is_late else early).act(seen)
        return action

    play_game(game := Game(3), checked)
    assert game.result


def test_a_saved_network_loads_whole_with_its_arguments(tmp_path, mid_deal):
    network = networks.Sized(scale=3.0)
    with pytest.raises(ValueError, match=r"plays differently.*arguments"):
        save_model(network, tmp_path / "model")
    with pytest.raises(ValueError, match="does not build this network again"):
        save_model(network, tmp_path / "model", factory=networks.FollowsHistory)
    assert not (tmp_path / "model").exists()
    save_model(network, tmp_path / "model", arguments={"scale": 3.0})
    seen, masks = torch.tensor(mid_deal.observation), torch.tensor(mid_deal.action_mask)
    expected = network(seen.float(), masks).masked_fill(masks == 0, -torch.inf).argmax(1)
    assert agents.load(tmp_path / "model").act_batch(seen, masks).tolist() == expected.tolist()


@pytest.fixture
def reads_history(tmp_path):
    save_model(networks.FollowsHistory(), tmp_path / "model")
    return tmp_path / "model"


def test_the_arena_gives_a_model_its_history(reads_history):
    model = agents.load(reads_history)

    class OneAtATime:
        wants_history, act = True, model.act

    assert compare(reads_history, "random", 2)["mean"] == compare(OneAtATime, "random", 2)["mean"]


def test_a_missing_or_bad_history_is_refused(reads_history, mid_deal):
    model, seen = agents.load(reads_history), (mid_deal.observation, mid_deal.action_mask)
    for call in (model.act_batch, model.score_actions):
        with pytest.raises(ValueError, match="wants the history"):
            call(*seen)
        with pytest.raises(ValueError, match="shape"):
            call(*seen, mid_deal.history[1:])
        with pytest.raises(ValueError, match="row 0 is no history"):
            call(*seen, mid_deal.history - 1)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("agents.dataset.writing.DEALS_PER_SHARD", 2)
        write_dataset(["heuristic"], 23, folder, 0, Rules(swaps=False), history=True)
    return folder


def test_a_data_set_gives_every_stored_row_in_any_order(data):
    shards = [dict(np.load(path)) for path in sorted(data.glob("*.npz"))]
    stored = {key: np.concatenate([shard[key] for shard in shards]) for key in shards[0]}
    rows = DecisionDataset(data)
    assert (len(rows), rows.rules) == (len(stored["seat"]), Rules(swaps=False))
    sizes = np.array(
        [len(shard["seat"]) for shard in shards]
    )  # a file counts from its own first row
    stored["next_row"] += (sizes.cumsum() - sizes).repeat(sizes) * (stored["next_row"] >= 0)
    order = np.random.default_rng(0).permutation(len(rows))
    (batch,) = torch.utils.data.DataLoader(rows, len(rows), sampler=order, num_workers=1)
    assert all(np.array_equal(batch[key], stored[key][order]) for key in stored)
    assert batch["action"].dtype == torch.int64
    assert rows[-1]["deal"] == 22
    with pytest.raises(IndexError):
        rows[len(rows)]


def test_a_collate_function_gets_a_list_that_it_may_change(data):
    def collate(items):
        items.sort(key=lambda item: -item["action"])
        for item in items:
            item["twice"] = 2 * item["action"]
        return torch.utils.data.default_collate(items[1:])

    rows = DecisionDataset(data, ["action", "seat"])
    batch = next(iter(torch.utils.data.DataLoader(rows, 9, collate_fn=collate)))
    actions = sorted((int(rows[index]["action"]) for index in range(9)), reverse=True)
    assert batch["twice"].tolist() == [2 * each for each in actions[1:]]


def test_workers_share_a_data_sets_rows_and_a_copy_outlives_it(data):
    rows = DecisionDataset(data, ["deal", "action"])
    loader = torch.utils.data.DataLoader(torch.utils.data.Subset(rows, range(len(rows))), 100, True)
    in_workers = torch.utils.data.DataLoader(rows, 100, shuffle=True, num_workers=2)
    totals = [sum(int(x["deal"] @ x["action"]) for x in each) for each in (in_workers, loader)]
    assert totals[0] == totals[1] > 0
    copied, last = pickle.loads(pickle.dumps(rows)), rows[-1]
    del rows, loader, in_workers
    gc.collect()
    assert copied[-1] == last


def test_a_data_set_holds_one_shard_in_memory_and_leaves_no_files(data, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    tracemalloc.start()
    rows = DecisionDataset(data, ["observation", "history"])
    size = sum(each.nbytes for index in range(len(rows)) for each in rows[index].values())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < size / 3
    del rows
    gc.collect()
    assert not [*tmp_path.iterdir()]


def test_a_data_set_that_cannot_be_read_says_why(data, tmp_path):
    with pytest.raises(ValueError, match="'hand' is not among its arrays"):
        DecisionDataset(data, ["hand"])
    index = json.loads((data / "dataset.json").read_text(encoding="utf-8"))
    (tmp_path / "shard-00000.npz").write_bytes((data / "shard-00000.npz").read_bytes()[:999])
    for changes, message in (({"version": 2}, "upgrade"), ({}, "truncated")):
        (tmp_path / "dataset.json").write_text(json.dumps(index | changes), encoding="utf-8-sig")
        with pytest.raises(ValueError, match=message):
            DecisionDataset(tmp_path)
