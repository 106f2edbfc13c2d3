"""The belief network. It uses only what NumPy and PyTorch spell alike, so one copy learns and plays."""

import math
from collections.abc import Mapping
from typing import Generic, NamedTuple

from shengji_env import SEATS

from ..networks.architecture import Numbers
from .evidence import PLACES, RUN, SLOTS, Evidence

_MIXINGS, _SCALINGS = 2, 6
_LARGEST_LOGIT, _TINY = 10.0, 1e-6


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


def _through(inputs: Numbers, layer: Numbers) -> Numbers:
    """As `inputs @ layer`, which would make a small product of each row."""
    return (inputs.reshape(-1, len(layer)) @ layer).reshape(*inputs.shape[:-1], -1)


def infer(weights: Mapping[str, Numbers], evidence: Evidence[Numbers]) -> Inferred[Numbers]:
    """Every cell goes through the same layers, and hears of the others in its place and in its run."""
    shared = _through(evidence.runs, weights["runs"]) + _through(evidence.places, weights["places"])
    cells = (_through(evidence.cells, weights["cells"]) + shared).clip(min=0)
    for layer in range(_MIXINGS):
        of_place = _through(cells.mean(2)[:, :, None], weights[f"of_place.{layer}"])
        of_run = _through(cells.mean(1)[:, None], weights[f"of_run.{layer}"])
        cells = cells + (_through(cells, weights[f"cell.{layer}"]) + of_place + of_run).clip(min=0)
    logits = _through(cells, weights["cards"]).reshape(len(cells), PLACES, -1)[..., :SLOTS]
    sides = _through(cells.mean(2)[:, :SEATS], weights["side"])[..., 0]
    return Inferred(math.e ** logits.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT), sides)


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
