"""Evaluating a model in the arena, in the setting that it trains in."""

import statistics
from collections.abc import Generator, Iterable

import safetensors.numpy

from agents import arena
from agents.arena.shards import Games, Results, Shard
from agents.arena.workers import play_shards
from agents.names import shared_names
from agents.neural.player import NeuralAgent
from agents.neural.trainable import Model
from agents.players import parts
from agents.registry import Recipe, only_in, resolve
from shengji_env.arrays import JsonObject
from shengji_env.game.notation import RANK_NAMES

from ..config import Config
from ..optimizing.ranks import Ranks

# Arena seeds of their own, so that picking the best model never looks at published deals.
WATCH_SEED, FINAL_SEED = 2**31, 2**31 + 1
_DEALS_PER_LEVEL = 1.5  # roughly, in a match
_BOUNDS = ("mean", "low", "high")

Verdicts = dict[str, JsonObject]  # by opponent


def _in_endgame(player: Recipe, cards: int) -> Recipe:
    return only_in(player, parts.endgame(cards), resolve("heuristic")) if cards else player


def _packed(results: Results) -> bytes:
    if results.failure or not results.games:
        raise results.failure or ValueError("no deal was finished")
    games = {name: each for name, each in results.games._asdict().items() if each is not None}
    return safetensors.numpy.save({x: each.copy() for x, each in (games | results.totals).items()})


def _unpacked(data: bytes) -> Results:
    arrays = safetensors.numpy.load(data)
    games = Games(**{name: arrays.pop(name) for name in Games._fields if name in arrays})
    return Results(games, arrays, None)


class Evaluation:
    """All the ranks call it together. They share the deals, and each gets the whole verdict."""

    def __init__(self, config: Config, ranks: Ranks | None = None) -> None:
        self._config, self._ranks = config, ranks or Ranks()
        self.opponents = [_in_endgame(resolve(name), config.endgame) for name in config.judges]
        self._stand_in = resolve(config.stand_in) if config.left_phases else None
        for opponent in self.opponents:
            opponent.build()  # so that one that cannot be built fails now

    def evaluate(self, model: Model, deals: int, seed: int) -> Verdicts:
        """Seat the model against each opponent, for `deals` deals or matches of about as many."""
        config, rules = self._config, self._config.house_rules
        candidate = Recipe("the model", lambda seed: NeuralAgent(model, seed))
        if self._stand_in:
            candidate = only_in(candidate, parts.phases(config.phases), self._stand_in)
        matches, levels = config.episode == "match", RANK_NAMES.index(rules.last_level) + 1
        count = max(2, round(deals / (_DEALS_PER_LEVEL * levels))) if matches else deals
        verdicts = {}
        for opponent in self.opponents:
            players = _in_endgame(candidate, config.endgame), opponent
            contest = arena.Contest(players, seed=seed, rules=rules, matches=matches)
            report, unit = (
                arena.run(contest, count, play=self._play),
                "matches" if matches else "deals",
            )
            own, theirs = report["players"]
            verdicts[opponent.name] = {
                **{key: report[key] for key in (*_BOUNDS, "seed", unit)},
                "win_rate": own["win_rate"],
                "match_win_rate": own["match_win_rate"],
                "judge_match_win_rate": theirs["match_win_rate"],
                "judge_sha256": opponent.sha256,
                "all_seeing": own["all_seeing"],
                "judge_all_seeing": theirs["all_seeing"],
            }
        return verdicts

    def _play(
        self, contest: arena.Contest, shards: Iterable[Shard], workers: int
    ) -> Generator[Results, None, None]:
        ranks, listed = self._ranks, [*shards]
        own = [*map(_packed, play_shards(contest, listed[ranks.rank :: ranks.size], workers))]
        for number in range(len(listed)):
            turn, source = divmod(number, ranks.size)
            yield _unpacked(ranks.from_rank(source, own[turn] if source == ranks.rank else b""))

    def score(self, verdicts: Verdicts) -> float:
        """Return what picks the best model. Choosing by `baseline` would train against the yardstick."""
        counted = self._config.exploited or [name for name in verdicts if name != "baseline"]
        rate = "match_win_rate" if self._config.episode == "match" else "win_rate"
        return statistics.fmean(
            (verdicts[name][rate] if self._config.reward == "win" else verdicts[name])["mean"]
            for name in counted or verdicts
        )


def verdict_text(name: str, verdict: JsonObject, style: str) -> str:
    own, theirs = (" (sees every hand)" * verdict[x] for x in ("all_seeing", "judge_all_seeing"))
    return f"{arena.interval_text(verdict, style)}{own} against {name}{theirs}"


def as_metrics(section: str, verdicts: Verdicts) -> dict[str, float]:
    figures: dict[str, float | None] = {}
    for judge, name in shared_names(verdicts).items():
        verdict = verdicts[judge]
        figures |= {f"{section}/{name}_{key}": verdict[key] for key in _BOUNDS}
        rates = (rate for rate in ("win_rate", "match_win_rate") if verdict[rate])
        figures |= {f"{section}/{name}_{rate}": verdict[rate]["mean"] for rate in rates}
    return {tag: value for tag, value in figures.items() if value is not None}
