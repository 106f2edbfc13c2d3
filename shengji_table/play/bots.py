"""The computer players on offer.

Only the command line names files and programs. A page, a saved match or a record gives a label,
which picks among the players that are loaded.
"""

import dataclasses
import functools
import gc
import hashlib
import re
import threading
import warnings
from collections.abc import Sequence
from typing import cast

import numpy as np

from agents.names import last_suffix, model_file, without_folders, without_suffixes
from agents.players.model import ModelAgent, RulesWarning
from agents.players.search.player import SearchAgent
from agents.registry import Recipe, resolve
from agents.review import judge_moves
from shengji_env import SEATS, BatchAgent, Game, Rules
from shengji_env.arrays import JsonObject
from shengji_env.cli import usable_cores
from shengji_env.envs.lineup import AgentError, Lineup
from shengji_env.envs.playing import finish_move, play_game
from shengji_env.envs.whole_moves import PlayerFailed
from shengji_env.game.credits import Credits, Mover
from shengji_env.seeds import derive_seed

from .setup import LABELS, LONGEST_LABEL, OWN_MODEL, PRETRAINED, RULE_BASED, SEARCH, Setup
from .stages import BIDDING

_CLASSIC = "pretrained-classic"


def bot_name(label: str, sha256: str | None) -> str:
    """A user's model is known by its hash too, since the next start may have another."""
    return f"{label} {sha256[:8]}" if sha256 and not label.startswith(PRETRAINED) else label


def label_of(name: str) -> str:
    """Return a player's name as guests and records get it: with no absolute path, and short."""
    if len(name := without_folders(name)) <= LONGEST_LABEL:
        return name
    return _marked(re.sub(r"[^\s:]*[/\\]", "", name), name)


def _marked(label: str, name: str) -> str:
    mark = hashlib.sha256(ascii(name).encode()).hexdigest()[:4]
    return f"{label[: LONGEST_LABEL - len(mark) - 1]} {mark}"


def read_model(name: str) -> Recipe:
    if model_file(name) is None or without_suffixes(name) != name:
        raise ValueError(f"--model takes a model file, not {name}: any other player is a --player")
    if (recipe := resolve(name)).all_seeing:
        raise ValueError(f"{name} sees every hand, so it cannot give hints: seat it with --player")
    return recipe


@dataclasses.dataclass(eq=False)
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


class NamedBot(Bot):
    """A player that the host named. It may be anyone's code, so it is asked as the arena asks."""

    def __init__(self, name: str, label: str) -> None:
        inner, suffix, _ = last_suffix(name) or (name, "", None)
        base = NamedBot(inner, label) if suffix == "search" else None
        super().__init__(label, resolve(name), base)
        try:
            self._lineup, self._lock = Lineup([self.recipe.build]), threading.Lock()
        except AgentError as error:
            raise PlayerFailed(error.problem, name) from None
        self._lineup.seat(np.zeros((1, SEATS), np.int64))
        self._last: Game | None = None

    def move(self, game: Game, quickly: bool = False) -> str:
        if self.base and game.phase in BIDDING:
            return self.base.move(game)
        with self._lock:
            last, self._last, game = self._last, game.copy(), game.copy()
            goes_on = last and last.start == game.start and last.moves_made < game.moves_made
            try:
                # One that keeps no state is seeded by the position, as the table's own bots are.
                if not (goes_on and self._lineup.abilities[0].state):
                    self._lineup.start_deals(np.zeros(1, np.int64), [game.moves_made])
                play_game(game, self._lineup.act_in, most_moves=1)
            except AgentError as error:
                raise PlayerFailed(error.problem, self.recipe.name) from None
        return game.moves[-1].text


def read_players(names: Sequence[str]) -> list[Bot]:
    """Build each, so that a mistake or a program that cannot start is reported at once."""
    labels = {name: label_of(name) for name in names if name == OWN_MODEL or name not in LABELS}
    taken = [*LABELS, *labels.values()]
    return [
        NamedBot(name, _marked(label, name) if taken.count(label) > 1 else label)
        for name, label in labels.items()
    ]


class Bots:
    """Building them compiles all that a deal needs, but for search and the review."""

    def __init__(self, own_model: Recipe | None = None, named: Sequence[Bot] = ()) -> None:
        warnings.simplefilter("ignore", RulesWarning)  # the page says it
        classic = Bot(PRETRAINED, resolve(_CLASSIC))
        classic_search = Bot(SEARCH, resolve(f"{_CLASSIC}+search"), classic)
        model = Bot(PRETRAINED, resolve(PRETRAINED), specialist=classic)
        self._bots = {OWN_MODEL: Bot(OWN_MODEL, own_model)} if own_model else {}
        self._bots |= {
            PRETRAINED: model,
            SEARCH: Bot(SEARCH, resolve(SEARCH), model, classic_search),
        }
        self._bots |= {label: Bot(label, resolve(label)) for label in RULE_BASED}
        self.own_model, self._is_prepared = own_model is not None, False
        self.advisor = self._bots[OWN_MODEL if own_model else PRETRAINED]
        for bot in self._bots.values():
            bot.move(_last_tricks(), quickly=True)
        Game.from_record(Game.draw(0).to_record()).view(0).is_legal("pass")
        self.named = [each.label for each in named]
        self._bots = {each.label: each for each in named} | self._bots
        self.labels = [*self._bots]

    def on_offer(self) -> JsonObject:
        """Describe them for New game, by their labels."""
        return {
            "opponents": {label: bot.name for label, bot in self._bots.items()},
            "all_seeing": [label for label, bot in self._bots.items() if bot.recipe.all_seeing],
            "named": self.named,
        }

    def usual_after(self, last: Setup | None) -> str:
        """Return the opponents that New game offers first: the host's own, or else the last ones."""
        if self.named or self.own_model or not last or last.guided:
            return self.labels[0]
        return self.playing_for(last.opponents).label

    def in_review(self, label: str) -> Bot:
        """The model stands in for the host's own players, which may be slow, or in a deal."""
        return self.advisor if label in self.named else self.playing_for(label)

    def warnings(self, setup: Setup, rules: Rules, credits: Credits) -> list[str]:
        """Return the codes of what a player should know about the bots of this match."""
        labels = setup.bot_labels(rules.seats)
        models = {by.model_sha256 for deal in credits for by in deal if by.name == OWN_MODEL}
        has_model = self.own_model and OWN_MODEL in labels
        playing = labels | {setup.bot_at(seat) for seat in setup.autoplay if setup.shared}
        found = {
            "model_missing": OWN_MODEL in labels and not self.own_model,
            "player_missing": labels - {*self.labels, OWN_MODEL},
            "model_changed": has_model and models - {None, self.advisor.recipe.sha256},
            "untrained": any(self.playing_for(label).untrained_for(rules) for label in labels),
            "sees_all": any(self.playing_for(label).recipe.all_seeing for label in playing),
        }
        return [code for code, applies in found.items() if applies]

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
