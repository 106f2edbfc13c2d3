"""Learn where the hidden cards are from how some players bid, bury and play; or judge such beliefs.

python -m train.beliefs pretrained heuristic --out mine.safetensors
python -m train.beliefs pretrained                  # judge the shipped beliefs on its deals
"""

from pathlib import Path

import numpy as np
from tabulate import tabulate

from agents.beliefs import load_beliefs
from agents.names import without_folders
from agents.neural import tensor_file
from agents.registry import resolve
from shengji_env import Rules, cli
from shengji_env.files import new_file

from ..collecting.tables import tables_in_turn
from ..config import Config
from ..optimizing.ranks import Ranks
from .evaluation import evaluate
from .examples import examples_of
from .fitting import WIDTH, fit

_FITTED_SHARE, _JUDGED_SHARE = 0.08, 0.01  # of the decisions: those of one deal are much alike
_FITTING, _JUDGING = range(2)  # two streams, so the deals differ whatever the seed


def _parser() -> cli.Parser:
    parser = cli.Parser("train.beliefs", __doc__)
    parser.add_argument(
        "players", nargs="+", metavar="PLAYER", help="the others join the first in one deal of five"
    )
    file = parser.add_mutually_exclusive_group()
    file.add_argument("--out", type=Path, metavar="FILE", help="learn beliefs, into this new file")
    file.add_argument("--beliefs", type=Path, metavar="FILE", help="judge these, not the shipped")
    parser.add_number("--deals", 20_000, "to learn from; each takes 50 KB")
    parser.add_number("--epochs", 3, "passes over them")
    parser.add_number("--judged-deals", 2000, "unseen deals to judge on", lowest=100)
    parser.add_number("--seed", 0, "of the deals and the weights", lowest=0)
    parser.add_number("--threads", 1, "for PyTorch")
    parser.add_rules()
    parser.add_argument(
        "--mixed-rules",
        nargs="+",
        action="extend",
        default=[],
        metavar="TABLE",
        help=Config.model_fields["mixed_rules"].description,
    )
    return parser


def main() -> None:
    options = _parser().parse_args()
    players, rules = [*map(resolve, options.players)], Rules.from_options(options.rules)
    tables = tables_in_turn(rules, options.mixed_rules, options.seed)
    if out := options.out:
        with new_file(out), Ranks().computing_on("cpu", options.threads) as ranks:
            random = np.random.default_rng([options.seed, _FITTING])
            examples = examples_of(players, options.deals, tables, _FITTED_SHARE, random)
            weights = fit(examples, options.epochs, ranks, random)
            names = [*map(without_folders, options.players)]
            notes = {"players": names, "deals": options.deals, "rules": rules.to_dict()}
            notes["mixed_rules"] = options.mixed_rules
            tensor_file.write(out, "beliefs", {"width": WIDTH, "notes": notes}, weights)
    beliefs = load_beliefs(out or options.beliefs)
    random = np.random.default_rng([options.seed, _JUDGING])
    unseen = examples_of(players, options.judged_deals, tables, _JUDGED_SHARE, random)
    shares = evaluate(beliefs, unseen)
    rows = [[name, each["mean"], each["low"], each["high"]] for name, each in shares.items()]
    print(tabulate(rows, ["squared error removed", "share", "95% from", "to"], floatfmt=".1%"))


if __name__ == "__main__":
    cli.run(main)
