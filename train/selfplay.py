"""Train one policy for all seats and phases by self-play (PPO). With no flags: five minutes.

Settings come from --config, and flags override them. Ctrl-C saves; --resume goes on.
"""

import argparse
import typing
from pathlib import Path

from shengji_env import Rules, cli

from .config import CONFIGS, Config, Settings, find_config, overlay, read_settings
from .running.launch import TORCHRUN, launch


def parse_options() -> argparse.Namespace:
    parser = cli.Parser("train.selfplay", __doc__)
    parser.add_argument(
        "--config",
        metavar="FILE",
        help="a TOML file, or a shipped one: default, long, cuda, scratch",
    )
    parser.add_argument(
        "--run-dir", type=Path, metavar="DIR", help="default: a new folder under runs/"
    )
    parser.add_argument(
        "--resume", action="store_true", help="go on with --run-dir, or with the latest run"
    )
    parser.add_argument(
        "--rendezvous",
        default=TORCHRUN,
        metavar="URL",
        help="where ranks started by RANK and WORLD_SIZE meet (default: torchrun's)",
    )
    parser.add_rules()
    for name, field in Config.model_fields.items():
        if name != "rules":
            choices = typing.get_args(field.annotation) or None
            kind = type(field.default)
            text = (
                field.description
                if field.default == ""
                else f"{field.description} (default: {field.default})"
            )
            parser.add_argument(
                "--" + name.replace("_", "-"),
                type=kind,
                choices=choices,
                metavar={int: "N", float: "X"}.get(kind, None if choices else "NAME"),
                help=str(text).replace("%", "%%"),
            )
    return parser.parse_args()


def gather_settings(options: argparse.Namespace) -> Settings:
    name = options.config or (None if options.resume else str(CONFIGS / "default.toml"))
    settings = read_settings(find_config(name)) if name else {}
    flags = {
        name: value
        for name, value in vars(options).items()
        if name in Config.model_fields and value is not None
    }
    if rules := flags.pop("rules"):
        named = {option.partition("=")[0].strip() for option in rules}
        given = {
            key: value for key, value in Rules.from_options(rules).to_dict().items() if key in named
        }
        flags["rules"] = given
    return overlay(settings, flags)


def main() -> None:
    options = parse_options()
    launch(gather_settings(options), options.run_dir, options.resume, options.rendezvous)


if __name__ == "__main__":
    cli.run(main)
