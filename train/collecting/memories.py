"""Learning with a memory: each seat's stream is read once, for all of that seat's picks."""

import numpy as np
import torch
from torch import Tensor

from agents.neural.user_networks import UserPolicy
from shengji_env import SEATS, Positions
from shengji_env.arrays import Records, Rows
from shengji_env.game.stream import logged_events


def shuffled_by_seat(picks: Records, random: np.random.Generator) -> Rows:
    """Return a random order in which the picks of one seat of one deal stay together."""
    owners = picks["deal"] * SEATS + picks["seat"]
    return random.permutation(owners.max(initial=0) + 1)[owners].argsort(kind="stable")


def memories_at(picks: Records, ends: Positions, policy: UserPolicy) -> Tensor:
    """Return what the policy remembered at each pick, with a gradient through all of it."""
    owners, which = np.unique(picks["deal"] * SEATS + picks["seat"], return_inverse=True)
    streams = logged_events(*ends.memory, *np.divmod(owners, SEATS))[:, : picks["events"].max()]
    blank = next(policy.parameters()).new_zeros(len(owners), policy.memory_size)
    if not streams.size:
        return blank[which]
    events, rows, read = (
        torch.as_tensor(each, device=blank.device)
        for each in (streams, which, picks["events"].copy())
    )
    return policy.read(events, blank)[0][rows, read - 1] * (read > 0)[:, None]
