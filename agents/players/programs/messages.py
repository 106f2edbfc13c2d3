"""The lines that a program reads and writes."""

import dataclasses
import functools
from collections.abc import Collection
from typing import ClassVar, Literal

import numpy as np
import pydantic

from shengji_env import CARD_NAMES, EVENT_KINDS, Rules, View, block, slot_actions
from shengji_env.arrays import JsonObject, Seen
from shengji_env.envs.whole_moves import hidden_cards
from shengji_env.game.seat_facts import SeatFacts

PROTOCOL = 1
GREETING = f'{{"protocol": {PROTOCOL}}}'

_LEFT_OUT = ("legal_actions", "multiplier")  # one is sent as text; the other comes after the deal
_FACTS = [each.name for each in dataclasses.fields(SeatFacts) if each.name not in _LEFT_OUT]
_rules_fields = functools.cache(Rules.to_dict)
_orders: dict[tuple[str, str | None], JsonObject] = {}  # by the level and the trump


class Greeting(pydantic.BaseModel, extra="forbid"):
    example: ClassVar[str] = GREETING

    protocol: Literal[1]
    wants: list[Literal["text", "history", "state"]] = []


class Answer(pydantic.BaseModel):
    example: ClassVar[str] = '{"pick": "H9"} or {"move": "H9 H9"}'

    pick: str | None = None
    move: str | None = None

    @pydantic.model_validator(mode="after")
    def _has_one(self) -> "Answer":
        if (self.pick is None) == (self.move is None):
            raise ValueError("it must have either pick or move")
        return self


def request(view: View, observation: Seen, wants: Collection[str]) -> JsonObject:
    """Return all that the seat knows, as plain values, with what else the program has asked for."""
    fields = {name: getattr(view, name) for name in _FACTS}
    fields |= {
        name: [each._asdict() for each in fields[name]] for name in ("bids", "calls", "trick")
    }
    fields |= {"bid": view.bid and view.bid._asdict(), "rules": _rules_fields(view.rules)}
    fields |= _bookkeeping(view, observation) | _order_of_cards(view)
    if "text" in wants:
        fields["text"] = str(view)
    if "history" in wants:
        fields["history"] = _history(view, observation)
    if "state" in wants:
        fields |= hidden_cards(observation["state"])
    return fields


def _bookkeeping(view: View, observation: Seen) -> JsonObject:
    """Return what an observation holds and a `View` does not show."""
    array, seats = np.asarray(observation["observation"], np.int8), view.rules.seats
    places = [(seat - view.seat) % seats for seat in range(seats)]

    def values(name: str) -> list[int]:
        return block(array, name).ravel().tolist()

    def marked(name: str) -> list[int]:
        marks = values(name)
        return [seat for seat, place in enumerate(places) if marks[place]]

    fed = block(array, "fed").tolist()
    return {
        "after_packet": values("turn") == [2],
        **{name: next(iter(marked(name)), None) for name in ("first", "round_end")},
        **{name: marked(name) for name in ("has_buried", "takers")},
        **{name: values(name)[0] for name in ("bottom_size", "hand_size")},
        "fed": [[5 * fed[giver][taker] for taker in places] for giver in places],
        "owed": values("owed"),
    }


def _order_of_cards(view: View) -> JsonObject:
    if (key := (view.level, view.trump)) not in _orders:
        _orders[key] = {
            "suit_of": {card: view.suit_of(card) for card in CARD_NAMES},
            "strength_of": {card: view.strength_of(card) for card in CARD_NAMES},
        }
    return _orders[key]


def _history(view: View, observation: Seen) -> list[JsonObject]:
    rows = np.asarray(observation["history"])
    cards = (slot_actions(observation["observation"])[:-1:4] // 4).tolist()
    return [
        {
            "kind": EVENT_KINDS[kind],
            "seat": (view.seat + place) % view.rules.seats,
            "card": CARD_NAMES[cards[slot]] if copies else None,
            "copies": copies,
            "trick": trick,
        }
        for kind, place, slot, copies, trick in rows[rows.any(1)].tolist()
    ]
