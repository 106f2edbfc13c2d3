"""What a researcher can ask of a model, of search and of the review."""

import json

import numpy as np
import pytest
import torch
from helpers import ROOT, STORED, assert_one_line_error, random_play, run_python
from networks import WithHead

import agents
from agents.actor.rewards import smoothed_rewards
from agents.arena import compare
from agents.networks.inputs import Needs
from agents.neural import DecisionDataset, FeatureTensors, load_model, save_model
from agents.neural.trial_inputs import trial_inputs
from agents.players.search.advice import best_moves
from shengji_env import Game, Positions, Rules
from shengji_env.game.choices import is_forced

SEEN = trial_inputs(Needs.OBSERVATIONS)
DECISIONS = SEEN.observations, SEEN.masks


def scores_of(network):
    return network(FeatureTensors.of(*DECISIONS)).log_softmax(1).detach().numpy()


@pytest.mark.parametrize("name", ["pretrained", "pretrained-v1"])
def test_a_loaded_module_is_the_model_and_is_saved_as_a_built_in_one(name, tmp_path):
    network, model = load_model(name), agents.load(name)
    assert scores_of(network) == pytest.approx(model.score_actions(*DECISIONS), abs=1e-3)
    assert network.embed(FeatureTensors.of(*DECISIONS)).shape == (48, network.width)
    network.mix.weight.data *= 2
    save_model(network, tmp_path / "changed")
    changed, states = agents.load(tmp_path / "changed"), [Game(0).state()]
    assert changed.harmless and (changed.value_states(states) == model.value_states(states)).all()
    assert changed.score_actions(*DECISIONS) == pytest.approx(scores_of(network), abs=1e-3)


def test_a_loaded_module_takes_a_new_head(tmp_path):
    save_model(network := WithHead(), tmp_path / "headed")
    assert agents.load(tmp_path / "headed").predict(*DECISIONS).shape == (48, 6)
    assert torch.equal(load_model(tmp_path / "headed").head.weight, network.head.weight)
    network.body.head = network.head
    with pytest.raises(ValueError, match="new layers"):
        save_model(network.body, tmp_path / "lost")
    with pytest.raises(ValueError, match="heuristic is not one"):
        load_model("heuristic")


@pytest.mark.filterwarnings("ignore:this model was trained")
@pytest.mark.parametrize("rules", [Rules(), Rules.classic()])
def test_positions_give_what_games_do_and_have_a_value_at_every_pick(rules):
    start, model = Game.draw(4, rules=rules), agents.load("pretrained")
    games = [*(game.copy() for game in random_play(start, 4, every=3)), start]
    positions = Positions.of(games)
    seen, chances, values = (
        positions.observe(True),
        model.probabilities(positions),
        model.values(positions),
    )
    for row, game in enumerate(games):
        own = game.observe(game.seat, history=True)
        assert all(np.array_equal(seen[key][row], own[key]) for key in own)
    assert chances.sum(1) == pytest.approx([1] * (len(games) - 1) + [0], abs=1e-4)
    assert values.shape == (len(games), rules.seats)
    # A finished deal is on the critic's scale: smoothed by its points, and not the game's own reward.
    end = positions.take([len(games) - 1])
    smoothed = smoothed_rewards(end.states["result"]["rewards"], end, model.points_weight)
    assert values[-1] == pytest.approx(smoothed[0, : rules.seats])
    assert values[-1] != pytest.approx(start.result.rewards, abs=0.01)
    assert values.sum(1) == pytest.approx(0, abs=1e-3)


def test_a_value_within_a_trick_knows_more_than_the_one_before_it():
    model = agents.load("pretrained")
    deals = Positions.of(map(Game.draw, range(400))).played_by(
        model.compiled_mover(), until=[0] * 400
    )
    for _ in range(200):
        deals = deals.take(np.flatnonzero(~deals.over))
        deals = deals.after(model.probabilities(deals).argmax(1))
    games = [game for game in map(deals.game, range(len(deals))) if len(game.view(0).trick) > 2]
    within = Positions.of(games)
    ends = within.played_by(model.compiled_mover()).outcome().rewards
    assert len(games) > 50 and np.corrcoef(model.values(within).ravel(), ends.ravel())[0, 1] > 0.8


