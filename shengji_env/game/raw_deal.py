"""One deal's compiled state, with the reads and copies that Python needs."""

from typing import Any

import numpy as np

from ..engine import single
from ..engine.constants import ACTIONS
from ..engine.history import observe_history
from ..engine.layout import OBSERVATION, OBSERVATION_SIZE
from ..engine.state import STATE
from ..observation import HISTORY_SHAPE
from .notation import PHASE_NAMES, row_names


class RawDeal:
    """Nothing here checks its input: `Game` does."""

    def __init__(self, memory: bytes = bytes(STATE.itemsize)) -> None:
        self.memory = bytearray(memory)
        self.states = np.frombuffer(self.memory, STATE)
        self.state = self.states[0]
        self.table = self.state["table"]

    def __reduce__(self) -> tuple[Any, ...]:
        return RawDeal, (bytes(self.memory),)

    def copy(self) -> "RawDeal":
        return RawDeal(bytes(self.memory))

    @property
    def seat(self) -> int:
        return int(self.state["seat"])

    @property
    def phase(self) -> str:
        return PHASE_NAMES[self.table["phase"]]

    @property
    def own(self) -> Any:
        return self.state["seats"][self.seat]

    @property
    def order(self) -> tuple[int, int]:
        """The level and the trump, which fix the order of the slots."""
        return int(self.table["level"]), int(self.table["trump"])

    def names(self, row: Any) -> list[str]:
        return row_names(row, *self.order)

    def mask(self, seat: int) -> Any:
        mask = np.empty(ACTIONS, np.int8)
        single.legal_mask(self.states, seat, mask)
        return mask

    def observe(self, seat: int, logs: Any = None) -> dict[str, Any]:
        observation = np.empty(OBSERVATION_SIZE, np.int8)
        single.observe(self.states, seat, observation.view(OBSERVATION))
        seen = {"observation": observation, "action_mask": self.mask(seat)}
        if logs is not None:
            seen["history"] = np.empty(HISTORY_SHAPE, np.int8)
            observe_history(self.states, logs, seat, seen["history"])
        return seen

    def legal_actions(self) -> list[int]:
        return list(self.mask(self.seat).nonzero()[0].tolist())

    def step(self, action: int) -> bool:
        return single.step(self.states, action)
