"""What finished deals are worth to each seat: their rewards, and what is left of their matches."""

import numpy as np
from scipy.special import softmax

from agents.actor.rests import by_seat, critic_values, resting_inputs
from agents.networks.network import Network
from shengji_env import Positions
from shengji_env.arrays import Flags, Floats, Integers, Rewards, Seeds
from shengji_env.game.notation import RANK_NAMES

from .. import tuning
from ..config import Config
from .dealing import dealt
from .rewards import Prize, outcome_of, rewards_for


class Payoffs:
    def __init__(self, config: Config, reward_unit: float, critic: Network | None) -> None:
        self._config, self._unit, self.critic = config, reward_unit, critic
        self._prize = Prize.of(config) if config.episode == "match" else None

    def of(self, ends: Positions, bot_seats: Flags, seeds: Seeds) -> tuple[Rewards, Floats]:
        """Return the run's rewards; and those in the critic's unit, with the rest of each match.

        The seeds are of the matches' next deals, which the critic values.
        """
        rewards = rewards_for(self._config, outcome_of(ends, self._config))
        if self._prize is None:
            return rewards, rewards / self._unit
        result = ends.states["result"]
        going = result["won_match"].sum(1) == 0
        # A prize twenty deals away is lost in the critic's errors, and the policy learns those. So
        # each deal is advanced its change in the expected prize, and the last pays all of it back.
        # Such potential-based shaping leaves the best policy as it was.
        before = self._prize.expected(self._win_chances(ends.states["table"]["levels"]))
        after = self._prize.expected(self._win_chances(result["levels"])) * going[:, None]
        finals = (rewards + after - before) / self._unit
        if self.critic:
            standing = result["levels"][going], result["next_dealer"][going]
            onward = dealt(seeds[going], self._config.house_rules, standing)
            inputs = resting_inputs(onward.states, bot_seats[going], self.critic.needs)
            finals[going] += by_seat(critic_values(self.critic, inputs), onward.seats)
        return rewards, finals

    def _win_chances(self, levels: Integers) -> Floats:
        """Guess from the levels alone: a lead counts for more as the end comes near."""
        last = RANK_NAMES.index(self._config.house_rules.last_level)
        to_go = last + 1.0 - levels.max(1, keepdims=True)
        shares = softmax(tuning.WORTH_OF_A_LEVEL * levels / np.sqrt(to_go), 1)
        return np.minimum(1, tuning.WINNERS_PER_MATCH * shares)
