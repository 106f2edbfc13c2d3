"""The settings of a run. `settings/` lays a file and the flags over these defaults."""

import functools
import math
from collections.abc import Callable
from typing import Any, Literal

import pydantic
from pydantic import Field, ValidationInfo, field_validator

from agents.names import code_in, is_program
from agents.networks.inputs import columns_of
from agents.players import parts
from agents.plugins import is_factory_name
from shengji_env import Rules
from shengji_env.arrays import JsonObject
from shengji_env.game.rules import RulesLike, as_rules, named_rules

from .collecting.tables import ANY_TABLE, tables_in_turn

CONFIG_VERSION = 3
PLAYERS = ("eval_against", "opponents", "init", "teacher", "stand_in")  # settings that name some
SNAPSHOTS = "snapshots"  # among the opponents: the run's own past policies
WIDTHS = {"width": 128, "action_width": 48, "critic_width": 96}
POINTS_WEIGHT = 0.5  # the share of the reward `levels` that follows the points

Settings = JsonObject  # some of a run's settings, by name


def _setting(group: str, default: object, description: str, **limits: float) -> Any:
    kind = "default_factory" if callable(default) else "default"
    return Field(**{kind: default}, title=group, description=description, **limits)  # type: ignore[call-overload]


_first, _game, _networks, _players, _learning, _judging, _machine = (
    functools.partial(_setting, group)
    for group in (
        "to begin with",
        "what is learned",
        "the networks",
        "the other players",
        "learning",
        "evaluating and keeping",
        "processes",
    )
)


def _unless_init(name: str) -> Callable[[Settings], int]:
    return lambda earlier: 2 if earlier.get("init") else WIDTHS[name]  # a model is never narrowed


def _usual_warm_start(earlier: Settings) -> int:
    """Return 3 updates, or about a quarter of a budget that is too small for that."""
    room = earlier.get("updates") or 32 * earlier.get("minutes", 0)
    return 0 if room == 1 and not earlier.get("teacher") else math.ceil(min(3, room / 4))


