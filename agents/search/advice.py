"""What the model thinks: its best whole moves, and what another move cost."""

import collections
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shengji_env import BatchEnv, Game
from shengji_env.envs.contracts import ScoresActions
from shengji_env.knowledge.guessing import sample_positions

from .judges import Trial, by_critic
from .lookahead import HasCritic, values_at_rest

_BEAM, _EXTENSIONS = 120, 600  # unfinished moves kept, and picks tried from them
_NEGLIGIBLE = 1e-4
_SAMPLES = 64


class Suggestion(NamedTuple):
    move: str
    probability: float
    actions: tuple[int, ...]


def canonical(move: str) -> str:
    """The two calls may come in either order."""
    return " ".join(sorted(move.split())) if "#" in move else move


def best_moves(agent: ScoresActions, game: Game, count: int = 3) -> list[Suggestion]:
    """A beam search over picks that sums the spellings of each move. It reads only the mover's view."""
    seat, made = game.seat, len(game.moves)
    beam = [(game, 1.0)]
    totals: dict[str, float] = collections.defaultdict(float)
    spellings: dict[str, tuple[int, ...]] = {}
    while beam:
        seen = [each.observe(seat) for each, _ in beam]
        scores = agent.score_actions(
            np.stack([each["observation"] for each in seen]),
            np.stack([each["action_mask"] for each in seen]),
        )
        chances = np.exp(scores) * np.array([chance for _, chance in beam])[:, None]
        merged: dict[bytes, tuple[Game, float]] = {}
        for place, flat in enumerate(np.argsort(-chances, axis=None)[:_EXTENSIONS]):
            row, action = divmod(int(flat), chances.shape[1])
            chance = float(chances[row, action])
            if place and chance < _NEGLIGIBLE:
                break
            after = beam[row][0].copy()
            after.step(action)
            if len(after.moves) > made:
                move = after.moves[-1]
                totals[canonical(move.text)] += chance
                spellings.setdefault(canonical(move.text), move.actions)
            else:
                key = after.observe(seat)["observation"].tobytes()
                merged[key] = after, chance + merged.get(key, (after, 0.0))[1]
        beam = sorted(merged.values(), key=lambda each: -each[1])[:_BEAM]
    ranked = sorted(totals, key=totals.__getitem__, reverse=True)[:count]
    return [Suggestion(move, totals[move], spellings[move]) for move in ranked]


def move_cost(
    agent: HasCritic, game: Game, made: tuple[int, ...], better: tuple[int, ...]
) -> float:
    """The expected reward given up, over hands that the mover could not rule out: no hindsight."""
    guesses = sample_positions(game.observe(game.seat), _SAMPLES, seed=0)
    if not len(guesses):
        return 0.0
    trials = []
    for actions in (better, made):
        samples = guesses
        for action in actions[:-1]:
            samples = samples.after(np.full(len(samples), action))
        trials.append(Trial(samples, np.array(actions[-1:])))
    after_better, after_made = by_critic(agent)(trials)
    return float(after_better.mean() - after_made.mean())


def expected_rewards(agent: HasCritic, game: Game) -> Sequence[float]:
    """The critic's, by seat, once the model has played out the trick. It sees every hand."""
    if game.result:
        return game.result.rewards
    batch = BatchEnv(1, autoreset=False)
    return values_at_rest(batch, batch.reset(games=[game]), agent)[0].tolist()
