"""What finished deals are worth to each seat: their rewards, and what is left of their matches."""

import numpy as np
from scipy.special import softmax

from agents.actor.rests import critic_values, places_from, resting_inputs
from agents.networks.network import Network
from shengji_env import Positions
from shengji_env.arrays import Flags, Floats, Integers, Rewards, Seeds

from .. import tuning
from ..config import Config
from .dealing import dealt
from .rewards import Prize, rewards_for


class Payoffs:
    def __init__(self, config: Config, reward_unit: float, critic: Network | None) -> None:
        self._config, self._unit, self.critic = config, reward_unit, critic
        self._prize = Prize.of(config) if config.episode == "match" else None

    def of(self, ends: Positions, bot_seats: Flags, seeds: Seeds) -> tuple[Rewards, Floats]:
        """Return the run's rewards; and those in the critic's unit, with the rest of each match.

        The seeds are of the matches' next deals, which the critic values.
        """
        rewards = rewards_for(self._config, ends)
        if self._prize is None:
            return rewards, rewards / self._unit
        result = ends.states["result"]
        going = result["won_match"].sum(1) == 0
        # A prize twenty deals away is lost in the critic's errors, and the policy learns those. So
        # each deal is advanced its change in the expected prize, and the last pays all of it back.
        # Such potential-based shaping leaves the best policy as it was.
        table = ends.states["table"]
        before = self._prize.expected(_win_chances(table["levels"], ends))
        after = self._prize.expected(_win_chances(result["levels"], ends)) * going[:, None]
        finals = (rewards + after - before) * ends.seated / self._unit
        if self.critic:
            standing = result["levels"][going], result["next_dealer"][going]
            onward = dealt(seeds[going], table["rules"][going], standing)
            rows = np.arange(len(onward))
            inputs = resting_inputs(onward.states, rows, bot_seats[going], self.critic.needs)
            places = places_from(onward.seats, onward.table_seats)
            finals[going.nonzero()[0][:, None], places] += critic_values(self.critic, inputs)
        return rewards, finals


def _win_chances(levels: Integers, ends: Positions) -> Floats:
    """Guess from the levels alone: a lead counts for more as the end comes near."""
    last = ends.states["table"]["rules"]["last_level"][:, None]
    worths = tuning.WORTH_OF_A_LEVEL * levels / np.sqrt(last + 1.0 - levels.max(1, keepdims=True))
    shares = softmax(np.where(ends.seated, worths, -np.inf), 1)
    return np.minimum(1, tuning.WINNERS_PER_MATCH * shares)
