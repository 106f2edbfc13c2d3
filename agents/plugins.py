"""Users' own code, named as `module:factory`."""

import contextlib
import hashlib
import importlib
import inspect
import os
import re
import sys
from pathlib import Path
from typing import Any

import platformdirs

_NAME = re.compile(r"[^\W\d][\w.]*:[^\W\d]\w*")


def is_factory_name(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def build(name: str, **offered: object) -> Any:
    """Call the factory, with those of the `offered` arguments that it has parameters for."""
    if not is_factory_name(name):
        raise ValueError(f"{name!r} is not of the form module:factory")
    module_name, _, factory_name = name.partition(":")
    if os.getcwd() not in sys.path and "" not in sys.path:
        sys.path.append(os.getcwd())
    try:
        factory = getattr(importlib.import_module(module_name), factory_name)
        parameters = inspect.signature(factory).parameters
        return factory(**{key: value for key, value in offered.items() if key in parameters})
    except (Exception, SystemExit) as error:
        raise ValueError(f"cannot load {name}: {type(error).__name__}: {error}") from error


def _trust_mark(name: str) -> Path:
    folder = platformdirs.user_data_path("shengji-env") / "trusted-networks"
    return folder / hashlib.sha256(name.encode()).hexdigest()[:32]


def trust(name: str) -> None:
    """Remember that this user chose to train this network, so its model files may import it."""
    mark = _trust_mark(name)
    with contextlib.suppress(
        OSError
    ):  # without a writable home, FILE@module:factory still loads it
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.write_text(name, encoding="utf-8")


def is_trusted(name: str) -> bool:
    return _trust_mark(name).exists()
