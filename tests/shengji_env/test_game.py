import copy
import hashlib
import pickle
import random

import numpy as np
import pytest
from helpers import DECK, STORED, finished, random_play, stacked_deck

from shengji_env import (
    PASS,
    BatchEnv,
    Game,
    IllegalMove,
    Match,
    Record,
    Rules,
    as_rules,
    env,
    make_action,
)
from shengji_env.game.notation import CARD_NAMES
from shengji_env.game.reading import parse_calls, parse_cards

SHORT, FIXED, HANDS = Rules(last_level="5"), Rules(teams="fixed"), ["H3", "H4"] * 3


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
        (lambda: Game(deck=DECK[1:]), "216 cards under these rules, not 215"),
        (lambda: Game(deck=[*DECK[1:], "BJ"]), "5 copies of BJ"),
        (lambda: Game(level="1"), "unknown level"),
        (lambda: Game(dealer=6), "dealer"),
        (lambda: Game(seed=-1), "seed"),
        (lambda: Game(0).hand(-1), "seat"),
        (lambda: Game.from_position(["H3"] * 6), "fifth"),
        (lambda: Game.from_position(["H3"] * 3), "6 hands"),
        (lambda: Game.from_position(["H3", "H4 H5"] * 3), "equal"),
        (lambda: Game.from_position(["H3", "H4"] * 3, calls="SA#5"), "copy from 1 to 4"),
        (lambda: Game.from_position(["H3", "H4"] * 3, trump="X"), "unknown trump"),
        (lambda: Game(level="9", dealer=0, rules=SHORT), "no match reaches level 9"),
        (lambda: Game(dealer=0, levels="222622", rules=SHORT), "no match reaches level 6"),
        (lambda: Game(levels="222322"), "different levels need a dealer"),
        (lambda: Game(level="3", levels="222222"), "different levels need a dealer"),
        (lambda: Game.draw(0, level="9", rules=SHORT), "no match reaches"),
        (lambda: Game.from_position(HANDS, level="9", rules=SHORT), "no match reaches"),
        (lambda: BatchEnv(1, level="9", rules=SHORT), "no match reaches"),
        (lambda: env(rules=SHORT).reset(options={"level": "9"}), "no match reaches"),
        (lambda: Match(0, SHORT, opening=Game(level="9")), "opening's rules"),
        (lambda: Game.from_position(HANDS, points=[7] * 6), "multiple of 5"),
        (lambda: Game.from_position(HANDS, points=[80] * 6), "at most 400 points"),
        (lambda: Game.from_position(HANDS, played=["H3 H3"] + [""] * 5), "fifth"),
        (lambda: Game.from_position(HANDS, played="SA"), "played must be a list of 6"),
        (lambda: Game.from_position(HANDS, calls="SA#1 SK#1", friends=[2]), "has answered a call"),
        (
            lambda: Game.from_position(HANDS, calls="SA#1", played=["", "SA"] + [""] * 4),
            "in friends",
        ),
        (lambda: Game.from_position(HANDS, calls="SA#1", rules=FIXED), "no calls"),
        (lambda: Game.from_position(HANDS, friends=[1], rules=FIXED), "every second seat"),
        (lambda: Rules(packet=4), "packet must be one of 5, 1, 35"),
        (lambda: Rules(swaps="no"), "swaps must be one of true, false"),
        (lambda: as_rules(["swap=false"]), "did you mean swaps"),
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
        "S5HTBJLJ",
        "5s10h大王小王",
        "黑桃5 红桃10 大王 小王。",
        "黑桃 5，紅心 10、大王和小王",
        "['S5', 'HT', 'BJ', 'LJ']",
        "five of spades / 10 of hearts / big joker / Little Joker",
        "5 ♠ 10 ♥ BJ LJ",
    ],
)
def test_cards_as_people_type_them(typed):
    assert [CARD_NAMES[card] for card in parse_cards(typed)] == ["S5", "HT", "BJ", "LJ"]


@pytest.mark.parametrize(
    "typed",
    [
        "H3344",
        "3344h",
        "红桃3344",
        "♥3 3 4 4",
        "♥ 3 3 4 4",
        "H3x2 H4 × 2",
        "一对红桃3 红桃4一对",
        "h33+h44",
    ],
)
def test_groups_as_people_type_them(typed):
    assert [CARD_NAMES[card] for card in parse_cards(typed)] == ["H3", "H3", "H4", "H4"]


@pytest.mark.parametrize("typed", ["H3-H7", "H34x2", "H3S", "3H4", "H1", "对"])
def test_what_could_be_misread_is_refused(typed):
    with pytest.raises(ValueError, match="unknown card"):
        parse_cards(typed)


def test_hj_is_the_jack_of_hearts():
    assert [CARD_NAMES[card] for card in parse_cards("HJ hjj SJBJ")] == [*["HJ"] * 3, "SJ", "BJ"]


@pytest.mark.parametrize(
    "typed",
    [
        "SA#1 HA#2",
        "sa#1ha#2",
        "第一张黑桃A 第二张红桃A",
        "♠A 第1张，♥A 第2张",
        "1st SA, second ace of hearts",
    ],
)
def test_calls_as_people_type_them(typed):
    assert [(CARD_NAMES[card], copy) for card, copy in parse_calls(typed)] == [("SA", 1), ("HA", 2)]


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


def test_a_position_takes_the_points_friends_and_cards_so_far():
    game = Game.from_position(
        ["H3", "H4", "H6", "H7", "SA", "H8"],
        calls="SA#2 DA#1",
        played=["SA", "", "DA", "", "", ""],
        friends=[2],
        points=[20, 75, 30, 0, 40, 80],
    )
    view = game.view(5)
    assert (view.dealer_side, view.unseen()["SA"], view.calls[0].gone) == ([0, 2], 3, 1)
    reopened = Game.from_record(Record.from_json(game.to_record().to_json()))
    result = finished(reopened).result
    assert (result.dealer_side, result.opponent_points, result.dealer_won) == ([0, 2, 4], 155, True)


@pytest.mark.parametrize("seed", range(12))
def test_fixed_teams_are_known_from_the_dealer_on_and_nothing_is_called(seed):
    rules = Rules(teams="fixed", swaps=seed % 3 > 0, trump_calls=seed % 2 > 0)
    start, plain = (
        Game(seed, first=seed % 6, rules=each) for each in (rules, Rules(swaps=rules.swaps))
    )
    for game in random_play(start, seed, every=40):
        side = [] if game.dealer is None else list(range(game.dealer % 2, 6, 2))
        assert game.view(seed % 6).dealer_side == side and game.phase != "call"
    assert start.rules == rules and start.result.dealer_side == side
    assert len(set(map(abs, start.result.rewards))) == 1
    for move in start.moves:  # all else is as it is with calls
        if plain.phase == "call":
            plain.play("SA#1 SA#2")
        assert plain.seat == move.seat
        plain.play(move.text)
    assert plain.result.points == start.result.points
