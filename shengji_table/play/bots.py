"""The computer players on offer. A request picks one by its label, and never names a file."""

import dataclasses
import functools
import gc
import warnings
from typing import cast

import numpy as np

from agents.names import model_file, without_suffixes
from agents.players.model import ModelAgent, RulesWarning
from agents.players.search.player import SearchAgent
from agents.registry import Recipe, resolve
from agents.review import judge_moves
from shengji_env import BatchAgent, Game, Rules
from shengji_env.cli import usable_cores
from shengji_env.envs.playing import finish_move
from shengji_env.game.credits import Mover
from shengji_env.seeds import derive_seed

from .stages import BIDDING

OWN_MODEL, PRETRAINED, SEARCH = "model", "pretrained", "pretrained+search"
_RULE_BASED = ("heuristic", "baseline")
LABELS = (OWN_MODEL, PRETRAINED, SEARCH, *_RULE_BASED)
_CLASSIC = "pretrained-classic"


def bot_name(label: str, sha256: str | None) -> str:
    """A user's model is known by its hash too, since the next start may have another."""
    return f"{label} {sha256[:8]}" if label == OWN_MODEL and sha256 else label


def read_model(name: str) -> Recipe:
    if model_file(name) is None or without_suffixes(name) != name:
        raise ValueError(f"--model takes a model file, not {name}")
    return resolve(name)


@dataclasses.dataclass(frozen=True)
class Bot:
    label: str
    recipe: Recipe
    base: "Bot | None" = None  # the same without its search, whose delay would show who could bid
    specialist: "Bot | None" = None  # plays in its place, under the rules that it was trained for

    def at(self, rules: Rules) -> "Bot":
        if self.specialist and not self.specialist.untrained_for(rules):
            return self.specialist
        return self

    @functools.cached_property
    def agent(self) -> BatchAgent:
        agent = cast(BatchAgent, self.recipe.build())
        if isinstance(agent, SearchAgent):
            agent.threads = usable_cores()
        return agent

    @property
    def quick(self) -> BatchAgent:
        return (self.base or self).agent

    @property
    def name(self) -> str:
        return bot_name(self.label, self.recipe.sha256)

    def move(self, game: Game, quickly: bool = False) -> str:
        """The same position always gets the same move, so a take-back cannot re-roll a bot."""
        agent = self.quick if quickly or game.phase in BIDDING else self.agent

        def pick(now: Game) -> int:
            seen = now.observe(now.seat, agent.wants_history)
            rows, masks, *history = (np.asarray(each)[None] for each in seen.values())
            seeds = np.array([derive_seed(now.moves_made, len(now.legal_actions()))])
            return int(agent.act_seeded(rows, masks, seeds, *history)[0])

        game = game.copy()
        finish_move(game, pick)
        return game.moves[-1].text

    def credit(self, stands_in: bool) -> Mover:
        return Mover(
            name=self.label,
            kind="autoplay" if stands_in else "bot",
            model_sha256=self.recipe.sha256,
        )

    def untrained_for(self, rules: Rules) -> bool:
        return bool(self.recipe.header and self.recipe.header.differences(rules))


class Bots:
    """Building them compiles all that a deal needs, but for search and the review."""

    def __init__(self, own_model: Recipe | None = None) -> None:
        warnings.simplefilter("ignore", RulesWarning)  # the page says it
        classic = Bot(PRETRAINED, resolve(_CLASSIC))
        classic_search = Bot(SEARCH, resolve(f"{_CLASSIC}+search"), classic)
        model = Bot(PRETRAINED, resolve(PRETRAINED), specialist=classic)
        self._bots = {OWN_MODEL: Bot(OWN_MODEL, own_model)} if own_model else {}
        self._bots |= {
            PRETRAINED: model,
            SEARCH: Bot(SEARCH, resolve(SEARCH), model, classic_search),
        }
        self._bots |= {label: Bot(label, resolve(label)) for label in _RULE_BASED}
        self.labels, self.own_model = list(self._bots), own_model is not None
        self._is_prepared = False
        self.advisor = self._bots[self.labels[0]]
        for bot in self._bots.values():
            bot.move(_last_tricks(), quickly=True)
        Game.from_record(Game.draw(0).to_record()).view(0).is_legal("pass")

    def playing_for(self, label: str) -> Bot:
        """A match against a model that is not loaded goes on with a stand-in, and keeps its label."""
        return self._bots.get(label, self.advisor)

    def model_at(self, rules: Rules) -> ModelAgent:
        """The one that gives hints and reviews."""
        return cast(ModelAgent, self.advisor.at(rules).agent)

    def prepare_search(self) -> None:
        """Compile the rest, which can be done while people play."""
        if self._is_prepared:
            return
        self._bots[SEARCH].move(game := _last_tricks())
        game.play(self.advisor.move(game))
        next(judge_moves(game, game.moves[0].seat, self.model_at(game.rules)))
        self._is_prepared = True
        gc.freeze()  # or each full collection walks all of Numba, while every page waits


def _last_tricks() -> Game:
    return Game.from_position(["H3 H4 S5", "H5 H6 S6"] * 3, trump="S")
