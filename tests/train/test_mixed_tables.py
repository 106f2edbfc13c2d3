"""Training at tables of other sizes, and at several at once."""

import warnings

import numpy as np
import pytest
from runs import (
    BRIEF,
    TINY,
    assert_resumes_to_the_same_model,
    explored,
    launch,
    resume,
    trainer_for,
)

import agents
from agents.registry import resolve
from shengji_env import Game, Rules
from shengji_env.game.rules import CHOICES
from train.settings import make_config

CLASSIC = Rules.classic()
MIXED = {"mixed_rules": ["classic", "seats=5,decks=3"], "deals": 6}


def test_the_tables_share_the_deals_and_missing_seats_get_nothing():
    rollout = explored(trainer_for(MIXED | {"deals": 12}))
    seats, picks = rollout.ends.table_seats, rollout.samples.picks
    assert np.bincount(seats).tolist()[4:] == [4, 4, 4]
    assert not rollout.rewards[~rollout.ends.seated].any()
    assert rollout.rewards.sum(1) == pytest.approx(0, abs=1e-5)
    assert (picks["seat"] < seats[picks["deal"]]).all()


@pytest.mark.parametrize(
    "settings",
    [
        {"forks": 0.5, "mixed_share": 0.5, "opponents": ["heuristic", "snapshots"]},
        {"episode": "match", "rules": {"last_level": "3"}},
        {"mixed_rules": ["any"], "episode": "match"},
        {"endgame": 5, "learner_seats": 1, "opponents": ["baseline"]},
    ],
)
def test_a_mixed_run_resumes_exactly(settings, tmp_path, monkeypatch):
    assert_resumes_to_the_same_model(TINY | MIXED | settings, 2, tmp_path, monkeypatch)


def test_a_model_warns_only_at_a_table_that_it_never_trained_on_and_plays_on(tmp_path):
    result = launch(TINY | MIXED | {"final_deals": 2}, tmp_path)
    model = agents.load(tmp_path)
    with warnings.catch_warnings(action="error"):
        for rules in (Rules(), CLASSIC, Rules(seats=5, decks=3)):
            game = Game(0, rules=rules)
            game.step(model.act(game.observe(game.seat)))
    game = Game(0, rules=Rules(seats=4, decks=3))
    with pytest.warns(UserWarning, match="trained with.*seats"):
        game.step(model.act(game.observe(game.seat)))
    assert result["finished"]


@pytest.mark.parametrize("seed", range(3))
def test_any_has_its_share_of_the_deals_and_meets_every_size_and_house_rule(seed):
    settings = {"rules": {"last_level": "5"}, "mixed_rules": ["any", "classic"], "seed": seed}
    tables = make_config(settings).tables
    assert {*tables[::3]} == {Rules(last_level="5")}
    assert {*tables[2::3]} == {Rules.classic(last_level="5")}
    drawn = tables[1::3]
    assert len({(each.seats, each.decks) for each in drawn[:9]}) == 9
    for name, choices in (CHOICES | {"last_level": "5", "defend_last_level": [False]}).items():
        assert {getattr(each, name) for each in drawn} == {*choices}


def test_a_model_that_trained_at_any_table_never_warns_until_it_is_tuned_for_one(tmp_path):
    brief = TINY | {"mixed_rules": ["any"], "endgame": 2, "forks": 0.0, "deals": 60}
    launch(brief | {"updates": 2}, tmp_path / "any")
    header, tables = resolve(tmp_path / "any").header, make_config(brief).tables
    assert not header.any_rules
    assert {*map(Rules.from_dict, header.other_rules)} == {*tables[:120]} - {Rules()}
    resume(tmp_path / "any", updates=3)
    launch(BRIEF | {"init": str(tmp_path / "any"), "updates": 1}, tmp_path / "one")
    seen = (game := Game(0, rules=Rules(seats=4, throws=False))).observe(game.seat)
    with warnings.catch_warnings(action="error"):
        agents.load(tmp_path / "any").act(seen)
    with pytest.warns(UserWarning, match="trained with"):
        agents.load(tmp_path / "one").act(seen)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"mixed_rules": ["seats=7"]}, "seats must be one of"),
        ({"rules": CLASSIC.to_dict(), "mixed_rules": ["seats=5"]}, "four seats or six"),
        ({"rules": CLASSIC.to_dict(), "learner_seats": 4}, "one of the 4 seats"),
        ({"rules": CLASSIC.to_dict(), "endgame": 26}, "a hand has 25 cards"),
    ],
)
def test_settings_that_a_table_cannot_meet_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        make_config(settings)


def tables_met(trainer, updates):
    ends = [explored(trainer, update).ends for update in updates]
    return [code.tobytes() for each in ends for code in each.states["table"]["rules"]["code"]]


def test_updates_with_fewer_deals_than_tables_still_share_them_evenly():
    trainer = trainer_for({"mixed_rules": ["any"], "deals": 18, "endgame": 2, "forks": 0.0})
    wanted = [each.record["code"].tobytes() for each in trainer.config.tables]
    assert tables_met(trainer, range(10)) == wanted


def test_each_new_match_draws_a_table_and_keeps_it():
    settings = {"episode": "match", "deals": 2, "rules": {"last_level": "4"}, "forks": 0.0}
    trainer, met = trainer_for(MIXED | settings), []
    for update in range(40):
        goes_on = trainer.collector.matches.standings[0].any()
        met.append(tables_met(trainer, [update])[0])
        assert not goes_on or met[-1] == met[-2]
    assert len({*met}) == 3
