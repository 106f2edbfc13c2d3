"""Write players' games as arrays, for imitation or offline RL.

  python -m agents.dataset heuristic --deals 10000 --out data/heuristic
  python -m agents.dataset pretrained heuristic --deals 500 --history --out data/mixed

The players repeat round the table, and turn one seat with each deal. Each shard-NNNNN.npz holds
whole deals, a row for each unforced pick; dataset.json lists the shards. See docs/formats.md.
"""

import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

import shengji_env
from shengji_env import SEATS, AgentError, BatchEnv, Rules, block, cli
from shengji_env.arrays import store
from shengji_env.engine.batch import draw_seeds
from shengji_env.engine.chance import derive_seed
from shengji_env.files import write_atomically
from shengji_env.game.notation import seed_number

from .arena import Contest
from .registry import model_hash

DATASET_VERSION = 1
DEALS_PER_SHARD = 64


def play_shard(contest: Contest, numbers: Any, history: bool) -> dict[str, Any]:
    lineup, rows = contest.new_lineup(), np.arange(len(numbers))
    # Drawn as in training, so that a learner never studies the arena's deals.
    seeds = np.empty(len(numbers), np.int64)
    draw_seeds(derive_seed(contest.seed, -1 - numbers[0]), seeds)
    batch = BatchEnv(
        len(rows), rules=contest.rules, autoreset=False, history=history or lineup.wants_history
    )
    step, last, parts = batch.reset(deal_seeds=seeds), batch.new_buffers(), []
    lineup.seat(contest.seating(numbers % SEATS))
    lineup.start_deals(rows, seeds)
    states = batch.state()
    for turn in lineup.play(batch, step):
        seen, hidden = turn.before, states[turn.rows]
        parts.append(
            {
                "deal": turn.rows,
                "seat": seen.seat.astype(np.int8),
                "observation": seen.observation,
                "action_mask": seen.action_mask,
                "action": turn.actions.astype(np.int16),
                "hands": block(hidden, "hands").copy(),
                "bottom": block(hidden, "true_bottom").copy(),
                **({"history": seen.history} if history else {}),
            }
        )
        store(last, turn.rows, turn.after)
        states[turn.rows] = batch.state(turn.rows)
    order = np.argsort(np.concatenate([part["deal"] for part in parts]), kind="stable")
    shard = {key: np.concatenate([part[key] for part in parts])[order] for key in parts[0]}
    deal = shard["deal"]
    return shard | {
        "deal": numbers[deal],
        "deal_seed": seeds[deal],
        "player": lineup.seating[deal, shard["seat"]].astype(np.int8),
        "dealer_side": last.dealer_side[deal],
        "rewards": last.rewards[deal],
    }


def write_dataset(
    players: Sequence[str], deals: int, folder: Path, seed: int, rules: Rules, history: bool
) -> int:
    """Return the number of rows written."""
    if SEATS % len(players):
        raise ValueError(f"give 1, 2, 3 or 6 players, not {len(players)}")
    names = tuple(dict.fromkeys(players))
    contest = Contest(
        names, tuple(map(names.index, players)) * (SEATS // len(players)), seed_number(seed), rules
    )
    contest.new_lineup()  # an unknown player is refused before any file is made
    if folder.exists() and any(folder.iterdir()):
        raise ValueError(f"{folder} is not empty: choose a new folder for --out")
    folder.mkdir(parents=True, exist_ok=True)
    index: dict[str, Any] = {
        "format": "shengji-dataset",
        "version": DATASET_VERSION,
        "environment": shengji_env.ENVIRONMENT_ID,
        "rules": rules.to_dict(),
        "seed": seed,
        "players": [{"name": name, "model_sha256": model_hash(name)} for name in names],
        "deals": 0,
        "rows": 0,
        "shards": [],
    }
    for start in tqdm(range(0, deals, DEALS_PER_SHARD), unit="shard", disable=None, leave=False):
        numbers = np.arange(start, min(start + DEALS_PER_SHARD, deals))
        try:
            shard = play_shard(contest, numbers, history)
        except AgentError as error:
            raise ValueError(f"{names[error.player]} {error.problem}") from None
        name, data = f"shard-{len(index['shards']):05}.npz", io.BytesIO()
        np.savez_compressed(data, **shard)
        write_atomically(folder / name, data.getvalue())
        index["shards"].append(name)
        index["deals"] += len(numbers)
        index["rows"] += len(shard["deal"])
        write_atomically(folder / "dataset.json", json.dumps(index, indent=1).encode())
    return int(index["rows"])


def main() -> None:
    parser = cli.Parser("agents.dataset", __doc__)
    parser.add_argument(
        "players", nargs="+", metavar="PLAYER", help="1, 2, 3 or 6 of them, as in the arena"
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="a new or empty folder"
    )
    parser.add_argument(
        "--deals", type=cli.at_least(1), default=1000, metavar="N", help="default: 1000"
    )
    parser.add_argument(
        "--seed", type=cli.at_least(0), default=0, help="chooses the deals (default: 0)"
    )
    parser.add_argument(
        "--history", action="store_true", help="include the events that the seat has seen"
    )
    parser.add_rules()
    options = parser.parse_args()
    rules = Rules.from_options(options.rules)
    rows = write_dataset(
        options.players, options.deals, options.out, options.seed, rules, options.history
    )
    print(f"Wrote {options.deals:,} deals ({rows:,} decisions) to {options.out}")


if __name__ == "__main__":
    cli.run(main)
