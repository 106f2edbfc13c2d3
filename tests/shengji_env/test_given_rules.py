"""Whatever `--rules` takes, every place that takes rules takes too."""

import gymnasium
import numpy as np
import pettingzoo
import pyspiel
import pytest

import shengji_env.openspiel
from shengji_env import SINGLE_SEAT_ID, BatchEnv, Game, Match, RandomAgent, Rules, as_rules, block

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


def dealt_by(env):
    """Return the rules in an environment's first observation."""
    seen = env.reset(seed=0)
    seen = env.last()[0] if seen is None else seen[0]
    observation = seen["observation"] if isinstance(seen, dict) else seen
    return Rules.decode(block(np.atleast_2d(observation), "rules")[0])


def changed_to(rules, mode):
    envs = gymnasium.make_vec(SINGLE_SEAT_ID, 1, mode, rules="classic")
    envs.set_attr("rules", [rules])
    return dealt_by(envs)


PLACES = [
    lambda rules: dealt_by(BatchEnv(1, rules=rules)),
    lambda rules: dealt_by(shengji_env.raw_env(rules=rules)),
    lambda rules: dealt_by(pettingzoo.make("aec", shengji_env.CLASSIC_ID, rules=rules)),
    lambda rules: dealt_by(gymnasium.make(SINGLE_SEAT_ID, rules=rules)),
    lambda rules: dealt_by(gymnasium.make_vec(SINGLE_SEAT_ID, 2, rules=rules)),
    lambda rules: changed_to(rules, "sync"),
    lambda rules: changed_to(rules, "vector_entry_point"),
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


def test_openspiel_has_the_classic_game_and_takes_changes_to_it():
    game = pyspiel.load_game("python_shengji_classic(packet=5)")
    assert game.rules == pyspiel.load_game(str(game)).rules == MEANT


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


def test_arrays_serve_the_environments_too():
    seen = []
    for listed in (list, np.array):
        opponents = listed([RandomAgent(), RandomAgent()])
        envs = gymnasium.make_vec(SINGLE_SEAT_ID, 2, opponents=opponents, rules="classic")
        envs.set_attr("rules", listed(["classic", "classic packet=5"]))
        options = {"deck": listed([*shengji_env.CARD_NAMES] * 2), "dealer": listed([1])[0]}
        seen.append(envs.reset(seed=listed([3, 4]), options=options)[0]["observation"].tolist())
        step = BatchEnv(2).reset(games=listed([Game(0), Game(1)]), deal_seeds=None)
        seen[-1] += step.observation.tolist()
    assert seen[0] == seen[1]
