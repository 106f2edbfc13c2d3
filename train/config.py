"""The settings of a run: defaults here, then a TOML file, then flags."""

import difflib
import math
import os
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pydantic
import tomli_w
from pydantic import Field

from agents.names import code_in
from agents.networks.inputs import columns_of
from agents.players import parts
from agents.plugins import is_factory_name, name_of
from shengji_env import Rules
from shengji_env.arrays import JsonObject
from shengji_env.files import first_problem

from .collecting.tables import ANY_TABLE, tables_in_turn

CONFIG_VERSION = 1

# A wheel has the configs inside the package, and a checkout has them beside it.
_INSTALLED = Path(__file__).with_name("configs")
CONFIGS = _INSTALLED if _INSTALLED.is_dir() else Path(__file__).parents[1] / "configs"


Settings = JsonObject  # some of a run's settings, by name

SNAPSHOTS = "snapshots"  # among the opponents: the run's own past policies
WARM_START = 8
WARM_START_SHARE, _WARM_START_PER_MINUTE = 1 / 4, 8  # a short run's default is less
_POLICY_WIDTHS = ("width", "action_width")
# The settings that only the updates after the warm start use.
_AFTER_WARM_START = """objective phases stand_in opponents opponent_weights mixed_share
learner_seats kept_snapshots snapshot_updates epochs learning_rate entropy clip gae_lambda
follow_lambda forks fork_depth averaging"""
SET_BY_INIT = (*_POLICY_WIDTHS, "critic_width", "warm_start", "teacher")


def _setting(default: object, description: str, **limits: float) -> Any:
    return Field(default, description=description, **limits)  # type: ignore[call-overload]


