"""The belief network. One copy learns in PyTorch and plays in NumPy, given each one's `Operations`."""

from collections.abc import Callable, Mapping
from typing import Generic, NamedTuple

from shengji_env import SEATS

from ..networks.architecture import Numbers
from .evidence import PLACES, RUN, RUNS, SLOTS, Evidence

_MIXINGS, _SCALINGS = 2, 6
_LARGEST_LOGIT, _TINY = 10.0, 1e-6


class Operations(NamedTuple, Generic[Numbers]):
    layers: Mapping[str, Callable[[Numbers], Numbers]]  # each multiplies by its weights
    # relu(cells + of_place[:, :, None] + of_run[:, None]). It may overwrite the cells.
    hear: Callable[[Numbers, Numbers, Numbers], Numbers]
    exp: Callable[[Numbers], Numbers]


class Inferred(NamedTuple, Generic[Numbers]):
    odds: Numbers  # [N, 7, 54]
    side_logits: Numbers  # [N, 6]: of ending on the dealer's side


def weight_shapes(evidence: Evidence[Numbers], width: int) -> dict[str, tuple[int, int]]:
    """Inputs by outputs. The inputs of `places` include a one-hot, which serves as a bias."""
    shapes = {
        name: (getattr(evidence, name).shape[-1], width) for name in ("cells", "runs", "places")
    }
    for layer in range(_MIXINGS):
        shapes |= {f"{name}.{layer}": (width, width) for name in ("cell", "of_place", "of_run")}
    return shapes | {"cards": (width, RUN), "side": (width, 1)}


def infer(ops: Operations[Numbers], evidence: Evidence[Numbers]) -> Inferred[Numbers]:
    """Every cell goes through the same layers, and hears of the others in its place and in its run."""
    layers = ops.layers
    of_place, of_run = layers["places"](evidence.places), layers["runs"](evidence.runs)
    cells = ops.hear(layers["cells"](evidence.cells), of_place, of_run)
    for layer in range(_MIXINGS):
        of_place = layers[f"of_place.{layer}"](cells.sum(2) / RUNS)
        of_run = layers[f"of_run.{layer}"](cells.sum(1) / PLACES)
        before, cells = cells, ops.hear(layers[f"cell.{layer}"](cells), of_place, of_run)
        cells += before
    logits = layers["cards"](cells).reshape(len(cells), PLACES, -1)[..., :SLOTS]
    sides = layers["side"](cells[:, :SEATS].sum(2) / RUNS)[..., 0]
    return Inferred(ops.exp(logits.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT)), sides)


def expected_cards(odds: Numbers, evidence: Evidence[Numbers]) -> Numbers:
    """[N, 7, 54]: scale the odds in turn until each card is somewhere, and each place is full."""
    count = len(odds)
    odds = odds[:, [*range(PLACES), 0]]
    odds[:, PLACES] = 1  # for the cards not dealt yet
    spread = (odds[:, :, None] * evidence.allowed).reshape(count, PLACES + 1, -1)
    copies, room = evidence.copies.reshape(count, 1, -1), evidence.room[:, :, None]
    of_place = room
    for _ in range(_SCALINGS):
        of_card = copies / (of_place.mT @ spread + _TINY)
        of_place = room / (spread @ of_card.mT + _TINY)
    by_kind = (spread * of_card * of_place).reshape(count, PLACES + 1, -1, SLOTS)
    return (evidence.certain + by_kind.sum(2))[:, :PLACES]
