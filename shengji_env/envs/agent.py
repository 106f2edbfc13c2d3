"""What a player is, and the simplest one."""

from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

import numpy as np

from ..engine.chance import choose_at_random
from ..engine.constants import ACTIONS
from ..game.notation import seed_number


@runtime_checkable
class Agent(Protocol):
    """Anything with `act`. These are used too, where an agent has them:

    - `act_batch(observations, masks)`: an action for each row.
    - `act_seeded(observations, masks, seeds)`: the same, with a seed for each row's chance.
    - `start_deal(seed)`: it keeps state, so it gets an instance per seat, told of each new deal.
    - `wants_history = True`: `act` gets a "history" key, and `act_batch` a third argument.
    """

    def act(self, observation: Mapping[str, Any]) -> int: ...


class BatchAgent:
    """A base for agents that act on whole batches, and keep no state but their random stream."""

    def __init__(self, seed: int | None = 0) -> None:
        self._random = np.random.default_rng(seed_number(seed))

    def act(self, observation: Mapping[str, Any]) -> int:
        rows = (np.asarray(observation[key])[None] for key in ("observation", "action_mask"))
        if not np.any(observation["action_mask"]):
            raise ValueError("no action is legal: it is not this seat's turn")
        return int(self.act_batch(*rows)[0])

    def act_batch(self, observations: Any, masks: Any) -> Any:
        """A row with an empty mask, such as a finished deal's, gets action 216."""
        if np.shape(masks) != (len(observations), ACTIONS):
            raise ValueError(
                f"masks must have the shape ({len(observations)}, {ACTIONS}), not {np.shape(masks)}"
            )
        return self.act_seeded(observations, masks, self._random.integers(2**63, size=len(masks)))

    def act_seeded(self, observations: Any, masks: Any, seeds: Any) -> Any:
        raise NotImplementedError


class RandomAgent(BatchAgent):
    """Each legal pick is equally likely."""

    def act_seeded(self, observations: Any, masks: Any, seeds: Any) -> Any:
        actions = np.empty(len(masks), np.int64)
        choose_at_random(np.ascontiguousarray(masks, np.int8), seeds, actions)
        return actions