class Config(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(
        strict=True, extra="forbid", frozen=True, validate_default=True, allow_inf_nan=False
    )

    minutes: float = _setting(5.0, "how long to train", gt=0)
    updates: int = _setting(
        0, "a budget in updates, in place of minutes: on a CPU, such a run repeats exactly", ge=0
    )
    seed: int = _setting(0, "of the weights, the deals and the sampling", ge=0, lt=2**63)
    rules: JsonObject = _setting({}, "house rules")
    mixed_rules: list[str] = _setting(
        [],
        "other tables that share the deals evenly, each as changes to rules: seats=5,decks=3; "
        f"{ANY_TABLE} for every size and house rule",
    )
    episode: Literal["deal", "match"] = _setting("deal", "deal, or match")
    endgame: int = _setting(
        0,
        "the heuristic plays until the hands have this many cards; 0 for whole deals",
        ge=0,
        le=parts.MOST_CARDS,
    )
    starts: str = _setting("", "your own starting positions, as module:function")
    phases: list[str] = _setting(
        [*parts.PHASES], "those that the policy plays and learns", min_length=1
    )
    stand_in: str = _setting("heuristic", "the player that has its seats in the other phases")
    hide: list[str] = _setting([], "families of features that the policy is shown as zeros")
    reward: str = _setting("levels", "levels, win, or your own, as module:function")

    init: str = _setting(
        "",
        "a model to start from, such as pretrained; a width that you give may be larger than its own",
    )
    network: str = _setting("", "your own policy network, as module:factory")
    critic: str = _setting("", "your own critic, as module:factory")
    objective: str = _setting("", "your own loss in place of PPO's, as module:factory")
    width: int = _setting(128, "of the policy's trunk", ge=2, le=8192)
    action_width: int = _setting(48, "of the layers that score each action", ge=2, le=8192)
    critic_width: int = _setting(96, "of the critic", ge=2, le=8192)

    teacher: str = _setting("heuristic", "the player that the warm start imitates")
    warm_start: int = _setting(
        WARM_START,
        "updates spent imitating; unless given, fewer in a short run, and 0 with trained weights",
        ge=0,
    )
    opponents: list[str] = _setting(
        ["heuristic"], f"the other players in training; {SNAPSHOTS} for past selves", min_length=1
    )
    opponent_weights: list[pydantic.PositiveFloat] = _setting(
        [], "one for each of the opponents: how often it is drawn; by default, all alike"
    )
    mixed_share: float = _setting(
        0.4, "the share of deals in which an opponent has some seats", ge=0, le=1
    )
    learner_seats: int = _setting(
        0, "in every deal, with an opponent in the others; 0 leaves it to mixed_share", ge=0, le=5
    )
    kept_snapshots: int = _setting(8, "how many past selves to keep", ge=1, le=1000)
    snapshot_updates: int = _setting(10, "updates between one snapshot and the next", ge=1)

    deals: int = _setting(256, "played by each process for an update", ge=1, le=2**16)
    minibatch: int = _setting(1024, "picks from each process in a gradient step", ge=1)
    epochs: int = _setting(1, "passes of the policy over each update's picks", ge=1, le=1000)
    optimizer: Literal["soap", "adam"] = _setting("soap", "soap, or adam")
    learning_rate: float = _setting(2e-3, "at the start; it falls steadily to 2% of this", gt=0)
    entropy: float = _setting(0.018, "the entropy bonus; it falls steadily to 10% of this", ge=0)
    decay_share: float = _setting(
        1.0,
        "the share of the budget, at its end, in which those two fall; 0 holds them level",
        ge=0,
        le=1,
    )
    clip: float = _setting(0.2, "PPO's limit on the change in a probability", gt=0)
    gae_lambda: float = _setting(0.8, "GAE's lambda, for each trick", ge=0, le=1)
    follow_lambda: float = _setting(
        0.3,
        "the same for a follow, whose effect is small and soon seen; only without forks",
        ge=0,
        le=1,
    )
    forks: float = _setting(
        1.0,
        "the share of the doubtful picks in the play that are tried beside their rivals; "
        "unless given, 0 where quick forks do not suit the run",
        ge=0,
        le=1,
    )
    fork_depth: Literal["quick", "deep"] = _setting(
        "quick", "quick, or deep; unless given, deep where the heuristic is no fit stand-in"
    )
    points_weight: float = _setting(
        0.5,
        "the share of the reward that follows the points; unless given, 0 with another reward",
        ge=0,
        le=1,
    )
    averaging: float = _setting(
        0.9,
        "the saved weights are an average that keeps up to this much at each update",
        ge=0,
        lt=1,
    )

    device: str = _setting("cpu", "cpu, or cuda")
    workers: int = _setting(
        0, "processes; 0 is one a core, or with a GPU one for three cores, up to 8", ge=0, le=256
    )
    threads: int = _setting(0, "for each process; 0 shares out the cores", ge=0, le=1024)

    eval_against: list[str] = _setting(
        ["baseline", "heuristic"],
        "the judges; unless given, the opponents with learner_seats",
        min_length=1,
    )
    evaluations: int = _setting(
        5, "evenly spaced, the last at the end; at most one an update", ge=0
    )
    eval_deals: int = _setting(200, "in each of them", ge=2)
    final_deals: int = _setting(
        1000, "in the last evaluation, on deals of its own; 0 for none", ge=0
    )
    checkpoint_seconds: float = _setting(30.0, "between checkpoints", ge=0)
    keep_every: int = _setting(0, "keep the model after every so many updates, in models/", ge=0)

    @pydantic.field_validator("rules")
    @classmethod
    def _all_rules(cls, rules: JsonObject) -> JsonObject:
        return Rules.from_dict(rules).to_dict()

    @pydantic.field_validator(
        "opponents", "eval_against", "mixed_rules", "phases", "hide", mode="before"
    )
    @classmethod
    def _one_or_more(cls, names: object) -> object:
        return [names] if isinstance(names, str) else names

    @pydantic.field_validator("reward")
    @classmethod
    def _known_reward(cls, name: str) -> str:
        if name not in ("levels", "win") and not is_factory_name(name):
            raise ValueError("it must be levels, win or module:function")
        return name

    @pydantic.field_validator("starts")
    @classmethod
    def _names_code(cls, name: str) -> str:
        if name and not is_factory_name(name):
            raise ValueError("it must be module:function")
        return name

    @pydantic.field_validator("phases")
    @classmethod
    def _known_phases(cls, names: list[str]) -> list[str]:
        parts.phases(names)
        return [each for each in parts.PHASES if each in names]

    @pydantic.field_validator("hide")
    @classmethod
    def _known_families(cls, names: list[str]) -> list[str]:
        columns_of((*names,))
        return sorted({*names})

    @pydantic.field_validator("endgame")
    @classmethod
    def _leaves_a_choice(cls, cards: int) -> int:
        if 0 < cards < parts.FEWEST_CARDS:
            raise ValueError(f"a choice needs at least {parts.FEWEST_CARDS} cards")
        return cards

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
    def quick_forks(self) -> bool:
        return self.fork_depth == "quick"

    @property
    def code(self) -> list[str]:
        """The user's own code that the run imports, each as module:factory."""
        players = [self.init, self.teacher, self.stand_in, *self.opponents, *self.eval_against]
        named = [self.network, self.critic, self.reward, self.objective, self.starts]
        named += (code for player in players for code in code_in(player))
        return list(dict.fromkeys(filter(is_factory_name, named)))

    @property
    def unused(self) -> dict[str, str]:
        """The settings that others leave without effect, and why."""
        mixed = self.mixed_share or self.learner_seats
        cases = [
            (self.updates, ["minutes"], "with updates"),
            (self.network, _POLICY_WIDTHS, "with network"),
            # Until make_config has fitted it, the default of forks would give way.
            (self.forks and "forks" in self.model_fields_set, ["follow_lambda"], "with forks"),
            (not self.forks, ["fork_depth"], "with forks at 0"),
            (self.objective, ["clip", "entropy"], "with objective"),
            (self.critic, ["critic_width"], "with critic"),
            (self.learner_seats, ["mixed_share"], "with learner_seats"),
            (not self.warm_start, ["teacher"], "with warm_start at 0"),
            (not mixed, ["opponents", "opponent_weights"], "with mixed_share at 0"),
            (not self.left_phases, ["stand_in"], "unless phases leaves some out"),
            (
                not mixed or SNAPSHOTS not in self.opponents,
                ["kept_snapshots", "snapshot_updates"],
                f"unless {SNAPSHOTS} is one of the opponents",
            ),
        ]
        return {name: why for holds, names, why in cases if holds for name in names}

    def decayed(self, progress: float) -> float:
        """Return how far the schedules have fallen, from 0 to 1, with that share of the run done."""
        return max(0.0, 1 - (1 - progress) / self.decay_share) if self.decay_share else 0.0

    def in_effect(self) -> Settings:
        return self.model_dump(exclude={*self.unused})

    def to_toml(self) -> str:
        return tomli_w.dumps({"version": CONFIG_VERSION, **self.in_effect()})


def shapes_of(model: JsonObject) -> Settings:
    """The settings that a model's header fixes."""
    policy, critic = model["policy"], model["critic"]
    shapes = {"network": policy.get("factory", ""), "critic": critic.get("factory", "")}
    shapes |= {name: policy[name] for name in _POLICY_WIDTHS if name in policy}
    return shapes | ({"critic_width": critic["width"]} if "width" in critic else {})


def _as_setting(value: object) -> object:
    if isinstance(value, Rules):
        return value.to_dict()
    if isinstance(value, list | tuple):
        return [*map(_as_setting, value)]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, np.generic):
        return value.item()
    return name_of(value) if callable(value) else value


