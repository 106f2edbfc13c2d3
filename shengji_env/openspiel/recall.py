"""What a seat remembers, as OpenSpiel's strings and tensors."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ..arrays import Floats
from ..engine.constants import CARDS, DECKS
from ..engine.layout import OBSERVATION_SIZE
from ..game.game import Game
from ..game.reading import parse_cards
from ..game.rules import Rules
from ..observation import history_shape

# A seat's history has none of these, so a resampled deal would not either.
_UNTOLD = ("dealer", "bottom", "reveal")
_MOMENT_SIZE = 4


class Choice(NamedTuple):
    """A seat's own pick, with what it saw then that the deal's events do not tell later."""

    seat: int
    action: int
    moment: tuple[int, ...] = ()  # neither is needed in the play
    hand: str = ""  # needed only in the bids, since the events tell each later change

    @classmethod
    def of(cls, deal: Game, action: int) -> "Choice":
        if deal.phase == "play":
            return cls(deal.seat, action)
        hand = " ".join(sorted(deal.hand(deal.seat))) if deal.phase == "bid" else ""
        return cls(deal.seat, action, _moment(deal, deal.seat), hand)

    def __str__(self) -> str:
        return f"{self.moment} [{self.hand}] {self.action}" if self.moment else str(self.action)


@dataclasses.dataclass(frozen=True)
class Node:
    """Nothing changes one, so OpenSpiel's many clones may share it."""

    deck: tuple[int, ...] = ()
    deal: Game | None = None  # once chance has dealt it
    choices: tuple[Choice, ...] = ()

    def choices_of(self, seat: int) -> tuple[Choice, ...]:
        return tuple(choice for choice in self.choices if choice.seat == seat)

    def __deepcopy__(self, memo: object) -> "Node":
        return self


class HasNode(Protocol):
    node: Node


def _told(deal: Game, seat: int) -> list[str]:
    return [
        f"{event.seat} {event.kind} {' '.join(event.cards)}".rstrip()
        for event in deal.events_seen_by(seat)
        if event.kind not in _UNTOLD and (event.cards or event.kind != "bury")
    ]


def _moment(deal: Game, seat: int) -> tuple[int, ...]:
    """Return the events seen so far, the kind of turn, the dealer and the round's last seat."""
    table, turn = deal.raw.table, deal.raw.state["seats"]["turn"][seat]
    return len(_told(deal, seat)), int(turn), int(table["dealer"]), int(table["round_end"])


class Observer:
    """Its tensor is the seat's observation; and if it `recalls`, its history and its choices."""

    def __init__(self, rules: Rules, recalls: bool) -> None:
        self._recalls = recalls
        shapes: dict[str, tuple[int, ...]] = {"observation": (OBSERVATION_SIZE,)}
        if recalls:
            shapes["history"] = history_shape(rules)
            # The others' events outnumber a seat's passes, so the history's rows are enough.
            shapes["choices"] = rules.history_rows, 1 + _MOMENT_SIZE
            shapes["choices_held"] = CARDS, DECKS  # of each copy: how many, among the bids
        ends = np.cumsum([np.prod(shape) for shape in shapes.values()])
        self.tensor = np.zeros(ends[-1], np.float32)
        parts = zip(shapes.items(), np.split(self.tensor, ends[:-1]), strict=True)
        self.dict: dict[str, Floats] = {name: part.reshape(shape) for (name, shape), part in parts}

    def set_from(self, state: HasNode, player: int) -> None:
        self.tensor[:] = 0
        if deal := state.node.deal:
            seen = deal.observe(player, self._recalls)
            self.dict["observation"][:] = seen["observation"]
            if self._recalls:
                self.dict["history"][:] = seen["history"]
                self._set_choices(state.node.choices_of(player))

    def _set_choices(self, choices: Sequence[Choice]) -> None:
        """A hand only grows during the bids, so a count for each copy tells every earlier hand."""
        for row, choice in zip(self.dict["choices"], choices, strict=False):
            row[: 1 + len(choice.moment)] = choice.action + 1, *choice.moment
            for card, copies in Counter(parse_cards(choice.hand) if choice.hand else ()).items():
                self.dict["choices_held"][card, :copies] += 1

    def string_from(self, state: HasNode, player: int) -> str:
        if (deal := state.node.deal) is None:
            return f"seat {player}"
        if not self._recalls:
            return str(deal.view(player))
        moment = _moment(deal, player)
        return "\n".join(
            [
                f"seat {player}, {deal.phase} {moment}: {' '.join(deal.hand(player))}",
                ", ".join(_told(deal, player)),
                ", ".join(map(str, state.node.choices_of(player))),
            ]
        )
