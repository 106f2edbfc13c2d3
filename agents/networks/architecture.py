"""What an architecture is: its layers' sizes, and a forward pass over a few operations."""

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from shengji_env.arrays import JsonObject

from .inputs import Needs

if TYPE_CHECKING:
    from torch import Tensor

Numbers = TypeVar("Numbers", np.ndarray, "Tensor")


class Linear(NamedTuple):
    """Each side is a list of parts, such as a shift and a scale. Each part grows at its own end."""

    inputs: Sequence[int]
    outputs: Sequence[int]
    bias: bool = True
    grows_from_zero: bool = False  # since new outputs would change the result at once


class Vector(NamedTuple):
    """Weights that start at zero."""

    size: int


class Operations(Protocol[Numbers]):
    """What a forward pass may use, besides what NumPy and PyTorch spell alike."""

    def linear(self, name: str, inputs: Numbers, relu: bool = False) -> Numbers:
        """Apply that layer along the last axis."""

    def weight(self, name: str) -> Numbers:
        """Return a vector, or a layer's matrix, such as "score.weight"."""

    def relu(self, values: Numbers) -> Numbers:
        """Set the negative values to zero, in place."""

    def modulate(self, values: Numbers, context: Numbers, rows: Numbers) -> Numbers:
        """Return relu(shift + (1 + scale) × values), where `context[rows]` starts with those two."""

    def dot(self, values: Numbers, weights: Numbers, rows: Numbers) -> Numbers:
        """Return the dot product of each row of values with that of `weights[rows]`."""

    def concat(self, parts: Sequence[Numbers]) -> Numbers:
        """Join arrays along their last axis."""


@dataclasses.dataclass
class Architecture:
    """A subclass's fields are its settings. Its `forward(operations, inputs)` gives its outputs."""

    name: ClassVar[str]

    @property
    def needs(self) -> Needs:
        raise NotImplementedError

    def layers(self) -> dict[str, Linear | Vector]:
        raise NotImplementedError

    def with_todays_inputs(self, reads_match: bool) -> Self:
        """Return one that also reads the features that are newer than this one."""
        raise NotImplementedError

    def weight_axes(self) -> dict[str, tuple[Sequence[int], ...]]:
        """For each weight, by PyTorch's name for it: the parts of each of its axes."""
        axes: dict[str, tuple[Sequence[int], ...]] = {}
        for name, layer in self.layers().items():
            if isinstance(layer, Vector):
                axes[name] = ([layer.size],)
            else:
                axes[f"{name}.weight"] = layer.outputs, layer.inputs
                axes |= {f"{name}.bias": (layer.outputs,)} if layer.bias else {}
        return axes

    @property
    def shape(self) -> JsonObject:
        """What a model's header needs to build it again."""
        return {"architecture": self.name, **dataclasses.asdict(self)}


def input_columns(wanted: Sequence[str], available: Sequence[str]) -> slice | list[int]:
    """Find the inputs that a network was trained on, among today's features."""
    if tuple(wanted) == tuple(available[: len(wanted)]):
        return slice(len(wanted))
    if missing := [name for name in wanted if name not in available]:
        raise ValueError(
            f"it needs the input {missing[0]!r:.40}, which this release lacks: upgrade shengji-env"
        )
    return [available.index(name) for name in wanted]


def extended(known: Sequence[str], offered: Sequence[str]) -> list[str]:
    """List the known inputs, and after them any others that are offered."""
    return list(dict.fromkeys([*known, *offered]))