class Config(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(
        strict=True, extra="forbid", frozen=True, validate_default=True, allow_inf_nan=False
    )

    minutes: float = _first(5.0, "how long to train", gt=0)
    updates: int = _first(0, "a budget in updates, in place of minutes", ge=0)
    rules: JsonObject = _first({}, "house rules, such as classic or seats=5")
    init: str = _first("", "a model to start from, such as pretrained")
    seed: int = _first(0, "of the weights, the deals and the sampling", ge=0, lt=2**63)
    device: str = _first("cpu", "cpu, cuda for every GPU, or cuda:N")

    reward: str = _game("levels", "levels, exact, win, or your own, as module:function")
    episode: Literal["deal", "match"] = _game("deal", "deal, or match")
    mixed_rules: list[str] = _game(
        [], f"more tables, each as changes to rules: seats=5,decks=3; or {ANY_TABLE}"
    )
    phases: list[str] = _game([*parts.PHASES], "those that the policy plays", min_length=1)
    endgame: int = _game(
        0, "learn only once the hands have this many cards", ge=0, le=parts.MOST_CARDS
    )
    starts: str = _game("", "your own starting positions, as module:function")
    hide: list[str] = _game([], "families of features that the policy is shown as zeros")

    network: str = _networks("", "your own policy network, as module:factory")
    critic: str = _networks("", "your own critic, as module:factory")
    width: int = _networks(
        _unless_init("width"), "of the policy's trunk (default: 128, or init's)", ge=2, le=8192
    )
    action_width: int = _networks(
        _unless_init("action_width"), "of its other layers (default: 48, or init's)", ge=2, le=8192
    )
    critic_width: int = _networks(
        _unless_init("critic_width"), "of the critic (default: 96, or init's)", ge=2, le=8192
    )

    teacher: str = _players("", "whom to imitate first, in place of heuristic")
    warm_start: int = _players(
        _usual_warm_start,
        "updates spent imitating (default: 3, or a quarter of a very short run)",
        ge=0,
    )
    opponents: list[str] = _players(
        ["heuristic"], f"the other players in training; {SNAPSHOTS} for past selves", min_length=1
    )
    opponent_weights: list[pydantic.NonNegativeFloat] = _players(
        [], "how often each of the opponents is drawn, if not all alike"
    )
    mixed_share: float = _players(0.4, "the share of deals with an opponent in them", ge=0, le=1)
    learner_seats: int = _players(
        0, "in place of mixed_share: the policy's seats in every deal", ge=0, le=5
    )
    stand_in: str = _players("heuristic", "has the policy's seats in the phases left out")

    deals: int = _learning(512, "played for an update, by all processes together", ge=1, le=2**20)
    minibatch: int = _learning(2048, "picks in a gradient step, from all processes", ge=1)
    epochs: int = _learning(1, "passes over each update's picks", ge=1, le=1000)
    optimizer: Literal["soap", "adam"] = _learning("soap", "soap, or adam")
    learning_rate: float = _learning(4e-3, "at the start; it falls to 2% of this", gt=0)
    decay_share: float = _learning(
        1.0, "the last share of the budget, in which the rate and entropy fall", ge=0, le=1
    )
    gae_lambda: float = _learning(0.85, "GAE's lambda, for each trick", ge=0, le=1)
    objective: str = _learning("", "your own loss in place of PPO and forks, as module:factory")
    entropy: float = _learning(0.02, "PPO's entropy bonus; it falls to 10% of this", ge=0)
    forks: float = _learning(0.25, "the share of the doubtful picks that are forked", ge=0, le=1)

    eval_against: list[str] = _judging(["baseline", "heuristic"], "the judges", min_length=1)
    evaluations: int = _judging(5, "evenly spaced, the last at the end", ge=0)
    eval_deals: int = _judging(200, "in each of them", ge=2)
    final_deals: int = _judging(1000, "in a last evaluation, on deals of its own", ge=0)
    keep_every: int = _judging(0, "keep the model after every so many updates, in models/", ge=0)

    workers: int = _machine(0, "processes; 0 suits them to the cores or the GPUs", ge=0, le=256)
    threads: int = _machine(0, "for each process; 0 shares out the cores", ge=0, le=1024)

    @field_validator("rules", mode="before")
    @classmethod
    def _all_rules(cls, rules: JsonObject) -> JsonObject:
        return as_rules(rules).to_dict()

    @field_validator("opponents", "eval_against", "phases", "hide", mode="before")
    @classmethod
    def _one_or_more(cls, names: object) -> object:
        return [names] if isinstance(names, str) else names

    @field_validator("mixed_rules", mode="before")
    @classmethod
    def _in_words(cls, tables: list[RulesLike] | str) -> list[str]:
        return [
            each
            if isinstance(each, str)
            else ",".join(f"{x}={y}" for x, y in named_rules(each).items())
            for each in (tables if isinstance(tables, list) else [tables])
        ]

    @field_validator("reward")
    @classmethod
    def _known_reward(cls, name: str) -> str:
        if name not in ("levels", "exact", "win") and not is_factory_name(name):
            raise ValueError("it must be levels, exact, win or module:function")
        return name

    @field_validator("starts")
    @classmethod
    def _names_code(cls, name: str) -> str:
        if name and not is_factory_name(name):
            raise ValueError("it must be module:function")
        return name

    @field_validator("phases")
    @classmethod
    def _known_phases(cls, names: list[str]) -> list[str]:
        parts.phases(names)
        return [each for each in parts.PHASES if each in names]

    @field_validator("hide")
    @classmethod
    def _known_families(cls, names: list[str]) -> list[str]:
        columns_of((*names,))
        return sorted({*names})

    @field_validator("endgame")
    @classmethod
    def _leaves_a_choice(cls, cards: int) -> int:
        if 0 < cards < parts.FEWEST_CARDS:
            raise ValueError(f"a choice needs at least {parts.FEWEST_CARDS} cards")
        return cards

    @field_validator("warm_start")
    @classmethod
    def _spares_trained_weights(cls, updates: int, earlier: ValidationInfo) -> int:
        return 0 if earlier.data.get("init") and not earlier.data.get("teacher") else updates

    @field_validator("forks")
    @classmethod
    def _of_the_built_in_loss_in_the_play(cls, share: float, earlier: ValidationInfo) -> float:
        has_play = "play" in earlier.data.get("phases", ())
        return share if has_play and not earlier.data.get("objective") else 0.0

    @property
    def house_rules(self) -> Rules:
        return Rules.from_dict(self.rules)

    @property
    def tables(self) -> list[Rules]:
        """Those that the deals take in turn."""
        return tables_in_turn(self.house_rules, self.mixed_rules, self.seed)

    @property
    def left_phases(self) -> list[str]:
        """Those that the stand-in plays."""
        return [each for each in parts.PHASES if each not in self.phases]

    @property
    def imitated(self) -> str:
        return self.teacher or "heuristic"

    @property
    def has_games_reward(self) -> bool:
        return self.reward in ("levels", "exact")

    @property
    def points_weight(self) -> float:
        return POINTS_WEIGHT * (self.reward == "levels")

    @property
    def exploited(self) -> list[str]:
        """The fixed players that a best response is trained to beat."""
        return [each for each in self.opponents if self.learner_seats and each != SNAPSHOTS]

    @property
    def judges(self) -> list[str]:
        return list(dict.fromkeys(self.eval_against + self.exploited))

    @property
    def code(self) -> list[str]:
        """The user's own code that the run imports, each as module:factory."""
        players = [self.init, self.teacher, self.stand_in, *self.opponents, *self.eval_against]
        named = [self.network, self.critic, self.reward, self.objective, self.starts]
        named += (code for player in players for code in code_in(player) if not is_program(code))
        return list(dict.fromkeys(filter(is_factory_name, named)))

    @property
    def unused(self) -> dict[str, str]:
        """The settings that belong to a part that this run lacks, and why."""
        cases = [
            (self.updates, "minutes", "with updates"),
            (self.network, "width action_width", "with network"),
            (self.critic, "critic_width", "with critic"),
            (self.objective, "entropy forks", "with objective, which is the whole loss"),
            ("play" in self.left_phases, "forks", "when phases leaves out the play"),
            (not self.left_phases, "stand_in", "unless phases leaves some out"),
            (not self.warm_start, "teacher", "with warm_start at 0"),
            (self.learner_seats, "mixed_share", "with learner_seats"),
            (
                not (self.mixed_share or self.learner_seats),
                "opponents opponent_weights",
                "with mixed_share at 0",
            ),
        ]
        return {name: why for holds, names, why in cases if holds for name in names.split()}

    def in_effect(self) -> Settings:
        return self.model_dump(exclude={*self.unused})

    def decayed(self, progress: float) -> float:
        """Return how far the schedules have fallen, from 0 to 1, with that share of the run done."""
        return max(0.0, 1 - (1 - progress) / self.decay_share) if self.decay_share else 0.0
