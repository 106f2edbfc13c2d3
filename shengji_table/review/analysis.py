"""A review as a page asks for it: one more move at a time, and then how the model would have done."""

import functools
import threading

from agents import review
from shengji_env import Game, Record
from shengji_env.arrays import JsonObject
from shengji_env.game import credits
from shengji_env.game.result import Result

from ..play.bots import Bot, Bots
from ..play.sitting import Sitting

_KEPT = 32


def _shown(judgement: review.Judgement) -> JsonObject:
    best = [{"move": each.move, "probability": each.probability} for each in judgement.best]
    return judgement._asdict() | {"best": best}


def _score(seat: int, result: Result | None) -> JsonObject | None:
    if result is None:
        return None
    return {
        "won": result.has_won(seat),
        "levels": result.levels_for(seat),
        "opponent_points": result.opponent_points,
    }


class Analysis:
    def __init__(self, bots: Bots, played: Game, seat: int, others: tuple[str, ...]) -> None:
        self._played, self._seat = played, seat
        self._seated: list[Bot] = [bots.playing_for(label).at(played.rules) for label in others]
        self._seated[seat] = bots.advisor.at(played.rules)
        self._has_stand_ins = any(
            bot.label != label or bot.base is not None
            for each, (bot, label) in enumerate(zip(self._seated, others, strict=True))
            if each != seat
        )
        self._total = sum(move.seat == seat for move in played.moves)
        self._to_judge = review.judge_moves(played, seat, bots.model_at(played.rules))
        self._judged: list[review.Judgement] = []
        self._ending: JsonObject | None = None
        self._lock = threading.Lock()

    def continued(self) -> JsonObject:
        """All that is known, with one more move judged."""
        with self._lock:
            if len(self._judged) < self._total:
                self._judged.append(next(self._to_judge))
            elif self._ending is None:
                self._ending = review.grade(self._judged)._asdict() | {
                    "model": self._models_score()
                }
            return {
                "judged": [*map(_shown, self._judged)],
                "total": self._total,
                "result": _score(self._seat, self._played.result),
                "ending": self._ending,
            }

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
