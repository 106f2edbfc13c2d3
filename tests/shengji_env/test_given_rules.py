"""Whatever `--rules` takes, every place that takes rules takes too."""

import numpy as np
import pytest

from shengji_env import Game, Match, Rules, as_rules

MEANT = Rules.classic(packet=5)
FORMS = [
    MEANT,
    "classic packet=5",
    "Packet = 5, CLASSIC",
    "classic=true packet=5",
    ["packet=5", "classic"],
    ("classic,packet=5",),
    np.array(["classic", "packet=5"]),
    {"classic": True, "packet": 5},
    {"classic": np.True_, "packet": np.int64(5)},
    MEANT.to_dict() | {"classic": False},
]
PLACES = [
    as_rules,
    lambda rules: Game(0, rules=rules).rules,
    lambda rules: Game.draw(0, rules=rules).rules,
    lambda rules: Game.from_position(["H3", "H4"] * 2, rules=rules).rules,
    lambda rules: Match(0, rules).rules,
    lambda rules: Match(0, rules, opening=Game(0, rules=MEANT)).rules,
]


@pytest.mark.parametrize("place", PLACES)
def test_every_form_serves_in_every_place(place):
    assert [place(form) for form in FORMS] == [MEANT] * len(FORMS)


def test_no_words_are_the_default_rules():
    assert as_rules("") == as_rules([]) == as_rules({}) == as_rules("classic=false") == Rules()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("clasic", "did you mean classic"),
        ({"classic": "yes"}, "classic must be true or false"),
        ("seats", "seats must be one of 4, 5, 6"),
        ("seats=4.0", "seats must be one of"),
        ({"swaps": 0}, "swaps must be one of"),
        (4, "rules must be a Rules, words"),
        (None, "rules must be a Rules, words"),
        ([4, 2], "rules must be a Rules, words"),
    ],
)
def test_what_names_no_rules_is_refused(given, message):
    with pytest.raises(ValueError, match=message):
        as_rules(given)


def test_arrays_serve_where_lists_do():
    dealt = {"deck": Game(1).start.deck.split(), "levels": [*"234567"]}
    placed = {"hands": ["H3 S4", "H4 S5"] * 3, "points": [5, 0, 10, 0, 0, 0], "friends": [1, 2]}
    placed |= {"bottom": ["C3", "C4"]}
    for start, lists in ((Game, dealt), (Game.from_position, placed)):
        arrays = {name: np.array(values) for name, values in lists.items()}
        assert start(dealer=np.int64(0), **arrays).start == start(dealer=0, **lists).start
