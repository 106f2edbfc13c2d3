"""Users' own code, named as `module:factory`."""

import contextlib
import hashlib
import importlib
import inspect
import os
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import platformdirs

from shengji_env.arrays import JsonObject

_MODULE = re.compile(r"[^\W\d][\w.]*")
_NAME = re.compile(rf"(?!exec:){_MODULE.pattern}:[^\W\d]\w*")


def is_factory_name(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def _main_name() -> str:
    """What the running script is called when another program imports it from the current folder."""
    main = sys.modules["__main__"]
    if getattr(main, "__spec__", None) and main.__spec__:
        return main.__spec__.name
    path = Path(getattr(main, "__file__", "__main__")).absolute().with_suffix("")
    parts = path.relative_to(Path.cwd()).parts if path.is_relative_to(Path.cwd()) else [path.name]
    return next(
        (name for name in (".".join(parts), path.name) if _MODULE.fullmatch(name)), "__main__"
    )


def is_in_main(name: str) -> bool:
    """Whether it is in the running script or notebook, which other processes cannot safely import."""
    return name.partition(":")[0] in ("__main__", _main_name())


def name_of(factory: object) -> str:
    module, own = (getattr(factory, key, "") for key in ("__module__", "__qualname__"))
    name = f"{_main_name() if module == '__main__' else module}:{own}"
    if not is_factory_name(name) or getattr(sys.modules.get(module), own, None) is not factory:
        raise ValueError(
            f"{factory!r:.60} has no name to store: use a class or function from the top of a module"
        )
    return name


@contextlib.contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise ValueError(f"cannot load {name}: {type(error).__name__}: {error}") from error


def find(name: str) -> Callable[..., Any]:
    if not is_factory_name(name):
        raise ValueError(f"{name!r} is not of the form module:factory")
    module_name, _, own = name.partition(":")
    if os.getcwd() not in sys.path and "" not in sys.path:
        sys.path.append(os.getcwd())
    with _loading(name):
        return getattr(
            importlib.import_module("__main__" if is_in_main(name) else module_name), own
        )


def build(
    name: str, arguments: JsonObject | None = None, base: type | None = None, **offered: object
) -> Any:
    """Call the factory, with `arguments` and those `offered` that it has parameters for.

    With `base`, it must be a subclass of that.
    """
    factory = find(name)
    if base and not (isinstance(factory, type) and issubclass(factory, base)):
        raise ValueError(f"{name} is not a subclass of {base.__name__}")
    with _loading(name):
        parameters = inspect.signature(factory).parameters
        wanted = {key: value for key, value in offered.items() if key in parameters}
        return factory(**wanted, **arguments or {})


def _trust_mark(name: str) -> Path:
    folder = platformdirs.user_data_path("shengji-env") / "trusted-networks"
    return folder / hashlib.sha256(name.encode()).hexdigest()[:32]


def trust(name: str) -> None:
    """Remember that this user chose this code, so model files may import it."""
    mark = _trust_mark(name)
    with contextlib.suppress(OSError):  # without a writable home, FILE@module:factory loads it
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.write_text(name, encoding="utf-8")


def is_trusted(name: str) -> bool:
    return os.path.exists(_trust_mark(name))
