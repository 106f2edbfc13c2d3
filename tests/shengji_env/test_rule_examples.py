"""The examples in docs/rules.md. Spades are trump at level 2 unless a test says otherwise."""

import pytest
from helpers import cards, following, play_trick, position, spellable
from plain_rules import Order, move

from shengji_env import IllegalMove, Rules

FOLLOWS = [
    ("H99", "H34QQKK", ["HQQ"], ["H34"]),
    ("H99", "H34777", ["H34", "H77"], []),
    ("H99", "H3777TT", ["HTT", "H77"], ["H37"]),
    ("H999", "H3477K", ["H773"], ["H34K"]),
    ("H999", "H3457777", ["H345", "H777"], []),
    ("HKKAA", "H77789TT", ["HTT89", "H77TT"], ["H7778", "H7789"]),
    ("HKKAA", "H3344799", ["H3344"], ["H3399"]),
    ("HKKAA", "H33449999", ["H3344", "H9999"], ["H3399"]),
    ("H6677", "H3334449TJQ", ["H9TJQ", "H3344"], []),
    ("H778899", "H3344QQAA5", ["H3344QQ"], ["H33QQAA", "H33445Q"]),
    ("H99TTK", "H356888TJQ", ["H35TJQ"], []),
    ("H555666", "H34JJQQAAA", ["HAAAJJ3"], ["HJJQQ34"]),
    ("H8888", "H3367TT", ["H33TT"], ["H3367"]),
    ("H4444", "H33668899", ["H3366", "H8899"], []),
]


@pytest.mark.parametrize(("lead", "hand", "legal", "illegal"), FOLLOWS)
def test_following(lead, hand, legal, illegal):
    game = following(lead, hand)
    for moves in (spellable(game), Order("S", "2").legal_follows(cards(lead), cards(hand))):
        assert all(move(cards(play)) in moves for play in legal)
        assert not any(move(cards(play)) in moves for play in illegal)
    assert all(game.is_legal(cards(play)) for play in legal)
    assert not any(game.is_legal(cards(play)) for play in illegal)


@pytest.mark.parametrize(
    ("plays", "winner"),
    [
        (["HKKAA", "H3333"], 1),
        (["HKKAA", "H3333", "S3344"], 2),
        (["H3333", "S5566", "H4444"], 2),
        (["HKKAA", "S5566", "S3333"], 2),
        (["HKKAA", "C9999", "S3355"], 0),
        (["HKKA", "S55A", "S663"], 2),
        (["H2", "D2", "SA"], 0),
        (["S3344", "H22 D22", "SAA H22"], 2),
        (["HAAKKQQ9", "S334455A", "S6667778"], 1),  # two triples hold no tractor of three pairs
        (["HAAAQQ", "S333AA", "S44455"], 2),
        (["HAAQQ9", "S3333A", "S44556"], 2),  # a bomb is only two pairs on five cards
    ],
)
def test_winning_a_trick(plays, winner):
    assert play_trick(plays).tricks[0].winner == winner
    assert Order("S", "2").winner([cards(play) for play in plays]) == winner


def test_the_worked_trick():
    plays = ["H99", "HKK", "HA5", "H3 C4", "S33", "H4T"]
    assert play_trick(plays).tricks[0][2:] == (4, 35)


def test_order_of_trumps_at_level_7():
    ladder = ["S2", "S6", "S8", "SA", "D7", "S7", "LJ", "BJ"]
    for index in range(1, len(ladder)):
        assert play_trick(ladder[index - 1 : index + 1], level="7").tricks[0].winner == 1
    assert play_trick(["D7", "C7", "H7"], level="7").tricks[0].winner == 0
    assert play_trick(["D7", "S7", "H7"], level="7", trump=None).tricks[0].winner == 0


@pytest.mark.parametrize(
    ("attempt", "other", "led"),
    [
        ("S33344", "S55", "S44"),  # a triple and a pair
        ("HAAKQ", "HA", "HQ"),
        ("HAKK", "HQQQ", "HAKK"),
        ("HAQQ", "HKKK", "HQQ"),  # a wider group may be split
        ("HA5566", "H8899", "H5566"),
        ("HA5566", "H88TT", "HA5566"),
        ("SAA D22 C22", "LJ LJ", "C22"),  # the first equal level card serves in the tractor
        ("HAAKKQ", "S3456A", "HAAKKQ"),  # a ruff does not make a throw fail
    ],
)
def test_throws(attempt, other, led):
    game = position([attempt, "", "", other])
    game.play(cards(attempt))
    view = game.view(1)
    assert move(view.trick[0].cards) == move(cards(led))
    assert move(view.trick[0].cards + view.shown[0]) == move(cards(attempt))