def as_settings(keywords: dict[str, object]) -> Settings:
    """Turn a Python caller's keywords into what a config file would hold."""
    return {name: _as_setting(value) for name, value in keywords.items()}


def overlay(earlier: Settings, later: Settings) -> Settings:
    """The later settings win, and drop the earlier ones that they replace or leave without effect."""
    each_checked(later)
    dropped = set[str]()
    if "minutes" in later:
        dropped.add("updates")
    if later.get("opponents", earlier.get("opponents")) != earlier.get("opponents"):
        dropped.add("opponent_weights")
    if later.get("init"):
        dropped.update(SET_BY_INIT)
    settings = {name: value for name, value in earlier.items() if name not in dropped} | later
    if "rules" in later:
        settings["rules"] = earlier.get("rules", {}) | later["rules"]
    silenced = each_checked(settings).unused.keys() - each_checked(earlier).unused.keys() - {*later}
    return {name: value for name, value in settings.items() if name not in silenced}


def each_checked(settings: Settings) -> Config:
    for key in settings:
        if key not in Config.model_fields:
            close = difflib.get_close_matches(key, Config.model_fields, 1)
            raise ValueError(
                f"unknown setting {key!r:.40}: "
                + (f"did you mean {close[0]}?" if close else "see --help")
            )
    try:
        return Config.model_validate(settings)
    except pydantic.ValidationError as error:
        given = error.errors()[0]["input"]
        raise ValueError(
            first_problem(error) + ("" if isinstance(given, dict) else f", not {given!r:.40}")
        ) from None


