"""Config files: finding one, and reading it."""

import os
import tomllib
from pathlib import Path

from agents.models import migrations
from shengji_env.files import PathLike, check_version, read_text

from .config import CONFIG_VERSION, CONFIGS, Settings, each_checked, overlay

LARGEST_CONFIG = 2**16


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
        check_version(settings.pop("version", CONFIG_VERSION), CONFIG_VERSION, "it")
        each_checked(settings)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path}: {error}") from None
    if as_written:
        return settings
    settings = migrations.settings(settings)
    if settings.get("updates"):  # a file may hold both budgets, and this one has always won
        settings.pop("minutes", None)
    return settings


def gather_settings(config: PathLike | None, given: Settings, resume: bool) -> Settings:
    """`given` over a config's. A new run with no config reads `default.toml`."""
    if config is None and not resume:
        config = CONFIGS / "default.toml"
    return overlay(read_settings(find_config(os.fspath(config))) if config else {}, given)
