"""What one seat knows, for people and for bots written in plain Python."""

import copy
import dataclasses
from collections.abc import Callable, Mapping

import numpy as np

from ..arrays import ArrayLike, Records, Seen
from ..observation import read_view
from .actions import move_text
from .display.facts import Scene
from .display.text import scene_text
from .fact_reader import FactReader
from .illegal import explain_action
from .notation import Cards
from .raw_deal import RawDeal
from .seat_facts import SeatFacts
from .seat_observation import observation_in
from .seat_record import SeatRecord
from .spelling import is_legal, spell


class _Unread:
    """Stands for a field until its first use, which stores the value on the view."""

    def __init__(self, name: str) -> None:
        self._name, self._read = name, getattr(FactReader, name)

    def __get__(self, view: "View | None", owner: type) -> object:
        if view is None:
            return self
        value = vars(view)[self._name] = self._read(view._reader)
        return value


class View(SeatFacts):
    """A seat's facts, each read when it is first wanted. It prints, and can spell and check moves."""

    _reader: FactReader  # not a field, so that `dataclasses.asdict` gives only what people can read

    @classmethod
    def from_observation(cls, observation: Mapping[str, object] | ArrayLike) -> "View":
        """From what `observe` returns, or from its "observation" array alone."""
        return cls.from_records(*read_view(observation))

    @classmethod
    def from_record(cls, record: SeatRecord | str) -> "View":
        """From a seat's record, or from its text. One that cannot be true raises `RecordError`."""
        return cls.from_observation(observation_in(record))

    @classmethod
    def of(cls, deal: RawDeal, seat: int) -> "View":
        return cls.from_records(deal.table, deal.state["seats"][seat])

    @classmethod
    def from_records(cls, table: Records | np.void, own: Records | np.void) -> "View":
        view = cls.__new__(cls)
        vars(view)["_reader"] = FactReader(table.tobytes(), own.tobytes())
        return view

    def refused(self, reason: str) -> "View":
        view = copy.copy(self)
        vars(view)["refusal"] = reason
        return view

    def __str__(self) -> str:
        return scene_text(Scene(self))

    def _own_deal(self) -> RawDeal:
        if not self.legal_actions:
            raise ValueError("no move is legal: it is not this seat's turn")
        return RawDeal.of_view(self._reader.tables, self._reader.owns)

    def spell(self, move: Cards) -> list[int]:
        """The actions that make a whole move. One that is not legal raises `IllegalMove`."""
        return spell(self._own_deal(), move)

    def is_legal(self, move: Cards) -> bool:
        return bool(self.legal_actions) and is_legal(self._own_deal(), move)

    def move_by(self, act: Callable[[Seen], int]) -> str:
        """The whole move that an agent's `act` would make here, from its start."""
        deal, picks = self._own_deal(), []
        deal.drop_picks()
        order, finished = deal.order, False
        while not finished:
            legal = deal.legal_actions()
            picks.append(legal[0] if len(legal) == 1 else int(act(deal.observe(self.seat))))
            if picks[-1] not in legal:
                raise explain_action(deal, picks[-1])
            # A bid would deal on from a deck that this seat cannot see.
            finished = self.phase in ("bid", "swap") or bool(deal.step(picks[-1]))
        return move_text(picks, self.phase, order)


for _name in (each.name for each in dataclasses.fields(SeatFacts) if each.name != "refusal"):
    setattr(View, _name, _Unread(_name))
