"""The settings of a run: defaults here, then a TOML file, then flags."""

import difflib
import math
import tomllib
from pathlib import Path
from typing import Any

import pydantic
import tomli_w
from pydantic import Field

from agents.plugins import is_factory_name
from shengji_env import Rules
from shengji_env.arrays import JsonObject
from shengji_env.files import first_problem, read_text

CONFIG_VERSION = 1
LARGEST_CONFIG = 2**16

# A wheel has the configs inside the package, and a checkout has them beside it.
_INSTALLED = Path(__file__).with_name("configs")
CONFIGS = _INSTALLED if _INSTALLED.is_dir() else Path(__file__).parents[1] / "configs"


Settings = JsonObject  # some of a run's settings, by name

_WARM_START = 8
_WARM_START_SHARE, _WARM_START_PER_MINUTE = 1 / 4, 8  # a short run's default is less
# A setting, and those that it replaces. A flag silences them in a file.
_REPLACES = {
    "updates": ("minutes",),
    "minutes": ("updates",),
    "init": ("width", "action_width", "critic_width", "warm_start"),
    "network": ("width", "action_width"),
}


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

    init: str = _setting(
        "", "a model to start from, such as pretrained; it sets the networks' shapes"
    )
    network: str = _setting("", "your own policy network, as module:factory")
    width: int = _setting(128, "of the policy's trunk", ge=2, le=8192)
    action_width: int = _setting(48, "of the layers that score each action", ge=2, le=8192)
    critic_width: int = _setting(96, "of the critic", ge=2, le=8192)

    warm_start: int = _setting(
        _WARM_START,
        "updates spent imitating the heuristic; unless given, fewer in a short run, 0 with init",
        ge=0,
    )
    deals: int = _setting(256, "played by each process for an update", ge=1, le=2**16)
    mixed_share: float = _setting(
        0.4, "the share of deals in which the heuristic has some seats", ge=0, le=1
    )
    minibatch: int = _setting(1024, "picks from each process in a gradient step", ge=1)
    learning_rate: float = _setting(2e-3, "at the start; it falls steadily to 2% of this", gt=0)
    entropy: float = _setting(0.018, "the entropy bonus; it falls steadily to 10% of this", ge=0)
    clip: float = _setting(0.2, "PPO's limit on the change in a probability", gt=0)
    gae_lambda: float = _setting(0.8, "GAE's lambda, for each trick", ge=0, le=1)
    follow_lambda: float = _setting(
        0.3, "the same for a follow, whose effect is small and soon seen", ge=0, le=1
    )
    points_weight: float = _setting(
        0.5, "the share of the reward that follows the points taken, not the levels won", ge=0, le=1
    )
    averaging: float = _setting(
        0.9, "the saved weights are an average that keeps this much at each update", ge=0, lt=1
    )

    device: str = _setting("cpu", "cpu, or cuda")
    workers: int = _setting(
        0, "processes; 0 is one a core, up to 8, or one with a GPU", ge=0, le=256
    )
    threads: int = _setting(0, "for each process; 0 shares out the cores", ge=0, le=1024)

    evaluations: int = _setting(
        5, "evenly spaced, the last at the end; at most one an update", ge=0
    )
    eval_deals: int = _setting(200, "in each of them", ge=2)
    final_deals: int = _setting(
        1000, "in the last evaluation, on deals of its own; 0 for none", ge=0
    )
    checkpoint_seconds: float = _setting(30.0, "between checkpoints", ge=0)

    @pydantic.field_validator("rules")
    @classmethod
    def _all_rules(cls, rules: JsonObject) -> JsonObject:
        return Rules.from_dict(rules).to_dict()

    @property
    def house_rules(self) -> Rules:
        return Rules.from_dict(self.rules)

    @property
    def code(self) -> list[str]:
        """The user's own code that the run imports, each as module:factory."""
        return code_in(self.model_dump())

    def in_effect(self) -> Settings:
        """Every setting but those that another has replaced."""
        unused = {"minutes"} if self.updates else set()
        return self.model_dump(exclude=unused | {*(_REPLACES["network"] if self.network else ())})

    def to_toml(self) -> str:
        return tomli_w.dumps({"version": CONFIG_VERSION, **self.in_effect()})