@pytest.mark.parametrize(
    ("plays", "doubling", "linear"),
    [
        (["HA"], 2, 2),
        (["HAA"], 4, 4),
        (["HAAK"], 4, 4),
        (["HAAA"], 8, 6),
        (["HAAKK"], 16, 8),
        (["HAKQJ", "H3333"], 16, 8),
        (["HAAKKQQJJ"], 64, 16),
    ],
)
def test_bottom_multiplier(plays, doubling, linear):
    for rule, multiplier in (("doubling", doubling), ("linear", linear)):
        game = play_trick(plays, bottom="D5", rules=Rules(multiplier=rule))
        assert sum(game.result.points) - game.tricks[0].points == 5 * multiplier


@pytest.mark.parametrize(
    ("calls", "side"),
    [
        ("HA#1 HA#2", [0, 1]),  # the dealer's own copy brings no friend
        ("HA#2 HA#3", [0, 1, 2]),
        ("HA#2 HK#1", [0, 1, 3]),
        ("HA#1 HA#4", [0, 4]),  # never played: the last burier
        ("HA#1 HQ#1", [0]),
        ("HA#2 HJ#1", [0, 1]),  # one seat plays both
    ],
)
def test_friends(calls, side):
    game = position(["HAQ", "HAJ", "HA3", "HK3"], calls=calls, burier=4, bottom="HA")
    while game.phase != "over":
        assert 4 not in game.view(1).dealer_side
        game.play(game.hand(game.seat)[-1])
    assert game.result.dealer_side == side


def test_free_trump_bombs():
    assert not following("HAAKK", "H3 S5555").is_legal("S5 S5 S5 S5")
    game = following("HAAKK", "H3 S5555", rules=Rules(free_trump_bombs=True))
    game.play("S5 S5 S5 S5")
    assert game.view(0).winner == 1
    assert game.view(0).voids[1] == []


@pytest.mark.parametrize(
    ("lead", "hand", "play", "reason", "message"),
    [
        ("H99", "H34TT", "H3 H4", "follow_pair", "you hold the pair HT HT and must play a pair"),
        ("H999", "H34TTT", "H3 HT HT", "follow_triple", "triple HT HT HT"),
        ("H9999", "H34TTTT", "H3 HT HT HT", "follow_bomb", "bomb HT HT HT HT"),
        ("HKKAA", "H3344799", "H3 H3 H9 H9", "follow_tractor", "tractor H3 H3 H4 H4"),
        ("HKKAA", "H77789TT", "H7 H7 H8 H9", "follow_pair", "pair HT HT"),
        ("H99", "H3 S45", "S4 S5", "follow_suit", "you hold H3 and must follow suit"),
        ("H99", "H345", "H3", "follow_count", "2"),
        ("H99", "H345", "H3 H3", "not_held", "H3 H3"),
        ("H99", "H345", "pass", "cannot_pass", "pass"),
        ("H99", "H345", "", "no_cards", "card"),
        ("H99", "H345", "H3 X9", "bad_text", "unknown card 'X9'"),
        ("H99", "H345", "H3 H3 H3 H3 H3", "bad_text", "fifth"),
        ("H99", "H345", 5, "bad_text", "text"),
    ],
)
def test_a_refused_follow_names_its_rule(lead, hand, play, reason, message):
    game = following(lead, hand)
    before = game.state()
    with pytest.raises(IllegalMove, match=message) as refusal:
        game.play(play)
    assert refusal.value.reason == reason
    assert (game.state() == before).all()


def test_a_refused_lead_names_its_rule():
    with pytest.raises(IllegalMove, match="one suit"):
        position(["H3 H2"]).play("H3 H2")
    with pytest.raises(IllegalMove, match="throws are off"):
        position(["H3355"], rules=Rules(throws=False)).play("H3 H3 H5 H5")
