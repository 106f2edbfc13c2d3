"""Stored beliefs, reading observations."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from shengji_env import OBSERVATION_SIZE, SEATS, Game, Positions, block
from shengji_env.arrays import ArrayLike, BadRow, Floats, Observations, byte_rows
from shengji_env.files import PathLike
from shengji_env.knowledge.guessing import sample_positions
from shengji_env.knowledge.proofs import settle_proven_sides
from shengji_env.observation import as_records, one_observation

from ..models import files
from ..networks.compiled import CompiledLinear
from ..networks.kernels.per_cell import hear
from .evidence import PLACES, SLOTS, Evidence, evidence_in
from .kernels.balancing import balance
from .network import Operations, infer, weight_shapes

SHIPPED = Path(__file__).with_name("shipped.safetensors")
_ROWS_AT_ONCE = 256  # so that memory does not grow with the batch

Observed = Mapping[str, object] | ArrayLike


class Reading(NamedTuple):
    """Seats count from the observer, and cards are in the observation's slots."""

    cards: Floats  # [7, 54]: the copies expected in each hand, and then in the bottom
    dealer_side: Floats  # [6]: the chance of ending on it


def _evidence(seen: Observations) -> Evidence[Floats]:
    if not (has_turn := block(seen, "turn") > 0).all():
        raise BadRow(
            int(has_turn.argmin()), "is out of turn: beliefs need the view of the seat to move"
        )
    return evidence_in(seen)


def _hear(cells: Floats, of_place: Floats, of_run: Floats) -> Floats:
    hear(cells, of_place, of_run)
    return cells


def _balanced_cards(odds: Floats, evidence: Evidence[Floats]) -> Floats:
    count = len(odds)
    odds = np.concatenate([odds, np.ones_like(odds[:, :1])], 1)  # for the cards not dealt yet
    spread = (odds[:, :, None] * evidence.allowed).reshape(count, PLACES + 1, -1).mT.copy()
    balance(spread, evidence.copies.reshape(count, -1), evidence.room)
    by_kind = spread.reshape(count, -1, SLOTS, PLACES + 1)
    return (evidence.certain + by_kind.sum(1).mT)[:, :PLACES]


class Beliefs:
    """Each method takes an observation of the seat to move."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        layers = {name: CompiledLinear(each.T) for name, each in weights.items()}
        self._ops = Operations[Floats](layers, _hear, np.exp)

    def read(self, observation: Observed) -> Reading:
        return Reading._make(each[0] for each in self.read_batch(one_observation(observation)))

    def read_batch(self, observations: ArrayLike) -> Reading:
        """The same, with a row for each of many observations."""
        seen = byte_rows(observations, OBSERVATION_SIZE, "observation")
        cards = np.empty((len(seen), PLACES, SLOTS), np.float32)
        chances = np.empty((len(seen), SEATS), np.float32)
        for start in range(0, len(seen), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            try:
                evidence = _evidence(seen[part])
            except BadRow as error:
                raise BadRow(start + error.row, error.cause) from None
            odds, side_logits = infer(self._ops, evidence)
            cards[part] = _balanced_cards(odds, evidence)
            chances[part] = (1 + np.tanh(side_logits / 2)) / 2
        cards[:, 0] += block(seen, "hand")
        cards[:, -1] += block(seen, "bottom")
        settle_proven_sides(as_records(seen), chances)
        return Reading(cards, chances)

    def odds(self, observation: Observed) -> Floats:
        """As `sample_positions` takes them."""
        return infer(self._ops, _evidence(one_observation(observation))).odds[0]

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
        shapes = weight_shapes(_evidence(one_observation(game.observe(game.seat))), header["width"])
        if shapes != {name: each.shape for name, each in weights.items()}:
            raise KeyError("the layers' shapes")
        files.check_finite(weights)
    return Beliefs(weights)


@functools.cache
def _shipped() -> Beliefs:
    return load_beliefs(SHIPPED)
