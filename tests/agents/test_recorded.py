"""Data sets from records."""

import json
import shutil

import numpy as np
import pytest
from helpers import STORED, assert_one_line_error, finished, run_python

from agents.arena import compare
from agents.dataset import convert_records, write_dataset, writing
from agents.models.playable import PRETRAINED
from agents.names import without_folders
from agents.neural.decisions import DecisionDataset
from shengji_env import Game, Rules, block
from shengji_env.envs.playing import replay
from shengji_env.provenance import provenance


def test_a_record_gives_the_rows_that_playing_its_deal_does(tmp_path):
    write_dataset(["heuristic"], 1, tmp_path / "played", 0, Rules(), history=True)
    played = dict(np.load(tmp_path / "played" / "shard-00000.npz"))
    replay(game := Game.draw(int(played["deal_seed"][0])), played["action"].tolist())
    game.save(tmp_path / "deal.json", {"players": ["heuristic"] * 6})
    twice = [tmp_path, tmp_path / "deal.json"]
    assert convert_records(twice, tmp_path / "read", history=True)[0] == 1
    read = dict(np.load(tmp_path / "read" / "shard-00000.npz"))
    assert read.keys() == played.keys()
    # A record keeps whole moves, so their picks may come in another order.
    starts = [~block(each["observation"], "picks").any(1) for each in (read, played)]
    assert np.isnan(read["probability"]).all() and (played["probability"] == 1).all()
    for key in read.keys() - {"deal_seed", "action", "probability", "next_row"}:
        assert np.array_equal(read[key][starts[0]], played[key][starts[1]]), key
    replay(again := game.rewound(0), read["action"].tolist())
    assert again.deal_record() == game.deal_record()


def test_a_row_has_its_movers_return_and_its_seats_next_decision(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "DEALS_PER_SHARD", 2)
    write_dataset(["random"], 3, tmp_path, 0, Rules.classic(), False)
    data = DecisionDataset(tmp_path, ["deal", "seat", "rewards", "return", "next_row"])
    later = {}
    for index in reversed(range(len(data))):
        row = data[index]
        place = int(row["deal"]), int(row["seat"])
        assert (row["return"], row["next_row"]) == (row["rewards"][place[1]], later.get(place, -1))
        later[place] = index
    assert len(later) == 12


@pytest.mark.parametrize("name", ["search@24+endgame@3", "bots:First+search@8+endgame@2"])
def test_a_searchs_rows_have_its_values_of_the_actions_that_it_tried(name, tmp_path):
    write_dataset([name, "random"], 4, tmp_path, 0, Rules.classic(), False)
    shard = np.load(tmp_path / "shard-00000.npz")
    values, tried = shard["action_values"], ~np.isnan(shard["action_values"])
    searched = np.flatnonzero(tried.any(1))
    assert len(searched) > 2 and not shard["player"][searched].any()
    assert (tried <= shard["action_mask"]).all() and tried[
        searched, shard["action"][searched]
    ].all()
    assert block(shard["observation"][searched], "hand_size").max() <= 3
    # So late in a deal, little is left to chance.
    found = values[searched, shard["action"][searched]]
    assert np.corrcoef(found, shard["return"][searched])[0, 1] > 0.5


@pytest.mark.parametrize(
    ("name", "shared"),
    [
        ("/home/Jo Ng/run+only@bid+else@/home/jo/b.safetensors", "run+only@bid+else@b.safetensors"),
        (r"C:\Users\Jo Ng\a.safetensors+search", "a.safetensors+search"),
        ("exec:/home/jo/node '/home/Jo Ng/a.js' --net=/home/jo/b", "exec:node 'a.js' --net=b"),
        ("/home/jo/runs/a/", "a/"),
        ("exec:java -I/home/jo/lib -cp a.jar:/home/jo/b.jar", "exec:java -Ilib -cp a.jar:b.jar"),
        ("exec:sh -c 'exec /home/jo/bot'", "exec:sh -c 'exec bot'"),
        ("exec:node bots/a.js", "exec:node bots/a.js"),
    ],
)
def test_a_shared_name_has_no_absolute_path(name, shared):
    assert without_folders(name) == shared


def test_data_sets_and_records_hold_no_folder_of_the_machine(tmp_path):
    model = shutil.copy(PRETRAINED, tmp_path / "mine.safetensors")
    write_dataset([str(model)], 1, tmp_path / "out", 0, Rules(), False)
    compare(model, "random", 1, save_games=tmp_path / "out")
    texts = [path.read_text() for path in tmp_path.glob("out/*.json")]
    assert len(texts) == 7 and all('"mine.safetensors"' in each for each in texts)
    assert not any(tmp_path.name in each for each in texts)


def test_the_tables_records_say_who_moved(tmp_path):
    done = run_python(
        "-m", "agents.dataset", "--records", STORED / "table-v2/earlier", "--out", tmp_path
    )
    assert done.stdout.startswith("Wrote 1 deals"), done.stderr
    players = json.loads((tmp_path / "dataset.json").read_bytes())["players"]
    rows = DecisionDataset(tmp_path, ["seat", "player"])
    kinds = {
        (int(row["seat"]) == 0, players[row["player"]]["kind"])
        for row in map(rows.__getitem__, range(len(rows)))
    }
    assert kinds == {(True, "autoplay"), (False, "bot")}


def test_records_that_cannot_make_a_data_set_leave_nothing(tmp_path):
    for paths, words in (
        ([STORED / "table-v2/match.json"], "no finished deal"),
        ([STORED / "table-v1/earlier", STORED / "table-v2/earlier"], "these differ"),
    ):
        with pytest.raises(ValueError, match=words):
            convert_records(paths, tmp_path / "out", history=False)
    arguments = ["-m", "agents.dataset", "heuristic", "--records", "x", "--out"]
    assert_one_line_error(run_python(*arguments, tmp_path / "out"), "cannot be given with")
    assert not (tmp_path / "out").exists()


def index_of(folder):
    return json.loads((folder / "dataset.json").read_bytes())


def test_records_are_found_at_any_depth_and_alike_names_stay_apart(tmp_path):
    names = [f"{'runs/' * 20}{seed}" for seed in range(3)]
    for seed, place in enumerate(["deal.json", "earlier/deal.json", "a/b/DEAL.JSON"]):
        (path := tmp_path / "games" / place).parent.mkdir(parents=True, exist_ok=True)
        finished(Game.draw(seed)).save(path, {"players": [names[seed]] * 6})
    (tmp_path / "games" / "report.json").write_text('{"mean": 0}', encoding="utf-8")
    assert convert_records([tmp_path / "games"], tmp_path / "out", history=False)[0] == 3
    assert {each["name"] for each in index_of(tmp_path / "out")["players"]} == {*names}


def test_a_second_command_for_one_folder_is_refused(tmp_path, monkeypatch):
    play_shard, rivals = writing.play_shard, []

    def with_a_rival(*arguments):
        rivals.append(run_python("-m", "agents.dataset", "random", "--deals", 1, "--out", tmp_path))
        return play_shard(*arguments)

    monkeypatch.setattr(writing, "play_shard", with_a_rival)
    write_dataset(["heuristic"], 1, tmp_path, 0, Rules(), history=False)
    assert_one_line_error(rivals[0], "another process is writing")
    assert [each["name"] for each in index_of(tmp_path)["players"]] == ["heuristic"]
    assert index_of(tmp_path).items() >= provenance().items()