def code_in(settings: Settings) -> list[str]:
    named = [settings.get("network", ""), settings.get("init", "").rpartition("@")[2]]
    return list(dict.fromkeys(filter(is_factory_name, named)))


def shapes_of(model: JsonObject) -> Settings:
    """The settings that a model's header fixes."""
    policy = model["policy"]
    widths = {name: policy[name] for name in _REPLACES["network"] if name in policy}
    return widths | {"network": policy.get("factory", ""), "critic_width": model["critic"]["width"]}


def overlay(earlier: Settings, later: Settings) -> Settings:
    """The later settings win, and drop the earlier ones that they replace."""
    settings = dict(earlier)
    for name, replaced in _REPLACES.items():
        if later.get(name) and later[name] != earlier.get(name):
            settings = {key: value for key, value in settings.items() if key not in replaced}
    if isinstance(later.get("rules"), dict):
        later = later | {"rules": earlier.get("rules", {}) | later["rules"]}
    return settings | later


def _each_checked(settings: Settings) -> Config:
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


def make_config(settings: Settings) -> Config:
    """Each setting is honoured or refused. Only defaults bend to fit the others."""
    config = _each_checked(settings)
    for name, other in (("minutes", "updates"), ("width", "network"), ("action_width", "network")):
        if name in settings and settings.get(other):
            raise ValueError(f"{name} has no effect with {other}: leave one of them out")
    if config.init and settings.get("warm_start"):
        raise ValueError("a warm start would overwrite the model from init: leave warm_start out")
    if 0 < config.updates < settings.get("warm_start", 0):
        raise ValueError(f"warm_start is {config.warm_start}, but updates is only {config.updates}")
    room = config.updates * _WARM_START_SHARE or config.minutes * _WARM_START_PER_MINUTE
    usual = 0 if config.init else math.ceil(min(_WARM_START, room))
    return config.model_copy(
        update={
            "warm_start": settings.get("warm_start", usual),
            "evaluations": min(config.evaluations, config.updates or config.evaluations),
        }
    )


_FIRST_RELEASE = """minutes updates seed rules init network width action_width critic_width
warm_start deals mixed_share minibatch learning_rate entropy clip gae_lambda follow_lambda
points_weight averaging device workers threads evaluations eval_deals final_deals checkpoint_seconds"""


def upgraded(settings: Settings, updates_done: int = 0, seconds_done: float = 0) -> Settings:
    """Release 0.1.0 recorded every setting, even those that it ignored or cut short."""
    if settings.keys() != {*_FIRST_RELEASE.split()}:
        return settings
    old = _each_checked(settings)
    ignored = {
        each
        for name in ("updates", "init", "network")
        if settings[name]
        for each in _REPLACES[name]
    }
    if old.updates:
        warm_start = min(old.warm_start, math.ceil(old.updates * _WARM_START_SHARE))
    elif seconds_done >= 60 * old.minutes * _WARM_START_SHARE:
        warm_start = min(old.warm_start, updates_done)
    else:
        warm_start = old.warm_start
    used = settings | {"warm_start": warm_start}
    if warm_start == _WARM_START and not updates_done:
        ignored.add("warm_start")  # a default, which may bend to a shorter run
    return {name: value for name, value in used.items() if name not in ignored}


def find_config(name: str) -> Path:
    """A file, or else a shipped config: `long`, `long.toml` or `configs/long.toml`."""
    path = Path(name)
    shipped = CONFIGS / f"{path.name.removesuffix('.toml')}.toml"
    if path.is_file():
        return path
    if path.parent in (Path(), Path("configs")) and shipped.is_file():
        return shipped
    names = ", ".join(sorted(each.stem for each in CONFIGS.glob("*.toml")))
    raise ValueError(f"there is no config {name}: give a TOML file, or one of {names}")


def read_settings(path: Path, as_written: bool = False) -> Settings:
    """The settings that a file gives, each checked."""
    try:
        settings = tomllib.loads(read_text(path, LARGEST_CONFIG))
        if (version := settings.pop("version", CONFIG_VERSION)) != CONFIG_VERSION:
            raise ValueError(
                f"it has version {version!r:.20}, and this release reads version {CONFIG_VERSION}"
            )
        _each_checked(settings)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path}: {error}") from None
    if as_written:
        return settings
    replaced = _REPLACES["updates"] if settings.get("updates") else ()
    return {name: value for name, value in upgraded(settings).items() if name not in replaced}
