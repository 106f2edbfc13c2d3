import copy
import hashlib
import pickle
import random

import numpy as np
import pytest
from helpers import DECK, STORED, finished, random_play, stacked_deck

from shengji_env import PASS, Game, IllegalMove, Match, Rules, make_action
from shengji_env.game.notation import CARD_NAMES, parse_cards


def play_out(match, seed):
    while not finished(match.game, seed).result.match_winners:
        match.next_deal()
    return match


def test_a_recorded_deal_guards_the_version():
    """If this fails, the rules, the mask or the observation changed: that takes a new version."""
    played, digest = Game.load(STORED / "record-v1.json"), hashlib.sha256()
    game = played.rewound(0)
    for action in [action for move in played.moves for action in move.actions]:
        for seat in range(6):
            digest.update(b"".join(array.tobytes() for array in game.observe(seat, True).values()))
        game.step(action)
    assert digest.hexdigest()[:16] == "78c48f2b2a11e10a"


@pytest.mark.parametrize(
    "clone", [Game.copy, copy.copy, copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))]
)
def test_copies_are_whole_and_apart_at_any_pick(clone):
    for number, game in enumerate(random_play(Game(3), 3, every=60)):
        before, one, other = game.state(), clone(game), clone(game)
        assert finished(one, number).result == finished(other, number).result
        assert one.tricks[: len(game.tricks)] == game.tricks
        assert (game.state() == before).all()


@pytest.mark.parametrize(
    "action", [-1, 217, 10**30, 1.0, "3", None, True, [1], make_action("BJ", 4)]
)
def test_a_bad_action_changes_nothing(action):
    game = Game(7)
    before = game.state()
    with pytest.raises(IllegalMove, match="action"):
        game.step(action)
    assert (game.state() == before).all()


def test_a_whole_move_replaces_unfinished_picks_only_if_it_is_legal():
    game = Game.from_position(["H3 H4 H5", "D3 D4 D5", "C3 C4 C5"] * 2, trump="S")
    game.step(make_action("H3"))
    assert game.hand(0) == ["H3", "H4", "H5"]
    assert not game.is_legal("D3")
    assert game.view(0).picks == ["H3"]
    game.play("H5")
    assert game.hand(0) == ["H3", "H4"]


def test_step_never_plays_on():
    game = Game.from_position(["H3", "H4"] * 3)
    game.step(make_action("H3"))
    assert (game.seat, game.legal_actions()) == (0, [PASS])


@pytest.mark.parametrize(
    ("move", "reason"),
    [("H2 S2", "bid_shape"), ("LJ LJ", "bid_shape"), ("H2", "bid_too_weak"), ("D2", "not_held")],
)
def test_a_refused_bid_names_its_rule(move, reason):
    game = Game(deck=stacked_deck({0: "S2", 1: "H2 S2 LJ LJ LJ"}), dealer=0)
    game.play("S2")
    with pytest.raises(IllegalMove) as refusal:
        game.play(move)
    assert refusal.value.reason == reason == pickle.loads(pickle.dumps(refusal.value)).reason


@pytest.mark.parametrize(
    ("bottom", "trump"), [("HA SA D2 BJ", "D"), ("HA SA DK", "S"), ("BJ BJ BJ LJ LJ LJ", None)]
)
def test_with_no_bid_the_bottom_sets_the_trump(bottom, trump):
    game = Game(deck=stacked_deck(bottom=bottom, first=4), first=4)
    while game.phase == "bid":
        game.play("pass")
    assert (game.trump, game.dealer, len(game.hand(4))) == (trump, 4, 41)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Game(deck=DECK[1:]), "216 cards, not 215"),
        (lambda: Game(deck=[*DECK[1:], "BJ"]), "5 copies of BJ"),
        (lambda: Game(level="1"), "unknown level"),
        (lambda: Game(dealer=6), "dealer"),
        (lambda: Game(seed=-1), "seed"),
        (lambda: Game(rules={"swaps": False}), "must be a Rules"),
        (lambda: Game(0).hand(-1), "seat"),
        (lambda: Game.from_position(["H3"] * 6), "fifth"),
        (lambda: Game.from_position(["H3"] * 3), "6 hands"),
        (lambda: Game.from_position(["H3", "H4 H5"] * 3), "equal"),
        (lambda: Game.from_position(["H3", "H4"] * 3, calls="SA#5"), "copy from 1 to 4"),
        (lambda: Game.from_position(["H3", "H4"] * 3, trump="X"), "unknown trump"),
        (lambda: Rules(packet=4), "packet must be one of 5, 1, 35"),
        (lambda: Rules(swaps="no"), "swaps must be one of true, false"),
        (lambda: Rules.from_options(["swap=false"]), "did you mean swaps"),
    ],
)
def test_bad_input_names_its_cause(build, message):
    with pytest.raises(ValueError, match=message):
        build()


@pytest.mark.parametrize(
    "typed",
    [
        "S5 HT BJ LJ",
        "s5,h10, bj lj",
        "♠5 ♥️10 大王 小王",
        "5s，10H、大鬼 小鬼",
        " Ｓ５\tt♡\r\nBj　lJ ",
        ["5♠", "th", "BJ", "LJ"],
    ],
)
def test_cards_as_people_type_them(typed):
    assert [CARD_NAMES[card] for card in parse_cards(typed)] == ["S5", "HT", "BJ", "LJ"]


@pytest.mark.parametrize("typed", ["王", "joker", "5", "♠"])
def test_what_is_ambiguous_is_named(typed):
    with pytest.raises(ValueError, match=f"'{typed}' is ambiguous"):
        parse_cards(f"S5 {typed}")


def test_passes_and_calls_as_people_type_them():
    game = Game(1, rules=Rules(swaps=False))
    while game.phase == "bid":
        game.play(" Pass ")
    game.play(",".join(game.hand(game.seat)[:6]).lower())
    game.play("a♠ # 1，10h#2")
    assert game.moves[-1].text == "SA#1 HT#2"


@pytest.mark.parametrize("seed", range(4))
def test_a_match_carries_levels_and_the_deal_forward(seed):
    match, levels, dealer = (
        play_out(Match(seed, Rules(last_level="5")), seed),
        np.zeros(6, int),
        None,
    )
    for game in match.games:
        assert levels.max() <= 3
        assert game.view(0).levels == ["2345"[level] for level in levels]
        assert dealer is None or (game.dealer, game.level) == (dealer, "2345"[levels[dealer]])
        levels, dealer = levels + game.result.level_gains, game.result.next_dealer
    assert match.winners == np.flatnonzero(levels > 3).tolist() != []
    with pytest.raises(ValueError, match="match is over"):
        match.next_deal()


def test_a_match_opens_with_a_contest_from_a_random_seat():
    openings = [Match(seed).game for seed in range(60)]
    assert {game.deal_record().start.first for game in openings} == set(range(6))
    assert {(game.level, game.deal_record().start.dealer) for game in openings} == {("2", None)}
    with pytest.raises(ValueError, match="not over"):
        Match(0).next_deal()


def test_drawn_deals_cover_the_levels_and_half_of_level_2_are_openings():
    starts = [
        Game.draw(seed).deal_record().start for seed in random.Random(0).sample(range(10**9), 1500)
    ]
    assert len({start.level for start in starts}) == 13
    assert 0.35 < np.mean([start.dealer is None for start in starts if start.level == "2"]) < 0.65
    assert all(start.level == "2" for start in starts if start.dealer is None)
