"""Config files: finding one, reading it, and reading what an earlier release recorded."""

import math
import os
import tomllib
from pathlib import Path

from shengji_env.files import PathLike, read_text

from .config import (
    CONFIG_VERSION,
    CONFIGS,
    SET_BY_INIT,
    WARM_START,
    WARM_START_SHARE,
    Settings,
    each_checked,
    overlay,
)

LARGEST_CONFIG = 2**16
_FIRST_RELEASE = """minutes updates seed rules init network width action_width critic_width
warm_start deals mixed_share minibatch learning_rate entropy clip gae_lambda follow_lambda
points_weight averaging device workers threads evaluations eval_deals final_deals checkpoint_seconds"""


def upgraded(settings: Settings, updates_done: int = 0, seconds_done: float = 0) -> Settings:
    """Release 0.1.0 recorded every setting, even those that it ignored or cut short."""
    if settings.keys() != {*_FIRST_RELEASE.split()}:
        return settings
    old = each_checked(settings)
    ignored = {*old.unused, *(SET_BY_INIT if old.init else ())}
    if old.updates:
        warm_start = min(old.warm_start, math.ceil(old.updates * WARM_START_SHARE))
    elif seconds_done >= 60 * old.minutes * WARM_START_SHARE:
        warm_start = min(old.warm_start, updates_done)
    else:
        warm_start = old.warm_start
    used = settings | {"warm_start": warm_start}
    if warm_start == WARM_START and not updates_done:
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
        each_checked(settings)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path}: {error}") from None
    if as_written:
        return settings
    if settings.get("updates"):  # a file may hold both budgets, and this one has always won
        return {name: value for name, value in upgraded(settings).items() if name != "minutes"}
    return upgraded(settings)


def gather_settings(config: PathLike | None, given: Settings, resume: bool) -> Settings:
    """`given` over a config's. A new run with no config reads `default.toml`."""
    if config is None and not resume:
        config = CONFIGS / "default.toml"
    return overlay(read_settings(find_config(os.fspath(config))) if config else {}, given)
