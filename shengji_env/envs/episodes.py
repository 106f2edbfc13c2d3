"""What the environments share: how an episode starts, and how an illegal action ends one."""

import warnings
from collections.abc import Mapping

from ..arrays import Flags, JsonObject
from ..game.game import Game
from ..game.illegal import IllegalMove
from ..game.match import Match
from ..game.rules import Rules, RulesLike, as_rules

# The worst legal deal pays -2 × 4 × 5/6. A match has no worst total, so its penalty is far lower.
ILLEGAL_REWARD = {"deal": -7.0, "match": -1000.0}
OPENING: JsonObject = {"level": "2", "dealer": None}
_DEAL_OPTIONS = ("deck", "level", "dealer", "first")


def checked_episode(episode: str) -> str:
    if episode not in ILLEGAL_REWARD:
        raise ValueError(f"episode must be 'deal' or 'match', not {episode!r}")
    return episode


def of_same_size(given: RulesLike, old: Rules) -> Rules:
    """Read new rules for an environment that has been made."""
    rules = as_rules(given)
    if (rules.seats, rules.decks) != (old.seats, old.decks):
        raise ValueError("seats and decks set the spaces, so they cannot change")
    return rules


def deal_options(options: Mapping[str, object] | None) -> JsonObject:
    """Those of a reset's options that fix the deal. The frameworks' checkers pass others."""
    return {key: value for key, value in (options or {}).items() if key in _DEAL_OPTIONS}


def start_episode(
    episode: str, seed: int, rules: Rules, fixed: JsonObject
) -> tuple[Game, Match | None]:
    if episode == "deal":
        return Game.draw(seed, rules=rules, **fixed), None
    match = Match(seed, rules)
    if fixed:
        match.games[0] = Game.draw(match.deal_seed(0), rules=rules, **OPENING | fixed)
    return match.game, match


def match_info(winners: Flags, seat: int) -> JsonObject:
    """What the last step of a match tells a seat."""
    return {"match_winners": winners, "won_match": bool(winners[seat])}


def warn_of_forfeit(error: IllegalMove) -> None:
    """A masked action forfeits, since stock checkers ignore masks; a non-action is the caller's bug."""
    if error.reason != "masked_action":
        raise error
    warnings.warn(f"an illegal action ends the episode: {error}", stacklevel=3)
