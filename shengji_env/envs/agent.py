"""A base for players that act on batches, and the simplest of them."""

from collections.abc import Mapping

import numpy as np

from ..arrays import (
    Actions,
    ArrayLike,
    Floats,
    Masks,
    Observations,
    Seeds,
    as_array,
    byte_rows,
    integers,
)
from ..engine.chance import choose_at_random
from ..engine.checking import BAD_MASK_VALUE
from ..engine.constants import ACTIONS, NOTHING
from ..observation import refuse
from ..seeds import seed_number
from .contracts import extras_of, given_extras


class BatchAgent:
    """Write `act_seeded`, or `act_batch` if there is no chance in it, and get the other ways to act.

    With `wants_history` or `wants_state`, that method takes those as last arguments.
    """

    wants_history = False
    wants_state = False

    def __init__(self, seed: int | None = 0) -> None:
        self._random = np.random.default_rng(seed_number(seed))

    def act(self, observation: Mapping[str, object]) -> int:
        keys = ("observation", "action_mask", *extras_of(self))
        try:
            rows = [as_array(observation[key], key)[None] for key in keys]
        except (LookupError, TypeError):
            raise ValueError(f"act takes what observe gives: a dict of {', '.join(keys)}") from None
        if not np.count_nonzero(rows[1]):
            raise ValueError("no action is legal: it is not this seat's turn")
        return int(self.act_batch(*rows)[0])

    def act_batch(self, observations: ArrayLike, masks: ArrayLike, *extras: ArrayLike) -> Actions:
        """A row with an empty mask, such as a finished deal's, gets action 216."""
        rows, allowed = as_array(observations, "observations"), byte_rows(masks, ACTIONS, "mask")
        if rows.shape[:1] != allowed.shape[:1]:
            raise ValueError(
                f"there are {len(allowed)} masks, but observations of shape {rows.shape}"
            )
        wanted = given_extras(self, extras).values()
        seeds = (self._random.bit_generator.random_raw(len(allowed)) >> 1).view(np.int64)
        return self.act_seeded(rows, allowed, seeds, *wanted)  # type: ignore[arg-type]

    def act_seeded(self, observations: Observations, masks: Masks, seeds: Seeds) -> Actions:
        raise NotImplementedError(f"{type(self).__name__} must define act_seeded or act_batch")


class RandomAgent(BatchAgent):
    """Each pick that the mask allows is equally likely. It reads nothing else."""

    harmless = True

    def act_seeded(self, observations: ArrayLike, masks: ArrayLike, seeds: ArrayLike) -> Actions:
        allowed = byte_rows(masks, ACTIONS, "mask")
        actions = np.empty(len(allowed), np.int64)
        row = choose_at_random(allowed, integers(seeds, len(allowed), "seeds"), actions)
        if row != NOTHING:
            refuse((row, BAD_MASK_VALUE), allowed)
        return actions

    def chances_of(self, actions: Actions, observations: Observations, masks: Masks) -> Floats:
        return 1 / np.count_nonzero(masks, 1)
