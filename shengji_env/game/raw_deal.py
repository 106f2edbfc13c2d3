"""One deal's compiled state and log, with the reads and copies that Python needs."""

import numpy as np

from ..arrays import CardCounts, Mask, Records, Seen
from ..engine import history, single
from ..engine.constants import ACTIONS, CARDS, NOTHING, SEATS
from ..engine.layout import OBSERVATION, OBSERVATION_SIZE
from ..engine.state import STATE
from ..observation import history_shape
from .notation import PHASE_NAMES, row_names
from .rules import Rules


class RawDeal:
    """Nothing here checks its input: `Game` and `Positions` do."""

    def __init__(
        self,
        state: bytes | bytearray = bytes(STATE.itemsize),
        log: bytes | bytearray = bytes(history.LOG.itemsize),
    ) -> None:
        self.memory = bytearray(state), bytearray(log)
        self.states = np.frombuffer(self.memory[0], STATE)
        self.logs = np.frombuffer(self.memory[1], history.LOG)
        self.state, self.log = self.states[0], self.logs[0]
        self.table = self.state["table"]

    @classmethod
    def of_view(cls, tables: Records, owns: Records) -> "RawDeal":
        """With the other hands empty: enough to make the seat's own move, and no more."""
        deal, nothing = cls(), np.zeros((SEATS, CARDS), np.int8)
        single.rebuild(tables, owns, nothing, nothing[0], deal.states, np.empty(0, np.int64))
        return deal

    def __reduce__(self) -> tuple[object, ...]:
        return RawDeal, self.memory

    def copy(self) -> "RawDeal":
        return RawDeal(*self.memory)

    @property
    def seat(self) -> int:
        return int(self.state["seat"])

    @property
    def seats(self) -> int:
        return int(self.table["rules"]["seats"])

    @property
    def rules(self) -> Rules:
        return Rules.decode(self.table["rules"]["code"].tolist())

    @property
    def phase(self) -> str:
        return PHASE_NAMES[self.table["phase"]]

    @property
    def own(self) -> np.void:
        return self.state["seats"][self.seat]

    @property
    def order(self) -> tuple[int, int]:
        """The level and the trump, which fix the order of the slots."""
        return int(self.table["level"]), int(self.table["trump"])

    def names(self, row: CardCounts) -> list[str]:
        return row_names(row, *self.order)

    def mask(self, seat: int) -> Mask:
        mask = np.empty(ACTIONS, np.int8)
        single.legal_mask(self.states, seat, mask)
        return mask

    def observe(self, seat: int, with_history: bool = False) -> Seen:
        observation, mask = np.empty(OBSERVATION_SIZE, np.int8), np.empty(ACTIONS, np.int8)
        single.observe(self.states, seat, np.frombuffer(observation, OBSERVATION), mask)
        seen: Seen = {"observation": observation, "action_mask": mask}
        if with_history:
            seen["history"] = np.empty(history_shape(self.rules), np.int8)
            history.observe_history(self.states, self.logs, seat, seen["history"])
        return seen

    def legal_actions(self) -> list[int]:
        return list(self.mask(self.seat).nonzero()[0].tolist())

    def drop_picks(self) -> None:
        single.drop_picks(self.states, self.logs)

    def step(self, action: int) -> bool | None:
        """Return whether the action completed a move; or None, if it is not legal."""
        outcome = single.step(self.states, self.logs, action)
        return None if outcome == NOTHING else bool(outcome)
