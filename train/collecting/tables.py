"""The tables that a run's deals are played at."""

import itertools
import random
from collections.abc import Sequence

from shengji_env import Rules
from shengji_env.game.rules import CHOICES, OF_MATCHES, named_rules

ANY_TABLE = "any"
_DRAWS_FOR_A_SIZE = 10
_CHANCE_OF_A_CHANGE = 1 / 3  # for each rule: real tables change few


def tables_in_turn(rules: Rules, mixed: Sequence[str], seed: int) -> list[Rules]:
    """Return the run's own rules, and then each of those mixed in.

    With `any` among them, that round is repeated, and has another drawn table each time.
    """
    named = {
        each: Rules.from_dict(rules.to_dict() | named_rules(each.split(",")))
        for each in mixed
        if each != ANY_TABLE
    }
    rounds = _drawn_tables(rules, seed) if ANY_TABLE in mixed else [rules]
    return [x for drawn in rounds for x in (rules, *(named.get(each, drawn) for each in mixed))]


def _drawn_tables(rules: Rules, seed: int) -> list[Rules]:
    """The sizes take turns, so that even a few deals meet them all."""
    stream, tables = random.Random(seed), []
    of_matches = {name: getattr(rules, name) for name in OF_MATCHES}
    for _, seats, decks in itertools.product(
        range(_DRAWS_FOR_A_SIZE), CHOICES["seats"], CHOICES["decks"]
    ):
        changes = {
            name: stream.choice([each for each in choices if each != getattr(Rules, name)])
            for name, choices in CHOICES.items()
            if stream.random() < _CHANCE_OF_A_CHANGE and (name, seats) != ("teams", 5)
        }
        tables.append(Rules.from_dict(changes | of_matches | {"seats": seats, "decks": decks}))
    return tables
