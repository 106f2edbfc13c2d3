"""Train one policy for all seats and phases by self-play (PPO). With no flags: five minutes.

Settings come from --config, and flags override them. Ctrl-C saves; --resume goes on.
"""

import argparse
from pathlib import Path

from shengji_env import cli
from shengji_env.game.rules import named_rules

from .config import CONFIGS, Config, Settings
from .config_files import gather_settings
from .running.launch import TORCHRUN, launch


def parse_options() -> argparse.Namespace:
    parser = cli.Parser("train.selfplay", __doc__)
    parser.add_argument(
        "--config",
        metavar="FILE",
        help="a TOML file, or a shipped one: "
        + ", ".join(sorted(each.stem for each in CONFIGS.glob("*.toml"))),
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
            is_list = isinstance(field.default, list)
            kind = float if name == "opponent_weights" else str if is_list else type(field.default)
            default = " ".join(field.default) if is_list else field.default
            text = (
                f"{field.description} (default: {default})" if default != "" else field.description
            )
            parser.add_argument(
                "--" + name.replace("_", "-"),
                type=kind,
                metavar={int: "N", float: "X"}.get(kind, "NAME"),
                help=str(text).replace("%", "%%"),
                **({"nargs": "+", "action": "extend"} if is_list else {}),  # type: ignore[arg-type]
            )
    return parser.parse_args()


def settings_from(options: argparse.Namespace) -> Settings:
    flags = {
        name: value
        for name, value in vars(options).items()
        if name in Config.model_fields and value is not None
    }
    if rules := flags.pop("rules"):
        flags["rules"] = named_rules(rules)
    return gather_settings(options.config, flags, options.resume)


def main() -> None:
    options = parse_options()
    launch(settings_from(options), options.run_dir, options.resume, options.rendezvous)


if __name__ == "__main__":
    cli.run(main)
