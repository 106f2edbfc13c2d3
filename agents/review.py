"""A model's opinion of one seat's moves, in levels and chances of winning.

A move is judged without hindsight: the model plays it out to the end, on deals that the seat could
not have told from the real one. Its own choice is played out on the same deals.
"""

import bisect
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from shengji_env import Game, Positions
from shengji_env.arrays import Floats
from shengji_env.files import PathLike
from shengji_env.game.choices import is_forced
from shengji_env.game.courses import courses_of, levels_of
from shengji_env.game.moves import Move
from shengji_env.game.notation import seat_number

from .players.model import ModelAgent
from .players.search import advice
from .players.search.player import plays_imagined_deals
from .players.search.reasons import Reason, reasons_between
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
    verdict: str  # "forced", "same", "close", "mistake", "better" or "unjudged"
    chance: float | None = None  # of winning, after the move; None if no deals could be imagined
    levels: float | None = None  # expected, after the move
    loss: float = 0.0  # the levels by which the model's move was better
    noise: float = 0.0  # half the width of a 99% interval round that
    chance_loss: float = 0.0
    reasons: tuple[Reason, ...] = ()  # why it was a mistake, as far as that is clear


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
    verdict = "unjudged" if differs else "forced" if forced else "same"
    judgement = Judgement(game.moves_made, move.text, best, verdict)
    if not (ends := advice.endings(imaginer, game, rivals, FIRST_SAMPLES, 0)):
        return judgement
    wins, levels = _scores(ends, move.seat)
    gap, more = Gap.between(levels[-1], levels[0]), []
    if abs(gap.loss) > gap.error and (
        more := advice.endings(imaginer, game, rivals, MORE_SAMPLES, 1, history=gap.loss > 0)
    ):
        wins, levels = np.concatenate([(wins, levels), _scores(more, move.seat)], 2)
        gap = Gap.between(levels[-1], levels[0])
    is_explained = gap.verdict == "mistake" and more and more[0].logs is not None
    return judgement._replace(
        verdict=gap.verdict if differs else verdict,
        chance=float(wins[0].mean()),
        levels=float(levels[0].mean()),
        loss=round(gap.loss, 2),
        noise=CLEAR * gap.error,
        chance_loss=float(wins[-1].mean() - wins[0].mean()),
        reasons=_reasons(game, (best[0].move, move.text), more) if is_explained else (),
    )


def _scores(ends: list[Positions], seat: int) -> Floats:
    """Return whether the seat won, and its levels, as [2, move, playout]."""
    return np.array([levels_of(each, seat) for each in ends], float).swapaxes(0, 1)


def _reasons(game: Game, moves: tuple[str, str], ends: list[Positions]) -> tuple[Reason, ...]:
    made, better = (courses_of(each, len(game.tricks)) for each in ends)
    levels = _scores(ends, game.seat)[1]
    return tuple(reasons_between(game, moves, (better, made), levels[1] - levels[0]))