def test_search_gives_its_values_and_a_student_their_lesson():
    hands = ["BJ BJ BJ BJ H3", "HA HK HK C3 C4", *["H5 HT D3 D4 D6", "H4 C6 C7 C8 C9"] * 2]
    seen = Game.from_position(hands, trump="S", bottom="CK CK CT CT DK DK").observe(0)
    search, base = agents.load("search"), agents.load("heuristic")
    values = search.action_values(seen)
    assert values.keys() == {*np.flatnonzero(seen["action_mask"])}
    rows = [each[None] for each in seen.values()]
    best, *_, worst = values
    raised = (
        search.score_actions(*rows)[0, [best, worst]] - base.score_actions(*rows)[0, [best, worst]]
    )
    assert values[best].value > values[worst].value and raised[0] > raised[1]


def test_the_review_has_a_python_call():
    game = Game.from_position(
        ["BJ BJ BJ BJ H3", "HA HK HK C3 C4", *["H5 HT D3 D4 D6", "H4 C6 C7 C8 C9"] * 2],
        trump="S",
        bottom="CK CK CT CT DK DK",
    )
    game.play("BJ BJ BJ BJ")
    for _ in random_play(game, 0):
        pass
    first, last = judged = [*agents.review.judge_moves(game, 0)]
    assert (first.verdict, last.verdict, first.best[0].move) == ("mistake", "forced", "H3")
    assert agents.review.grade(judged).lost == first.loss > 0 and is_forced(
        game.rewound(last.number)
    )


def test_a_player_can_have_only_some_phases():
    game, shared = Game.draw(1), agents.load("baseline+only@bury,call+else@pretrained")
    parts = {name: agents.load(name) for name in ("baseline", "pretrained")}
    for now in random_play(game, 1, every=10):
        seen = now.observe(now.seat)
        assert shared.act(seen) == parts[
            "baseline" if now.phase in ("bury", "call") else "pretrained"
        ].act(seen)
    for name, message in (
        ("random+only@dig", "the phases are"),
        ("random+else@baseline", "only after"),
    ):
        with pytest.raises(ValueError, match=message):
            agents.load(name)


def test_a_data_set_has_the_probability_of_each_pick_whose_player_knows_it(tmp_path):
    players = ["pretrained+sample@0.5", "random", "heuristic", "bots:First", "pretrained", "random"]
    words = "-m", "agents.dataset", *players, "--deals", 1, "--out", tmp_path
    assert run_python(*words, env={"PYTHONPATH": str(ROOT / "tests")}).returncode == 0
    sampler = agents.load(players[0])
    for row in DecisionDataset(tmp_path):
        scores = sampler.score_actions(row["observation"][None], row["action_mask"][None])
        expected = [
            np.exp(scores[0, row["action"]]),
            1 / row["action_mask"].sum().item(),
            1,
            np.nan,
            1,
        ]
        assert row["probability"].item() == pytest.approx(expected[row["player"]], nan_ok=True)


def test_advice_is_that_of_the_true_deal_and_in_cards(tmp_path):
    game = next(now for now in random_play(Game.draw(3), 3) if len(now.tricks) == 4)
    game.to_record(seat=game.seat).save(tmp_path / "mine.txt")
    advice = json.loads(run_python("-m", "agents.advise", tmp_path / "mine.txt", "--json").stdout)
    true = best_moves(agents.load("pretrained"), game)
    assert [each["move"] for each in advice["moves"]] == [each.move for each in true]
    places = [
        *advice["seats"].values(),
        *[advice["bottom"]] * (game.view(game.seat).bottom is None),
    ]
    for card, copies in game.view(game.seat).unseen().items():
        assert sum(each["cards"].get(card, 0) for each in places) == pytest.approx(copies, abs=0.2)
    text = run_python(
        "-m", "agents.advise", STORED / "seat-record-v1.txt", "--player", "pretrained+search@50"
    )
    assert (
        "Search would play C" in text.stdout and "seat 0, 100% on the dealer's side" in text.stdout
    )
    game.to_record(seat=(game.seat + 1) % 6).save(tmp_path / "early.txt")
    assert_one_line_error(run_python("-m", "agents.advise", tmp_path / "early.txt"), "turn")


@pytest.mark.slow
def test_a_short_ismcts_beats_the_heuristic(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    assert len((ROOT / "examples/ismcts.py").read_bytes().splitlines()) < 40
    monkeypatch.setattr("examples.ismcts.WAVES", 1)
    assert compare("examples.ismcts:Bot", "heuristic", 20)["low"] > 0
