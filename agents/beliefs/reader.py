"""Stored beliefs, reading one observation at a time."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from shengji_env import Game, Positions, View, block
from shengji_env.arrays import ArrayLike, Floats
from shengji_env.files import PathLike
from shengji_env.knowledge.guessing import sample_positions
from shengji_env.observation import one_observation

from ..inference import files
from .evidence import Evidence, evidence_in
from .network import expected_cards, infer, weight_shapes

SHIPPED = Path(__file__).with_name("shipped.safetensors")

Observed = Mapping[str, object] | ArrayLike


class Reading(NamedTuple):
    """Seats count from the observer, and cards are in the observation's slots."""

    cards: Floats  # [7, 54]: the copies expected in each hand, and then in the bottom
    dealer_side: Floats  # [6]: the chance of ending on it


def _evidence(observation: Observed) -> Evidence[Floats]:
    seen = one_observation(observation)
    if not block(seen, "turn").all():
        raise ValueError("beliefs need the view of the seat to move")
    return evidence_in(seen)


def _proven_side(view: View, seat: int) -> bool | None:
    """Whether a seat will end on the dealer's side, if the observer can tell by counting."""
    if (role := view.roles[seat]) != "unknown":
        return role != "opponent"
    if view.phase != "play":
        return None
    unseen, may_join = view.unseen(), False
    for card, copy, gone in (call for call in view.calls if call.gone < call.copy):
        held, wait = view.hand.count(card), copy - gone
        if seat == view.burier and wait > held + unseen[card]:
            return True  # the called copy is in the bottom
        may_hold = unseen[card] > 0 and view.suit_of(card) not in view.voids[seat]
        may_be_buried = seat == view.burier and view.bottom is None and wait > held
        may_join |= held > 0 if seat == view.seat else may_hold or may_be_buried
    return None if may_join else False


class Beliefs:
    """Each method takes an observation of the seat to move."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self._weights = weights

    def read(self, observation: Observed) -> Reading:
        evidence, seen = _evidence(observation), one_observation(observation)[0]
        odds, side_logits = infer(self._weights, evidence)
        cards = expected_cards(odds, evidence)[0]
        cards[0] += block(seen, "hand")
        cards[-1] += block(seen, "bottom")
        chances = (1 + np.tanh(side_logits[0] / 2)) / 2
        view = View.from_observation(seen)
        seats = view.rules.seats
        chances[seats:] = 0
        for place in range(seats):
            if (proven := _proven_side(view, (view.seat + place) % seats)) is not None:
                chances[place] = proven
        return Reading(cards, chances)

    def odds(self, observation: Observed) -> Floats:
        """As `sample_positions` takes them."""
        return infer(self._weights, _evidence(observation)).odds[0]

    def sample_positions(
        self, observation: Observed, count: int, seed: int | None = 0
    ) -> Positions:
        return sample_positions(observation, count, seed, self.odds(observation))


def load_beliefs(path: PathLike | None = None) -> Beliefs:
    """The shipped ones, or a file from `python -m train.beliefs`."""
    if path is None:
        return _shipped()
    data = files.read_bytes(path)
    header = files.header_in(data, path, "beliefs")
    weights = files.tensors_in(data, path, safetensors.numpy.load)
    game = Game(0)
    with files.faults_named(path):
        shapes = weight_shapes(_evidence(game.observe(game.seat)), header["width"])
        if shapes != {name: each.shape for name, each in weights.items()}:
            raise KeyError("the layers' shapes")
        files.check_finite(weights)
    return Beliefs(weights)


@functools.cache
def _shipped() -> Beliefs:
    return load_beliefs(SHIPPED)
