"""What a player's name says: its file, its code and its suffixes."""

import itertools
import os
import re
from collections.abc import Iterable
from pathlib import Path

from . import plugins
from .models.playable import SHIPPED

RULE_BASED = ("random", "baseline", "heuristic")
NAMES = (*RULE_BASED, "search", *SHIPPED, "pretrained+search")
ELSE = "+else@"
PROGRAM = "exec:"
_FOLDER = re.compile(r"""(^|^-\w|[\s=:;'"(])(?:[A-Za-z]:)?[\\/].*[\\/](?=[^ ])""")


def is_program(name: str) -> bool:
    return name.startswith(PROGRAM)


def last_suffix(name: str) -> tuple[str, str, str | None] | None:
    """`pretrained+search@1000` gives the base player, `search`, and the number."""
    match = re.fullmatch(r"(?:(.+)\+)?(search|sample|endgame|only)(?:@([^+]*))?", name)
    if not match or not (match[1] or match[2] == "search"):
        return None
    return match[1] or "heuristic", match[2], match[3] or None


def without_suffixes(name: str) -> str:
    name = name.partition(ELSE)[0]
    while parts := last_suffix(name):
        name = parts[0]
    return name


def code_in(name: str) -> list[str]:
    """Return all that a player's name would run: each `module:factory`, and each `exec:COMMAND`."""
    if ELSE in name:
        return [code for each in name.split(ELSE) for code in code_in(each)]
    if is_program(name := without_suffixes(name)):
        return [name]
    first, *others = name.split("@")
    if not others and plugins.is_factory_name(first) and not os.path.exists(first):
        return [first]
    return list(itertools.takewhile(plugins.is_factory_name, reversed(others)))[::-1]


def without_folders(name: str) -> str:
    """Return a name for files that are shared: an absolute path often holds a user's name."""
    if ELSE in name:
        return ELSE.join(map(without_folders, name.split(ELSE)))
    words = re.findall(r"""(?:"[^"]*"|'[^']*'|\\ |\S)+""", name) if is_program(name) else [name]
    return " ".join(_FOLDER.sub(r"\1", word) for word in words)


def shared_names(names: Iterable[str]) -> dict[str, str]:
    """Map each name to one without its folders. Those that would then be alike are numbered."""
    short = {name: without_folders(name) for name in names}
    shared = {name: name for name in short if name == short[name]}
    for name in (each for each in short if each not in shared):
        labels = itertools.chain(
            [short[name]], (f"{short[name]} ({n})" for n in itertools.count(2))
        )
        shared[name] = next(each for each in labels if each not in shared.values())
    return shared


def model_file(name: str) -> tuple[Path, list[str]] | None:
    """The file that a player's name stands for, with any `@module:factory` after it."""
    code = code_in(name := without_suffixes(name))
    if name in SHIPPED:
        return SHIPPED[name], []
    if name in RULE_BASED or code == [name]:
        return None
    path = Path(name.rsplit("@", len(code))[0])
    if not (name and path.exists()):
        if path.suffix or len(path.parts) > 1:
            raise ValueError(f"there is no model file {path}")
        raise ValueError(
            f"unknown player {name!r}: choose from {', '.join(NAMES)}, a model file, "
            "module:factory or exec:COMMAND"
        )
    return path / "model.safetensors" if path.is_dir() else path, code


def file_of_model(name: str) -> tuple[Path, list[str]]:
    """As `model_file`, for a name that must be a model's and no more."""
    if not (file := model_file(name)) or without_suffixes(name) != name:
        raise ValueError(f"a model is needed, such as pretrained or a file, and {name} is not one")
    return file
