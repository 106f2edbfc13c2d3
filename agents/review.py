"""A model's opinion of one seat's moves, in levels and chances of winning.

A move is judged without hindsight: the model plays it out to the end, on deals that the seat could
not have told from the real one. Its own choice is played out on the same deals.
"""

import bisect
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from shengji_env import Game
from shengji_env.arrays import Floats
from shengji_env.files import PathLike
from shengji_env.game.choices import is_forced
from shengji_env.game.moves import Move
from shengji_env.game.notation import seat_number

from .players.model import ModelAgent
from .players.search import advice
from .players.search.player import plays_imagined_deals
from .registry import load

FIRST_SAMPLES, MORE_SAMPLES = 96, 288  # the second lot only where two moves may differ
CLEAR = 2.6  # standard errors: chance alone gives such a gap once in a hundred moves
LEAST_LEVELS = 0.05
_GRADES, _GRADE_LIMITS = "ABCDE", (0.1, 0.5, 1.0, 2.0)  # levels given up


class Gap(NamedTuple):
    """By how many levels the model's move was better, and that estimate's standard error."""

    loss: float = 0.0
    error: float = 0.0

    @classmethod
    def between(cls, better: Floats, made: Floats) -> "Gap":
        gaps = better - made
        return cls(float(gaps.mean()), float(gaps.std(ddof=1)) / math.sqrt(len(gaps)))

    @property
    def verdict(self) -> str:
        if abs(self.loss) < max(LEAST_LEVELS, CLEAR * self.error):
            return "close"
        return "mistake" if self.loss > 0 else "better"


class Judgement(NamedTuple):
    number: int  # of the move, in `game.moves`
    move: str
    best: list[advice.Suggestion]  # the model's likeliest moves
    verdict: str  # "forced", "same", "close", "mistake" or "better"
    chance: float  # of winning, after the move
    levels: float  # expected, after the move
    loss: float  # the levels by which the model's move was better
    noise: float  # half the width of a 99% interval round that
    chance_loss: float


class Grade(NamedTuple):
    """The letter follows from the two losses, so a better move never hides a mistake."""

    grade: str
    lost: float  # by the mistakes
    small_losses: float  # by the close moves, as far as their sum is clear of its own noise
    gained: float


def grade(judgements: Iterable[Judgement]) -> Grade:
    judged = list(judgements)
    lost, gained = (
        round(sum(abs(each.loss) for each in judged if each.verdict == verdict), 2)
        for verdict in ("mistake", "better")
    )
    close = [each for each in judged if each.verdict == "close"]
    small = sum(each.loss for each in close) - math.hypot(*(each.noise for each in close))
    small = round(max(0.0, small), 2)
    return Grade(_GRADES[bisect.bisect(_GRADE_LIMITS, round(lost + small, 2))], lost, small, gained)


def judge_moves(
    played: Game, seat: int, model: ModelAgent | PathLike = "pretrained"
) -> Iterator[Judgement]:
    """Judge each of a seat's moves in turn. That takes up to a second for each."""
    seat = seat_number(seat, played.rules.seats)
    judge = model if isinstance(model, ModelAgent) else load(model)
    if not isinstance(judge, ModelAgent):
        raise ValueError(f"a review needs a model, such as pretrained, and {model} is not one")
    imaginer = judge if plays_imagined_deals(judge) else load("pretrained")
    return (
        _judged(judge, imaginer, played.rewound(number), move)
        for number, move in enumerate(played.moves)
        if move.seat == seat
    )


def _judged(model: ModelAgent, imaginer: ModelAgent, game: Game, move: Move) -> Judgement:
    forced = is_forced(game)
    best = [] if forced else advice.best_moves(model, game)
    differs = bool(best) and best[0].move != advice.canonical(move.text)
    rivals = [move.actions, best[0].actions] if differs else [move.actions]

    def played_out(count: int, seed: int) -> Floats:
        """[move, sample, 2]: whether the seat won, and its levels."""
        endings = advice.endings(imaginer, game, rivals, count, seed)
        scores = [
            [(x.has_won(move.seat), x.levels_for(move.seat)) for x in ends] for ends in endings
        ]
        return np.array(scores, float)

    samples = played_out(FIRST_SAMPLES, 0)
    gap = Gap.between(samples[-1, :, 1], samples[0, :, 1])
    if abs(gap.loss) > gap.error:
        samples = np.concatenate([samples, played_out(MORE_SAMPLES, 1)], 1)
        gap = Gap.between(samples[-1, :, 1], samples[0, :, 1])
    (chance, levels), (models_chance, _) = samples.mean(1)[[0, -1]].tolist()
    verdict = gap.verdict if differs else "forced" if forced else "same"
    losses = round(gap.loss, 2), CLEAR * gap.error, models_chance - chance
    return Judgement(game.moves_made, move.text, best, verdict, chance, levels, *losses)
