"""The migration of an earlier config, in a file or a checkpoint, to today's form."""

import math
from typing import NamedTuple

from agents.models.playable import SHIPPED
from shengji_env.files import hash_of

from ..config import WIDTHS, Settings

# For each setting that is gone: the value that is not missed, and what takes its place.
GONE = {
    "fork_depth": ("deep", "all forks are now deep, and a quarter as many replace the quick ones"),
    "follow_lambda": (0.3, "follows now always have a lambda of 0.3"),
    "clip": (0.2, "PPO now always clips at 0.2"),
    "points_weight": (None, "the reward levels now follows the points by half, and no other does"),
    "averaging": (0.9, "the saved weights now average about the last tenth of the updates"),
    "kept_snapshots": (8, "the last 8 snapshots are now kept"),
    "snapshot_updates": (10, "a snapshot is now taken every 10 updates"),
    "checkpoint_seconds": (None, "a checkpoint is now written at least once a minute"),
}
_DEFAULTS = {"deals": 256, "minibatch": 1024, "learning_rate": 2e-3, "entropy": 0.018}
_DEFAULTS |= {"gae_lambda": 0.8, "forks": 0.0}
# A run recorded its settings, and these tell which release it was made by.
_OF_THE_FIRST = """minutes updates seed rules init network width action_width critic_width
warm_start deals mixed_share minibatch learning_rate entropy clip gae_lambda follow_lambda
points_weight averaging device workers threads evaluations eval_deals final_deals checkpoint_seconds"""
_OF_THE_LATER = {"seed", "episode", "endgame", "reward", "device", "eval_deals", "final_deals"}


class Past(NamedTuple):
    """What is known of the run that recorded the settings."""

    updates: int = 0
    seconds: float = 0.0
    processes: int | None = None


def hashes_left_out(stored: Settings) -> dict[str, str]:
    """Before version 3, a run's config did not say which shipped models it had. Its release tells."""
    if stored.keys() == {*_OF_THE_FIRST.split()}:
        versions = {"pretrained": 1}
    elif stored.keys() >= _OF_THE_LATER:
        versions = {"pretrained": 3 if "epochs" in stored else 2, "pretrained-classic": 1}
    else:
        return {}  # a person wrote it, and means the best ones
    return {name: hash_of(SHIPPED[f"{name}-v{version}"]) for name, version in versions.items()}


def _as_first_release_used(stored: Settings, past: Past) -> Settings:
    """Release 0.1.0 recorded every setting, even those that it ignored or cut short."""
    warm_start = stored["warm_start"]
    if stored["updates"]:
        warm_start = min(warm_start, math.ceil(stored["updates"] / 4))
    elif past.seconds >= 60 * stored["minutes"] / 4:
        warm_start = min(warm_start, past.updates)
    used = {name: each for name, each in stored.items() if not (stored["init"] and name in WIDTHS)}
    return used | {"warm_start": warm_start}


def migrated(stored: Settings, past: Past) -> tuple[Settings, list[str]]:
    """Return the settings that come nearest to those of version 1, and a note on each difference."""
    if stored.keys() == {*_OF_THE_FIRST.split()}:
        stored = _as_first_release_used(stored, past)
    settings = _DEFAULTS | ({"forks": 1.0} if "fork_depth" in stored else {}) | stored
    old = {name: settings.pop(name) for name in GONE if name in settings}
    processes = past.processes or settings.get("workers")
    for name in ("deals", "minibatch"):  # they were for each process
        settings[name] *= processes or 1
    if old.get("fork_depth") == "quick":
        settings["forks"] /= 4
    if settings.get("teacher") == "heuristic" and not (stored.get("init") or stored.get("network")):
        del settings["teacher"]  # it was the default, and to name it now overwrites trained weights
    missed = [name for name in old if GONE[name][0] not in (None, old[name])]
    is_levels, weight = settings.get("reward", "levels") == "levels", old.get("points_weight")
    if is_levels and weight == 0:
        settings["reward"] = "exact"
    elif weight not in (None, 0.5 * is_levels):
        missed.append("points_weight")
    notes = [f"{name} was {old[name]}: {GONE[name][1]}" for name in missed]
    if not processes:
        notes.append("deals and minibatch were for each process, and are now for all together")
    if not {"forks", "fork_depth", "follow_lambda"} & stored.keys():
        notes.append("version 1 has no forks unless it names them: this is plain PPO")
    if settings.get("objective") and settings["forks"]:
        notes.append("an objective is now the whole loss, so there are no forks beside it")
    return settings, notes
