"""What the critic makes of an update's deals: values, returns and advantages."""

from typing import NamedTuple

import numpy as np

from agents.actor import Rests
from agents.actor.rests import note_values, places_from
from agents.networks.network import Network
from shengji_env.arrays import Flags, Floats, Records
from shengji_env.game.notation import PHASE_NAMES

from .. import tuning
from ..config import Config

PLAY = PHASE_NAMES.index("play")
_LEAST_VARIANCE = 1e-8


class Estimates(NamedTuple):
    """In the critic's unit. The first three are for each pick's own seat."""

    values: Floats  # at the rest before it
    returns: Floats  # what its deal was worth in the end
    advantages: Floats
    critic_targets: Floats  # [rests, 6], from the seat to move
    explained_variance: float


def lambda_returns(values: Floats, in_play: Flags, trace: float) -> Floats:
    """Return, for each step of [deals, steps, 6] values, the λ-return from the next one on, with no discount.

    `trace` is λ for a trick. The critic knows little before the play, so λ is 1 there.
    """
    returns, traces = values.copy(), np.where(in_play, trace, 1).astype(np.float32)[..., None]
    for step in range(values.shape[1] - 1, 0, -1):
        kept = traces[:, step]
        returns[:, step - 1] = kept * returns[:, step] + (1 - kept) * values[:, step]
    return returns


def estimate(
    picks: Records,
    rests: Rests,
    finals: Floats,
    critic: Network | None,
    config: Config,
    threads: int = 1,
) -> Estimates:
    """A pick's advantage is its seat's λ-return, less its value at the rest before it.

    Without a critic the values are 0, and the advantages are the returns.
    """
    deals, orders, movers = (rests.records[name] for name in ("deal", "order", "seat"))
    places = places_from(movers, rests.records["seats"])
    returns = finals[picks["deal"], picks["seat"]]
    if critic is None:
        return Estimates(0 * returns, returns, returns, finals[deals[:, None], places], 0)
    # Each deal's rests, and after them its end.
    values = np.repeat(finals[:, None].astype(np.float32), orders.max(initial=0) + 2, 1)
    note_values(values, rests, critic, threads)
    in_play = np.zeros(values.shape[:2], bool)
    in_play[deals, orders] = rests.records["phase"] == PLAY
    before = picks["deal"], picks["rests"] - 1, picks["seat"]
    for_follows = lambda_returns(values, in_play, tuning.FOLLOW_LAMBDA)[before]
    for_others = lambda_returns(values, in_play, config.gae_lambda)[before]
    advantages = np.where(picks["is_follow"], for_follows, for_others) - values[before]
    if not config.has_games_reward and len(picks):
        advantages *= tuning.USUAL_ADVANTAGE / np.sqrt(
            np.square(advantages).mean() + _LEAST_VARIANCE
        )
    targets = lambda_returns(values, in_play, tuning.CRITIC_LAMBDA)
    targets = targets[deals[:, None], orders[:, None], places]
    outcomes, expected = finals[deals, movers], values[deals, orders, movers]
    missed = (outcomes - expected).var() / (outcomes.var() + _LEAST_VARIANCE) if len(deals) else 1
    return Estimates(values[before], returns, advantages, targets, float(1 - missed))
