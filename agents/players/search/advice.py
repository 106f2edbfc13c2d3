"""What the model thinks: its best whole moves, and how a move is likely to end."""

import collections
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shengji_env import Game, Positions
from shengji_env.envs.contracts import ScoresActions, abilities_of

from ...actor import Actor, Tries
from ...beliefs import load_beliefs
from ..compiled import ActorAgent
from .moves import Move

_BEAM, _EXTENSIONS = 120, 600  # unfinished moves kept, and picks tried from them
_NEGLIGIBLE = 1e-4
_FEWEST_GUESSES = 8


class Suggestion(NamedTuple):
    move: str
    probability: float
    actions: Move


def canonical(move: str) -> str:
    """The two calls may come in either order."""
    return " ".join(sorted(move.split())) if "#" in move else move


def best_moves(agent: ScoresActions, game: Game, count: int = 3) -> list[Suggestion]:
    """A beam search over picks that sums the spellings of each move. It reads only the mover's view."""
    seat, made, history = game.seat, game.moves_made, abilities_of(agent).history
    beam = [(game, 1.0)]
    totals: dict[str, float] = collections.defaultdict(float)
    spellings: dict[str, Move] = {}
    while beam:
        seen = [each.observe(seat, history).values() for each, _ in beam]
        scores = agent.score_actions(*map(np.array, zip(*seen, strict=True)))
        chances = np.exp(scores) * np.array([chance for _, chance in beam])[:, None]
        merged: dict[bytes, tuple[Game, float]] = {}
        for place, flat in enumerate(np.argsort(-chances, axis=None)[:_EXTENSIONS]):
            row, action = divmod(int(flat), chances.shape[1])
            chance = float(chances[row, action])
            if place and chance < _NEGLIGIBLE:
                break
            after = beam[row][0].copy()
            after.step(action)
            if after.moves_made > made:
                move = after.last_move
                totals[canonical(move.text)] += chance
                spellings.setdefault(canonical(move.text), move.actions)
            else:
                key = after.observe(seat)["observation"].tobytes()
                merged[key] = after, chance + merged.get(key, (after, 0.0))[1]
        beam = sorted(merged.values(), key=lambda each: -each[1])[:_BEAM]
    ranked = sorted(totals, key=totals.__getitem__, reverse=True)[:count]
    return [Suggestion(move, totals[move], spellings[move]) for move in ranked]


def endings(
    agent: ActorAgent,
    game: Game,
    moves: Sequence[Move],
    count: int,
    seed: int,
    history: bool = False,
) -> list[Positions]:
    """Return, for each move, how it ends on the same deals, with the agent playing on in every seat.

    The deals are up to `count` that the mover could not tell from the real one, so there is no
    hindsight. If too few can be found to compare moves on, the list is empty.
    """
    seen = game.observe(game.seat, history or agent.wants_history)
    guesses = load_beliefs().sample_positions(seen, count, seed)
    if (found := len(guesses)) < max(2, min(count, _FEWEST_GUESSES)):
        return []
    ends = Actor([agent.player]).play(guesses, tries=Tries.of_each(moves, found)).positions
    return [ends.take(range(start, start + found)) for start in range(0, len(ends), found)]