def _fitted_defaults(config: Config, is_taught: bool) -> Settings:
    room = config.updates * WARM_START_SHARE or config.minutes * _WARM_START_PER_MINUTE
    defaults: Settings = {"warm_start": math.ceil(min(WARM_START, room)) if is_taught else 0}
    if config.reward != "levels":
        defaults["points_weight"] = 0.0
    if config.learner_seats and (judges := [*filter(SNAPSHOTS.__ne__, config.opponents)]):
        defaults["eval_against"] = judges
    if config.episode == "match":
        defaults["evaluations"] = 1  # whole matches take long to judge
    return defaults | _fitted_forks(config, defaults["warm_start"])


def _fitted_forks(config: Config, usual_warm_start: int) -> Settings:
    """Quick forks have the heuristic stand in for everyone, which suits a policy that began as it."""
    given = config.model_fields_set
    imitates = config.warm_start if "warm_start" in given else usual_warm_start
    is_quick = imitates and config.teacher == "heuristic"
    is_quick = is_quick and not (config.init or config.learner_seats)
    has_own_way = config.objective or "follow_lambda" in given or "play" not in config.phases
    has_forks = "fork_depth" in given or (is_quick and not has_own_way)
    return {"forks": config.forks * bool(has_forks), "fork_depth": "quick" if is_quick else "deep"}


def _check_fit(config: Config) -> None:
    """Refuse settings that contradict each other."""
    if len(config.opponent_weights) not in (0, len(config.opponents)):
        raise ValueError(
            f"opponent_weights needs a number for each of the {len(config.opponents)} opponents"
        )
    if config.starts and (config.endgame or config.episode == "match"):
        raise ValueError("starts draws single deals itself: leave out endgame and episode")
    if (config.forks or config.endgame) and "play" not in config.phases:
        raise ValueError("forks and endgame are of the play, which phases leaves out")
    never = {
        "swap": not any(each.swaps for each in config.tables),
        "call": not any(each.calls for each in config.tables),
    }
    if all(never.get(each) for each in config.phases):
        raise ValueError(
            f"these rules have no {config.phases[0]} phase, so nothing would be learned"
        )


def make_config(settings: Settings) -> Config:
    """Each setting is honoured or refused. Only defaults bend to fit the others."""
    given = each_checked(settings)
    is_taught = not given.init or "teacher" in settings
    has_room = given.updates != 1 or "teacher" in settings
    config = each_checked(_fitted_defaults(given, is_taught and has_room) | settings)
    for name, why in config.unused.items():
        if name in settings:
            raise ValueError(f"{name} has no effect {why}: leave it out")
    for rules in config.tables:
        if config.learner_seats >= rules.seats:
            raise ValueError(
                f"learner_seats must leave one of the {rules.seats} seats to an opponent"
            )
        if config.endgame > rules.hand_size:
            raise ValueError(f"endgame is {config.endgame}, but a hand has {rules.hand_size} cards")
    _check_fit(config)
    if config.warm_start and not is_taught:
        raise ValueError(
            "a warm start would overwrite the model from init: leave warm_start out, or name a teacher"
        )
    if 0 < config.updates < config.warm_start:
        raise ValueError(f"warm_start is {config.warm_start}, but updates is only {config.updates}")
    if config.reward != "levels" and config.points_weight == 1:
        raise ValueError("reward has no effect with points_weight at 1: lower that")
    evaluations = min(config.evaluations, config.updates or config.evaluations)
    judges = list(dict.fromkeys(config.eval_against))
    return config.model_copy(update={"evaluations": evaluations, "eval_against": judges})


def check_reaches_learning(config: Config) -> None:
    """Refuse a new run that would end in its warm start, if it has settings for after that."""
    usual = Config() if config.forks else Config(forks=0.0, fork_depth=config.fork_depth)
    for name in _AFTER_WARM_START.split() if 0 < config.updates == config.warm_start else ():
        if getattr(config, name) != getattr(usual, name):
            raise ValueError(
                f"{name} has no effect when all {config.updates} updates are the warm start: "
                "raise updates, or lower warm_start"
            )
