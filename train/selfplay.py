"""Train one policy for all seats and phases by self-play. With no flags: five minutes.

Settings come from --config, and flags override them. Ctrl-C saves; --resume goes on.
"""

import argparse
import typing
from pathlib import Path

from shengji_env import cli

from .config import Config, Settings
from .running.console import say_what_next
from .running.launch import TORCHRUN, launch
from .running.processes import check_not_one_of_many
from .settings import shipped_configs


def parse_options() -> argparse.Namespace:
    parser = cli.Parser("train.selfplay", __doc__)
    parser.usage = "%(prog)s [options]"
    titles = dict.fromkeys(field.title for field in Config.model_fields.values())
    groups = {title: parser.add_argument_group(title) for title in titles}
    first, *_, last = groups.values()
    first.add_argument("--config", metavar="FILE", help=f"a TOML file, or {shipped_configs()}")
    first.add_argument("--run-dir", type=Path, metavar="DIR", help="default: a new one in runs/")
    first.add_argument("--resume", action="store_true", help="go on with it, or the latest run")
    for name, field in Config.model_fields.items():
        is_list = typing.get_origin(field.annotation) in (list, dict) or name == "rules"
        kind = {int: int, float: float}.get(field.annotation, str)  # type: ignore[arg-type]
        kind = float if name == "opponent_weights" else kind
        text = str(field.description)
        if field.default and not field.default_factory:
            text += f" (default: {' '.join(field.default) if is_list else field.default})"
        groups[field.title].add_argument(
            "--" + name.replace("_", "-"),
            type=kind,
            metavar={int: "N", float: "X"}.get(kind, "RULE" if "rules" in name else "NAME"),
            help=text.replace("%", "%%"),
            **({"nargs": "+", "action": "extend"} if is_list else {}),  # type: ignore[arg-type]
        )
    meeting = "where ranks started by RANK and WORLD_SIZE meet (default: torchrun's)"
    last.add_argument("--rendezvous", default=TORCHRUN, metavar="URL", help=meeting)
    return parser.parse_args()


def flags_in(options: argparse.Namespace) -> Settings:
    given = vars(options)
    return {name: given[name] for name in Config.model_fields if given[name] is not None}


def main() -> None:
    options = parse_options()
    check_not_one_of_many()
    flags = flags_in(options)
    result = launch(flags, options.run_dir, options.resume, options.config, options.rendezvous)
    if result and result["finished"]:
        say_what_next(Config(**result["settings"]), result["model"], result["run_dir"])


if __name__ == "__main__":
    cli.run(main)
