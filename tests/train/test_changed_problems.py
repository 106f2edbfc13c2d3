"""Starts, phases, hidden features and weighted opponents; and following a run."""

import numpy as np
import pytest
import starts
from runs import (
    BRIEF,
    TINY,
    assert_resumes_to_the_same_model,
    explored,
    launch,
    resume,
    trainer_for,
    updates_saved,
    whole_batch,
)

import agents
import train
from agents.arena import compare
from agents.networks.inputs import Needs, columns_of
from agents.neural.trainable import Model
from agents.neural.trial_inputs import trial_inputs
from shengji_env.envs.playing import play_game
from train.collecting.opponents import seat_draws, seating_for
from train.running.evaluation import FINAL_SEED
from train.settings import make_config


def test_starts_are_drawn_for_each_table_and_follow_the_runs_progress(tmp_path, monkeypatch):
    settings = {"starts": "starts:rising_levels", "mixed_rules": ["classic"]}
    trainer, random = trainer_for(settings | {"forks": 0.0}), np.random.default_rng(0)
    ends = trainer.collector.play(1, random, None, progress=0.5).ends
    assert [(game.level, game.dealer, game.rules.seats) for game in map(ends.game, range(2))] == [
        ("4", 1, 6),
        ("4", 1, 4),
    ]
    assert_resumes_to_the_same_model(TINY | settings, 2, tmp_path, monkeypatch)
    assert (
        starts.PROGRESS[-1] == 2 / 3
        and not Model.load(tmp_path / "whole/model.safetensors").header.values_deals
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"starts": "starts:too_few"}, "for each of its"),
        ({"starts": "starts:other_rules"}, "swaps=False"),
        ({"starts": "starts:numbers"}, "Positions or Games"),
        ({"starts": "starts:numbers", "endgame": 5}, "leave out endgame"),
        ({"phases": ["dig"]}, "the phases are"),
        ({"phases": ["bury"], "forks": 0.5}, "phases leaves out"),
        ({"phases": ["call"], "rules": {"teams": "fixed"}}, "no call phase"),
        ({"stand_in": "baseline"}, "no effect"),
        ({"hide": ["seat_sides"]}, "did you mean seat_side"),
        ({"opponent_weights": [1.0, 2.0]}, "each of the 1 opponents"),
        ({"opponent_weights": [0.0]}, "one above 0"),
    ],
)
def test_a_mistake_gets_one_line_before_training(tmp_path, settings, message):
    with pytest.raises(ValueError, match=message):
        launch(TINY | settings, tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("stand_in", ["baseline", "pretrained-v1", "bots:First"])
def test_a_stand_in_plays_the_other_phases(stand_in, tmp_path):
    settings = {"phases": ["call", "bury"], "stand_in": stand_in, "mixed_share": 0.0}
    trainer = trainer_for(settings)
    drawn, draw = [], trainer.collector._starts
    trainer.collector._starts = lambda *given: drawn.append(draw(*given)) or drawn[-1]
    rollout, other = explored(trainer, thins=False), agents.load(stand_in)
    game, own = (
        drawn[0].game(0),
        np.sort(rollout.samples.picks, order=["deal", "order"])["action"].tolist(),
    )
    play_game(
        game,
        lambda now: (
            own.pop(0) if now.phase in ("bury", "call") else other.act(now.observe(now.seat))
        ),
    )
    assert game.result == rollout.ends.game(0).result

    result = launch(TINY | settings | {"final_deals": 2, "eval_against": ["heuristic"]}, tmp_path)
    arena = compare(f"{tmp_path}+only@bury,call+else@{stand_in}", "heuristic", 2, FINAL_SEED)
    assert result["final"]["heuristic"]["mean"] == arena["mean"]


@pytest.mark.parametrize(
    "settings", [TINY, BRIEF | {"network": "networks:loaded"}, BRIEF | {"init": "pretrained"}]
)
def test_a_hidden_family_moves_nothing_in_learning_or_in_play(settings, tmp_path):
    launch(settings | {"hide": ["seat_side", "points"]}, tmp_path)
    player, inputs = agents.load(tmp_path).player, trial_inputs(Needs.FEATURES | Needs.MATCH)
    before = player.logits_for(inputs)
    for part, columns in columns_of(("seat_side", "points")).items():
        getattr(inputs, part)[:, columns] += 1
    assert (player.logits_for(inputs) == before).all()
    inputs.situation[:] += 1
    assert (player.logits_for(inputs) != before).any()


def test_acting_and_learning_hide_alike():
    trainer = trainer_for({"hide": ["seat_side"]})
    batch = whole_batch(trainer, explored(trainer, thins=False))
    assert batch.log_prob.detach() == pytest.approx(batch.old_log_prob, abs=1e-4)


def test_opponents_are_drawn_by_their_weights():
    config = make_config(
        {"opponents": ["heuristic", "random"], "opponent_weights": [3, 1], "learner_seats": 1}
    )
    seating = seating_for(config, seat_draws(4000, np.random.default_rng(0)), np.full(4000, 6))
    assert np.mean(seating.max(1) == 1) == pytest.approx(0.75, abs=0.03)


def test_search_teaches_from_its_values():
    trainer = trainer_for({"teacher": "pretrained+search@40", "deals": 1, "endgame": 4})
    lesson = trainer.collector.watch_teacher(0, np.random.default_rng(0), None).samples
    assert np.isfinite(lesson.targets).all() and len({*lesson.targets}) > 3


def test_a_loaded_model_with_a_new_head_trains_with_no_warm_start(tmp_path):
    rows = []
    train.run(run_dir=tmp_path, network="networks:WithHead", on_update=rows.append, **BRIEF)
    assert [row["update"] for row in rows] == [1, 2, 3] and all(
        "losses/sides" in row for row in rows
    )
    assert compare(tmp_path, "baseline", 30)["low"] > 0


def test_models_are_kept_on_the_way_and_a_callback_may_stop_the_run(tmp_path):
    def enough(figures):
        if figures["update"] == 3:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        train.run(run_dir=tmp_path, on_update=enough, keep_every=2, **TINY | {"updates": 4})
    assert updates_saved(tmp_path) == 3
    resume(tmp_path)
    first, last = sorted(tmp_path.glob("models/*"))
    assert first.name == "update-000002.safetensors" and first.read_bytes() != last.read_bytes()
    assert last.read_bytes() == (tmp_path / "model.safetensors").read_bytes()
