"""From what a user gives to a `Config`: the defaults, then a file, then the flags."""

import difflib
import os
import tomllib
from pathlib import Path

import pydantic
import tomli_w

from agents.plugins import name_of
from shengji_env import Rules
from shengji_env.arrays import JsonObject
from shengji_env.files import PathLike, check_version, first_problem, read_text
from shengji_env.game.rules import named_rules

from ..config import CONFIG_VERSION, WIDTHS, Config, Settings
from .migration import GONE, Past, hashes_left_out, migrated
from .shipped_models import shipped_hashes, with_same_models

# A wheel has the configs inside the package, and a checkout has them beside it.
_INSTALLED = Path(__file__).parents[1] / "configs"
CONFIGS = _INSTALLED if _INSTALLED.is_dir() else Path(__file__).parents[2] / "configs"
LARGEST_CONFIG = 2**16
_AFTER_WARM_START = """objective phases stand_in opponents opponent_weights mixed_share
learner_seats epochs entropy gae_lambda forks"""


def shipped_configs() -> str:
    return ", ".join(sorted(each.stem for each in CONFIGS.glob("*.toml")))


def find_config(name: PathLike) -> Path:
    """Return a file, or else a shipped config: `long`, `long.toml` or `configs/long.toml`."""
    path = Path(name)
    shipped = CONFIGS / f"{path.name.removesuffix('.toml')}.toml"
    if path.is_file():
        return path
    if path.parent in (Path(), Path("configs")) and shipped.is_file():
        return shipped
    raise ValueError(f"there is no config {name}: give a TOML file, or one of {shipped_configs()}")


def read_settings(path: Path, past: Past | None = None) -> tuple[Settings, list[str]]:
    """Return a file's settings in today's form, and notes on those that had to change."""
    try:
        settings, notes = tomllib.loads(read_text(path, LARGEST_CONFIG)), list[str]()
        version = settings.pop("version", 1 if settings.keys() & GONE else CONFIG_VERSION)
        check_version(version, CONFIG_VERSION, "it")
        sha256 = settings.pop("sha256", {}) if version > 2 else hashes_left_out(settings)
        if not isinstance(sha256, dict):
            raise ValueError("sha256 is a table of shipped models' hashes: correct or delete it")
        if version == 1:
            each_checked({name: each for name, each in settings.items() if name not in GONE})
            settings, notes = migrated(settings, past or Past())
        each_checked(settings)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path}: {error}") from None
    settings, renamings = with_same_models(settings, sha256)
    return settings, notes + renamings


def as_toml(config: Config) -> str:
    sha256 = shipped_hashes(settings := config.in_effect())
    settings |= {"sha256": sha256} if sha256 else {}
    return tomli_w.dumps({"version": CONFIG_VERSION, **settings})


def _as_setting(value: object) -> object:
    if isinstance(value, Rules):
        return value.to_dict()
    if hasattr(value, "tolist"):  # an array, a tensor or one of their numbers
        return value.tolist()
    if isinstance(value, list | tuple):
        return [*map(_as_setting, value)]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return name_of(value) if callable(value) else value


def as_settings(keywords: dict[str, object]) -> Settings:
    """Turn a Python caller's keywords into what a config file would hold."""
    return {name: _as_setting(value) for name, value in keywords.items()}


def layered(*layers: Settings) -> Settings:
    """Let each layer's settings replace the earlier ones. A house rule, and the budget, count as one."""
    settings: Settings = {}
    for layer in layers:
        rules = settings.get("rules", {}) | named_rules(layer.get("rules", {}))
        settings |= ({"updates": 0} if "minutes" in layer else {}) | layer | {"rules": rules}
    return settings


def shapes_of(model: JsonObject) -> Settings:
    """Return the settings that a model's header fixes."""
    policy, critic = model["policy"], model["critic"]
    shapes = {"network": policy.get("factory", ""), "critic": critic.get("factory", "")}
    shapes |= {name: policy[name] for name in ("width", "action_width") if name in policy}
    return shapes | ({"critic_width": critic["width"]} if "width" in critic else {})


def each_checked(settings: Settings) -> Config:
    for key in sorted(settings.keys() - Config.model_fields.keys()):
        close = difflib.get_close_matches(key, Config.model_fields, 1)
        hint = f"did you mean {close[0]}?" if close else "see --help"
        raise ValueError(f"unknown setting {key!r:.40}: {GONE[key][1] if key in GONE else hint}")
    try:
        return Config.model_validate(settings)
    except pydantic.ValidationError as error:
        given, problem = error.errors()[0]["input"], first_problem(error)
        is_said = isinstance(given, dict) or ", not " in problem or problem.endswith("?")
        raise ValueError(problem if is_said else f"{problem}, not {given!r:.40}") from None


def make_config(settings: Settings) -> Config:
    """Return the run that these settings describe, unless they contradict each other."""
    config = each_checked(each_checked(settings).in_effect())
    weights, tables = config.opponent_weights, config.tables
    if weights and (len(weights) != len(config.opponents) or not any(weights)):
        raise ValueError(
            f"opponent_weights needs a number for each of the {len(config.opponents)} opponents, "
            "and one above 0"
        )
    if config.starts and (config.endgame or config.episode == "match"):
        raise ValueError("starts draws single deals itself: leave out endgame and episode")
    if config.endgame and "play" not in config.phases:
        raise ValueError("endgame is of the play, which phases leaves out")
    if config.endgame > (cards := min(each.hand_size for each in tables)):
        raise ValueError(f"endgame is {config.endgame}, but a hand has {cards} cards")
    if config.learner_seats >= (seats := min(each.seats for each in tables)):
        raise ValueError(f"learner_seats must leave one of the {seats} seats to an opponent")
    occurs = {"swap": any(x.swaps for x in tables), "call": any(x.calls for x in tables)}
    if not any(occurs.get(each, True) for each in config.phases):
        raise ValueError(
            f"these rules have no {config.phases[0]} phase, so nothing would be learned"
        )
    return config


def check_flags(config: Config, flags: Settings) -> None:
    """Refuse a flag that can have no effect. A file is written for many runs, so it may have such."""
    unused = config.unused
    if not config.warm_start:
        unused["warm_start"] = "on trained weights, which it would overwrite, without a teacher"
    if 0 < config.updates <= config.warm_start:
        why = f"when all {config.updates} updates are the warm start"
        unused = dict.fromkeys(_AFTER_WARM_START.split(), why) | unused
        if flags.get("warm_start", 0) > config.updates:
            raise ValueError(
                f"warm_start is {config.warm_start}, but updates is only {config.updates}"
            )
    for name, given in flags.items():
        if name in unused and not (name in ("forks", "warm_start") and given == 0):
            raise ValueError(f"{name} has no effect {unused[name]}: leave it out")
        if name in WIDTHS and given != getattr(config, name):
            raise ValueError(
                f"{name} is {given}, but {config.init} has {getattr(config, name)}: leave it out"
            )
