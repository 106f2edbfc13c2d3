"""A review as a page asks for it: one more move at a time, and then how the model would have done."""

import functools
import threading

from agents import review
from agents.players.search import advice
from shengji_env import Game, Record
from shengji_env.arrays import JsonObject
from shengji_env.game import credits
from shengji_env.game.credits import Mover
from shengji_env.game.result import Result

from ..base import Refused
from ..play.bots import Bot, Bots, bot_name
from ..play.sitting import Sitting
from .frames import replayed

_KEPT = 32


def shown_mover(mover: Mover) -> JsonObject:
    kind = "person" if mover.kind == "hint" else mover.kind
    return {"name": bot_name(mover.name, mover.model_sha256), "kind": kind}


def _shown(judgement: review.Judgement, by: JsonObject) -> JsonObject:
    return judgement._asdict() | {
        "best": [{"move": each.move, "probability": each.probability} for each in judgement.best],
        "reasons": [each._asdict() for each in judgement.reasons],
        "by": by,
    }


def _score(seat: int, result: Result | None) -> JsonObject | None:
    if result is None:
        return None
    return {
        "won": result.has_won(seat),
        "levels": result.levels_for(seat),
        "opponent_points": result.opponent_points,
    }


class Analysis:
    def __init__(self, bots: Bots, played: Game, seat: int, movers: tuple[Mover, ...]) -> None:
        """The model takes the seats of people, and of players that the table does not have."""
        self._played, self._seat, self._movers = played, seat, [*map(shown_mover, movers)]
        others = [
            moved[0].name if [each.kind for each in moved] == ["bot"] else ""
            for moved in credits.by_seat([played], [list(movers)])
        ]
        self._seated: list[Bot] = [bots.in_review(label).at(played.rules) for label in others]
        self._seated[seat] = judge = bots.advisor.at(played.rules)
        self._judge = {
            "name": judge.name if judge is bots.advisor else judge.recipe.name,
            "untrained": judge.untrained_for(played.rules),
        }
        self._has_stand_ins = any(
            bot.label != label or bot.base is not None
            for each, (bot, label) in enumerate(zip(self._seated, others, strict=True))
            if each != seat
        )
        self._total = sum(move.seat == seat for move in played.moves)
        self._model = bots.model_at(played.rules)
        self._to_judge = review.judge_moves(played, seat, self._model)
        self._judged: list[review.Judgement] = []
        self._ending: JsonObject | None = None
        self._lock = threading.Lock()

    def continued(self) -> JsonObject:
        """Return all that is known, with one more move judged."""
        with self._lock:
            if len(self._judged) < self._total:
                self._judged.append(next(self._to_judge))
            elif self._ending is None:
                self._ending = {"grades": self._grades(), "model": self._models_score()}
            return {
                "judge": self._judge,
                "judged": [_shown(each, self._movers[each.number]) for each in self._judged],
                "total": self._total,
                "result": _score(self._seat, self._played.result),
                "ending": self._ending,
            }

    def line(self, number: int) -> JsonObject:
        """Make the model's move in place of this one, and play on with the real cards."""
        if self._played.movers[number : number + 1] != [self._seat]:
            raise Refused("not_now")
        game = self._played.rewound(number)
        game.play(advice.best_moves(self._model, game)[0].move)
        result = self._play_out(game)
        return replayed(game, self._seat, number) | {"result": _score(self._seat, result)}

    def _grades(self) -> list[JsonObject]:
        """Grade each player of the seat on their own moves alone."""
        moves: dict[tuple[str, ...], list[review.Judgement]] = {}
        for each in self._judged:
            moves.setdefault(tuple(self._movers[each.number].values()), []).append(each)
        return [
            review.grade(own)._asdict() | {"by": self._movers[own[0].number], "moves": len(own)}
            for own in moves.values()
        ]

    def _play_out(self, game: Game) -> Result:
        while not (result := game.result):
            game.play(self._seated[game.seat].move(game, quickly=True))
        return result

    def _models_score(self) -> JsonObject | None:
        """Play it again from the first lead, since other bids would make it another deal."""
        if (real := self._played.result) is None:
            return None
        before_play = sum(move.phase != "play" for move in self._played.moves)
        result = self._play_out(self._played.rewound(before_play))
        return (_score(self._seat, result) or {}) | {
            "other_side": result.dealer_side if result.dealer_side != real.dealer_side else None,
            "stand_ins": self._has_stand_ins,
        }


class Analyses:
    """The latest few, each as far as it has been asked for."""

    def __init__(self, bots: Bots) -> None:
        @functools.lru_cache(_KEPT)
        def analysis_of(record: str, seat: int, movers: tuple[Mover, ...]) -> Analysis:
            return Analysis(bots, Game.from_record(Record.from_json(record)), seat, movers)

        self._analysis_of = analysis_of

    def _of(self, sitting: Sitting, deal: int, seat: int) -> Analysis:
        record = sitting.match.games[deal].to_record().to_json()
        return self._analysis_of(record, seat, tuple(sitting.credits[deal]))

    def continued(self, sitting: Sitting, deal: int, seat: int) -> JsonObject:
        return self._of(sitting, deal, seat).continued()

    def line(self, sitting: Sitting, deal: int, seat: int, move: int) -> JsonObject:
        return self._of(sitting, deal, seat).line(move)
