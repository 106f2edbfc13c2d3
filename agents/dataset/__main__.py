"""Write players' games as arrays, for imitation or offline RL.

  python -m agents.dataset heuristic --deals 10000 --out data/heuristic
  python -m agents.dataset pretrained heuristic --deals 500 --history --out data/mixed
  python -m agents.dataset --records match.json games/ --out data/people

The players repeat round the table, and turn one seat with each deal. Each shard-NNNNN.npz holds
whole deals, a row for each unforced pick; dataset.json lists the shards. See docs/formats.md.
"""

from pathlib import Path

from shengji_env import Rules, cli

from .writing import convert_records, write_dataset


def main() -> None:
    parser = cli.Parser("agents.dataset", __doc__)
    parser.add_argument(
        "players",
        nargs="*",
        metavar="PLAYER",
        help="as many as divide the seats, named as in the arena",
    )
    parser.add_argument(
        "--records",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="in place of players: records, or folders of them",
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="a new or empty folder"
    )
    parser.add_number("--deals", 1000, "to play")
    parser.add_number("--seed", 0, "chooses the deals", lowest=0)
    parser.add_argument(
        "--history", action="store_true", help="include the events that the seat has seen"
    )
    parser.add_rules()
    options = parser.parse_args()
    cli.insist_on_interrupts()
    if options.records:
        for name in ("players", "deals", "seed", "rules"):
            if getattr(options, name) not in ([], parser.get_default(name)):
                parser.error(f"--records cannot be given with {name}: the records decide that")
        deals, rows = convert_records(options.records, options.out, options.history)
    elif options.players:
        deals, rules = options.deals, Rules.from_options(options.rules)
        rows = write_dataset(
            options.players, deals, options.out, options.seed, rules, options.history
        )
    else:
        parser.error("give players, or --records")
    print(f"Wrote {deals:,} deals ({rows:,} decisions) to {options.out}")


if __name__ == "__main__":
    cli.run(main)
