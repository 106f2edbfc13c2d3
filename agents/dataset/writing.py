"""Shards and their index, from players' games or from records."""

import functools
import io
import itertools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import numpy as np
from tqdm import tqdm

from shengji_env import ACTIONS, AgentError, BatchEnv, Lineup, Rules, block
from shengji_env.arrays import AllSeeingStates, Array, Floats, Integers, JsonObject, store
from shengji_env.envs.aec import environment_id
from shengji_env.envs.contracts import KnowsItsChances, ValuesActions
from shengji_env.envs.playing import Turn
from shengji_env.files import new_folder, write_atomically
from shengji_env.game.credits import Mover
from shengji_env.provenance import provenance
from shengji_env.seeds import derive_seed, drawn_seeds, global_seeds, seed_number

from ..arena import Contest
from ..arena.watch import Watch
from ..names import without_folders
from .recorded import decisions, finished_deals, record_files

DATASET_VERSION = 1
DEALS_PER_SHARD = 64


def _stop(error: AgentError) -> None:
    raise error


def _told(lineup: Lineup, turn: Turn, states: AllSeeingStates) -> dict[str, Floats]:
    """Return what the players say of their picks, with NaN where they say nothing."""
    seen, count = turn.before._asdict() | {"state": states}, len(turn.rows)
    told = {"probability": np.full(count, np.nan, np.float32)}
    if any(each.values for each in lineup.abilities):
        told["action_values"] = np.full((count, ACTIONS), np.nan, np.float32)
    for player, (agent, offered) in enumerate(zip(lineup.agents, lineup.abilities, strict=True)):
        if not (own := lineup.seating[turn.rows, seen["seat"]] == player).any():
            continue
        if offered.chances:
            rows = (seen[key][own] for key in ("observation", "action_mask", *offered.extras))
            chances = cast(KnowsItsChances, agent).chances_of(turn.actions[own], *rows)
            told["probability"][own] = chances
        if offered.values:
            places = zip(turn.rows[own], seen["seat"][own], strict=True)
            asked = [agent] if offered.batches else [lineup.instance(player, *x) for x in places]
            values = [cast(ValuesActions, each).last_values for each in asked]
            told["action_values"][own] = np.concatenate(values)
    return told


def _for_each_mover(shard: dict[str, Array]) -> dict[str, Array]:
    """Return each row's return, and the row of its seat's next decision in that deal, or -1."""
    deal, seat = shard["deal"], shard["seat"].astype(np.int64)
    order, next_row = np.lexsort((seat, deal)), np.full(len(deal), -1)
    goes_on = (np.diff(deal[order]) == 0) & (np.diff(seat[order]) == 0)
    next_row[order[:-1][goes_on]] = order[1:][goes_on]
    return {"return": shard["rewards"][np.arange(len(seat)), seat], "next_row": next_row}


def play_shard(
    contest: Contest, numbers: Integers, history: bool, watch: Watch
) -> dict[str, Array]:
    lineup = contest.new_lineup(
        numbers, numbers % contest.rules.seats, functools.partial(watch.note, 0), _stop
    )
    rows = np.arange(len(numbers))
    # Drawn as in training, so that a learner never studies the arena's deals.
    seeds = drawn_seeds(derive_seed(contest.seed, -1 - numbers[0]), len(numbers))
    batch = BatchEnv(
        len(rows), rules=contest.rules, autoreset=False, history=history or lineup.wants_history
    )
    step, last, parts = batch.reset(deal_seeds=seeds), batch.new_buffers(), []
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
                **_told(lineup, turn, hidden),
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
        "player": contest.players_in(lineup)[deal, shard["seat"]].astype(np.int8),
        "dealer_side": last.dealer_side[deal],
        "rewards": last.rewards[deal],
    }


def write_dataset(
    players: Sequence[str], deals: int, folder: Path, seed: int, rules: Rules, history: bool
) -> int:
    """Return the number of rows written."""
    if rules.seats % len(players):
        *some, most = (str(n) for n in range(1, rules.seats + 1) if rules.seats % n == 0)
        raise ValueError(f"give {', '.join(some)} or {most} players, not {len(players)}")
    names = tuple(dict.fromkeys(players))
    contest = Contest(
        names,
        tuple(map(names.index, players)) * (rules.seats // len(players)),
        seed_number(seed),
        rules,
    )
    index = _new_index(rules, seed)
    index["players"] = [
        contest.identity(player) | {"name": without_folders(name)}
        for player, name in enumerate(contest.names)
    ]
    watch, starts = Watch(contest.names, 1), range(0, deals, DEALS_PER_SHARD)
    with new_folder(folder):
        for start in tqdm(starts, unit="shard", disable=None, leave=False):
            numbers = np.arange(start, min(start + DEALS_PER_SHARD, deals))
            try:
                with watch.reporting(), global_seeds(contest.seed, start):
                    shard = play_shard(contest, numbers, history, watch)
            except AgentError as error:
                raise ValueError(contest.describe(error)) from None
            _add_shard(folder, index, shard, len(numbers))
    return int(index["rows"])


def convert_records(paths: Sequence[Path], folder: Path, history: bool) -> tuple[int, int]:
    """Return the numbers of deals and rows written. Every file is checked before any is used."""
    files = record_files(paths)
    all_rules = list(dict.fromkeys(deal.game.rules for deal in finished_deals(files)))
    if not all_rules:
        raise ValueError("those records have no finished deal")
    for differences in filter(None, map(all_rules[0].differences, all_rules)):
        raise ValueError(f"a data set has one set of house rules, and these differ: {differences}")
    index, deals = _new_index(all_rules[0], None), enumerate(finished_deals(files))
    players: dict[Mover, int] = {}
    with new_folder(folder):
        while part := list(itertools.islice(deals, DEALS_PER_SHARD)):
            if rows := [
                row for number, deal in part for row in decisions(deal, number, players, history)
            ]:
                index["players"] = [each.model_dump() for each in players]
                shard = {key: np.stack([row[key] for row in rows]) for key in rows[0]}
                _add_shard(folder, index, shard, len(part))
    return index["deals"], index["rows"]


def _new_index(rules: Rules, seed: int | None) -> JsonObject:
    return {
        "format": "shengji-dataset",
        "version": DATASET_VERSION,
        **provenance(),
        "environment": environment_id(rules),
        "rules": rules.to_dict(),
        "seed": seed,
        "players": [],
        "deals": 0,
        "rows": 0,
        "shards": [],
    }


def _add_shard(folder: Path, index: JsonObject, shard: dict[str, Array], deals: int) -> None:
    name, data = f"shard-{len(index['shards']):05}.npz", io.BytesIO()
    np.savez_compressed(data, **shard, **_for_each_mover(shard))  # type: ignore[arg-type]
    write_atomically(folder / name, data.getvalue())
    index["shards"].append(name)
    index["deals"] += deals
    index["rows"] += len(shard["deal"])
    write_atomically(folder / "dataset.json", json.dumps(index, indent=1).encode())
