"""Where training's deals begin, if not with the first card: in an endgame, or as a user draws them."""

import inspect
from collections.abc import Sequence

import numpy as np

from agents import plugins
from agents.actor import Actor, RulePlayer, Until
from shengji_env import Positions, Rules
from shengji_env.arrays import Records, Seeds
from shengji_env.seeds import DRAWN_SEED_BIT


def endgames(positions: Positions, cards: int) -> Positions:
    return Actor([RulePlayer("heuristic")]).play(positions, until=Until(cards=cards)).positions


def drawn_starts(
    name: str, tables: Sequence[Rules], seeds: Seeds, of_deals: Records, progress: float
) -> Positions:
    """Ask the user's function for a deal for each seed, one table at a time."""
    function, parts, rows = plugins.find(name), [], []
    for rules in dict.fromkeys(tables):
        if len(own := np.flatnonzero((of_deals["code"] == rules.encode()).all(1))):
            offered = {"rules": rules, "progress": progress}
            wanted = {
                x: offered[x] for x in offered.keys() & inspect.signature(function).parameters
            }
            returned = function(seeds[own] | DRAWN_SEED_BIT, **wanted)  # never the arena's seeds
            parts.append(_checked(returned, len(own), rules, name))
            rows.append(own)
    return Positions.joined(parts).take(np.concatenate(rows).argsort())


def _checked(returned: object, count: int, rules: Rules, name: str) -> Positions:
    try:
        drawn = returned if isinstance(returned, Positions) else Positions.of(returned)  # type: ignore[arg-type]
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must return Positions or Games: {error}") from error
    if len(drawn) != count or drawn.over.any():
        raise ValueError(
            f"{name} must return a deal that is not over for each of its {count} seeds"
        )
    for code in np.unique(drawn.states["table"]["rules"]["code"], axis=0):
        if differences := Rules.decode(code).differences(rules):
            raise ValueError(f"{name} returned a deal with {differences}: give the run its rules")
    return Positions(drawn.states, drawn.logs)
