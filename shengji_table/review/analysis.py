"""The model's opinion of one seat's moves, in levels and chances of winning.

A move is judged without hindsight: the model plays it out to the end, on deals that the seat could
not have told from the real one. Its own choice is played out on the same deals.
"""

import bisect
import functools
import math
import threading
from typing import NamedTuple

import numpy as np

from agents.search import advice
from shengji_env import Game, Record
from shengji_env.arrays import Floats, JsonObject
from shengji_env.game import credits
from shengji_env.game.game import Move
from shengji_env.game.result import Result

from ..play.bots import Bot, Bots
from ..play.choices import is_forced
from ..play.outcomes import has_won, levels_for
from ..play.sitting import Sitting
from .frames import positions

FIRST_SAMPLES, MORE_SAMPLES = 96, 288  # the second lot only where two moves may differ
CLEAR = 2.6  # standard errors: chance alone gives such a gap once in a hundred moves
LEAST_LEVELS = 0.05
_GRADES, _GRADE_LIMITS = "ABCDE", (0.1, 0.5, 1.0, 2.0)  # levels given up
_KEPT = 32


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


def grade(gaps: list[Gap]) -> JsonObject:
    """The grade follows from the two losses as they are shown. A better move never hides a mistake.

    `small_losses` is the sum of the unmarked moves, as far as that is clear of its own noise.
    """
    lost, gained = (
        round(sum(round(abs(gap.loss), 2) for gap in gaps if gap.verdict == verdict), 2)
        for verdict in ("mistake", "better")
    )
    close = [gap for gap in gaps if gap.verdict == "close"]
    small = sum(gap.loss for gap in close) - CLEAR * math.hypot(*(gap.error for gap in close))
    small = round(max(0.0, small), 2)
    letter = _GRADES[bisect.bisect(_GRADE_LIMITS, round(lost + small, 2))]
    return {"grade": letter, "lost": lost, "small_losses": small, "gained": gained}


def _score(seat: int, result: Result | None) -> JsonObject | None:
    if result is None:
        return None
    return {
        "won": has_won(seat, result),
        "levels": levels_for(seat, result),
        "opponent_points": result.opponent_points,
    }


class Analysis:
    def __init__(self, bots: Bots, played: Game, seat: int, others: tuple[str, ...]) -> None:
        self._bots, self._played, self._seat = bots, played, seat
        self._seated: list[Bot] = [bots.playing_for(label) for label in others]
        self._seated[seat] = bots.advisor
        self._has_stand_ins = any(
            bot.label != label or bot.quick is not bot.agent
            for each, (bot, label) in enumerate(zip(self._seated, others, strict=True))
            if each != seat
        )
        self._turns = [
            (number, game, move)
            for number, (game, move) in enumerate(
                zip(positions(played), played.moves, strict=False)
            )
            if move.seat == seat
        ]
        self._judged: list[JsonObject] = []
        self._gaps: list[Gap] = []
        self._ending: JsonObject | None = None
        self._lock = threading.Lock()

    def continued(self) -> JsonObject:
        """All that is known, with one more move judged."""
        with self._lock:
            if len(self._judged) < len(self._turns):
                self._judged.append(self._judge(*self._turns[len(self._judged)]))
            elif self._ending is None:
                self._ending = grade(self._gaps) | {"model": self._models_score()}
            return {
                "judged": list(self._judged),
                "total": len(self._turns),
                "result": _score(self._seat, self._played.result),
                "ending": self._ending,
            }

    def _judge(self, number: int, game: Game, move: Move) -> JsonObject:
        forced = is_forced(game)
        best = [] if forced else advice.best_moves(self._bots.model, game)
        differs = bool(best) and best[0].move != advice.canonical(move.text)
        rivals = [move.actions, best[0].actions] if differs else [move.actions]
        samples = self._play_out(game, rivals, FIRST_SAMPLES, seed=0)
        gap = Gap.between(samples[-1, :, 1], samples[0, :, 1])
        if abs(gap.loss) > gap.error:
            samples = np.concatenate(
                [samples, self._play_out(game, rivals, MORE_SAMPLES, seed=1)], 1
            )
            gap = Gap.between(samples[-1, :, 1], samples[0, :, 1])
        self._gaps.append(gap)
        (chance, levels), (models_chance, _) = samples.mean(1)[[0, -1]].tolist()
        return {
            "number": number,
            "move": move.text,
            "best": [{"move": each.move, "probability": each.probability} for each in best],
            "verdict": gap.verdict if differs else "forced" if forced else "same",
            "chance": chance,
            "levels": levels,
            "loss": round(gap.loss, 2),
            "noise": CLEAR * gap.error,
            "chance_loss": models_chance - chance,
        }

    def _play_out(self, game: Game, moves: list[tuple[int, ...]], count: int, seed: int) -> Floats:
        """[move, sample, 2]: whether the seat won, and its levels."""
        endings = advice.endings(self._bots.imaginer, game, moves, count, seed)
        seat = self._seat
        return np.array(
            [[(has_won(seat, end), levels_for(seat, end)) for end in ends] for ends in endings],
            float,
        )

    def _models_score(self) -> JsonObject | None:
        """From the first lead, since other bids would make it another deal."""
        if (real := self._played.result) is None:
            return None
        game = self._played.rewound(sum(move.phase != "play" for move in self._played.moves))
        while not (result := game.result):
            game.play(self._seated[game.seat].move(game, quickly=True))
        return (_score(self._seat, result) or {}) | {
            "other_side": result.dealer_side if result.dealer_side != real.dealer_side else None,
            "stand_ins": self._has_stand_ins,
        }


class Analyses:
    """The latest few, each as far as it has been asked for."""

    def __init__(self, bots: Bots) -> None:
        @functools.lru_cache(_KEPT)
        def analysis_of(record: str, seat: int, others: tuple[str, ...]) -> Analysis:
            return Analysis(bots, Game.from_record(Record.from_json(record)), seat, others)

        self._analysis_of = analysis_of

    def continued(self, sitting: Sitting, deal: int, seat: int) -> JsonObject:
        """The model takes the seats of people, and of players that the table does not have."""
        game = sitting.match.games[deal]
        others = tuple(
            moved[0].name if [each.kind for each in moved] == ["bot"] else ""
            for moved in credits.by_seat([game], [sitting.credits[deal]])
        )
        return self._analysis_of(game.to_record().to_json(), seat, others).continued()
