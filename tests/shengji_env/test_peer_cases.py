"""Positions and deals from other engines. The files are not ours to ship, so they may be absent."""

import json
import os
from pathlib import Path

import pytest
from helpers import ROOT, following, play_trick, position, spellable, stacked_deck
from plain_rules import move

from shengji_env import Game, Rules
from shengji_env.engine.scoring import outcome


def peer_file(name, key):
    path = Path(os.environ.get(f"SHENGJI_{name.upper()}", ROOT.parent / "shared" / f"{name}.json"))
    return json.loads(path.read_text(encoding="utf-8"))[key] if path.exists() else []


CASES, CLASSIC = peer_file("peer_cases", "cases"), peer_file("classic_deals", "deals")


def combo(case, **order):
    game = position([case["cards"]], **order)
    game.play(case["cards"])
    lead, view = game._raw.table["lead"], game.view(0)
    tops = [game._raw.names([slot == top for slot in range(54)])[0] for top in lead["top"]]
    found = [(lead["width"][i], lead["length"][i], tops[i]) for i in range(lead["count"])]
    parts = case["expect"]["parts"]
    assert found == [(p.count(p[0]), len(set(p)), max(p, key=view.strength_of)) for p in parts]


def adjacent(case, **order):
    pairs = [case["low"], case["high"]] * 2
    game = position([pairs], rules=Rules(throws=False), **order)
    ascends = game.view(0).strength_of(case["low"]) < game.view(0).strength_of(case["high"])
    assert (game.is_legal(pairs) and ascends) == case["expect"]["adjacent"]


def follow(case, **order):
    assert (
        following(case["lead"], case["hand"], **order).is_legal(case["follow"])
        == case["expect"]["legal"]
    )


def follow_count(case, **order):
    assert (
        len(spellable(following(case["lead"], case["hand"], **order)))
        == case["expect"]["distinct_legal_follows"]
    )


def winner(case, **order):
    plays = case["plays"]
    # As in `following`, the others get their cards once the lead has stood.
    game, real = position([plays[0]], **order), position(plays, **order)
    game.play(plays[0])
    game._raw.state["seats"]["hand"][1:] = real._raw.state["seats"]["hand"][1:]
    while game.phase != "over":
        game.play(game.hand(game.seat))
    trick = game.tricks[0]
    assert trick.winner == case["expect"]["winner"]
    assert trick.points == case["expect"].get("points", trick.points)


def throw(case, **order):
    game = position([case["lead"], *case["other_hands"]], **order)
    game.play(case["lead"])
    assert move(game.view(0).trick[0].cards) == move(case["expect"]["forced"] or case["lead"])


def multiplier(case, **order):
    assert play_trick([case["cards"]], **order).result.multiplier == case["expect"]["multiplier"]


def bid(case, **_):
    standing, tried = " ".join(case["standing"]), " ".join(case["bid"])
    hands = {0: f"{standing} {tried}"} if case["standing_is_own"] else {0: standing, 1: tried}
    game = Game(deck=stacked_deck(hands), dealer=0)
    game.play(standing)
    assert (game.seat == max(hands) and game.is_legal(tried)) == case["expect"]["legal"]


def score(case):
    assert outcome(case["points"], 4) == (
        case["expect"]["side"] == "dealer",
        case["expect"]["levels"],
    )


CHECKS = {
    f.__name__: f
    for f in (combo, adjacent, follow, follow_count, winner, throw, multiplier, bid, score)
}


@pytest.mark.skipif(not CASES, reason="set SHENGJI_PEER_CASES to a file of peer positions")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_peer_case(case):
    CHECKS[case["kind"]](case, **{key: case[key] for key in ("trump", "level") if key in case})


@pytest.mark.skipif(not CLASSIC, reason="set SHENGJI_CLASSIC_DEALS to a file of peer deals")
@pytest.mark.parametrize("deal", CLASSIC)
def test_a_classic_deal_ends_as_it_did_in_another_engine(deal):
    start = {key: deal[key] for key in ("deck", "level", "dealer")}
    game = Game(**start, rules=Rules.classic())
    for each in deal["moves"].split(", "):
        game.play(each)
    assert (game.trump, [trick.winner for trick in game.tricks]) == (deal["trump"], deal["winners"])
    for key in ("opponent_points", "level_gains", "next_dealer"):
        assert getattr(game.result, key) == deal[key]
