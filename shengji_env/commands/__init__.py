"""The script `shengji`. It runs what `python -m` does, but no file in the current folder can hide that."""

import importlib.metadata
import importlib.util
import runpy
import sys
from pathlib import Path

COMMANDS = {
    "train": ("train.selfplay", "train a model by self-play"),
    "play": ("shengji_table", "play in the browser"),
    "arena": ("agents.arena", "measure players against each other"),
    "compare": ("train.compare", "compare training runs"),
    "dataset": ("agents.dataset", "write a data set of players' moves"),
    "advise": ("agents.advise", "get advice on a game that you are playing"),
    "export": ("agents.export", "write a model as an ONNX file"),
    "beliefs": ("train.beliefs", "train the beliefs about hidden cards"),
    "show": ("shengji_env", "print or draw a record"),
}
_PACKAGES, _DISTRIBUTION = ("agents", "train"), "shengji-env"


def _clash(package: str) -> str | None:
    """Say what stands in the place of one of our packages, if anything does."""
    spec, own = importlib.util.find_spec(package), Path(__file__).parents[2] / package
    if spec and spec.origin and Path(spec.origin).parent.resolve() != own.resolve():
        return f"{spec.origin} hides our package {package}: rename it, or take it off Python's path"
    if others := {*importlib.metadata.packages_distributions().get(package, ())} - {_DISTRIBUTION}:
        return (
            f"{min(others)} has also installed a package named {package}, over ours: "
            f"give {_DISTRIBUTION} a virtual environment of its own"
        )
    return None


def main() -> None:
    name = sys.argv[1] if sys.argv[1:] else "--help"
    lines = (f"  {each:<9}{meaning}" for each, (_, meaning) in COMMANDS.items())
    if name in ("-h", "--help"):
        return print("usage: shengji COMMAND [--help] [options]\n", *lines, sep="\n")
    if name not in COMMANDS:
        sys.exit(f"error: unknown command {name!r:.40}: choose from {', '.join(COMMANDS)}")
    del sys.argv[1]
    try:
        runpy.run_module(COMMANDS[name][0], run_name="__main__", alter_sys=True)
    except (ImportError, AttributeError):
        if clash := next(filter(None, map(_clash, _PACKAGES)), None):
            sys.exit(f"error: {clash}")
        raise
