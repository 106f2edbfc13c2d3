"""A built-in architecture run by NumPy, with our own kernel as its linear layer."""

from collections.abc import Mapping, Sequence

import numpy as np

from shengji_env.arrays import Array, Floats

from .architecture import Architecture, Linear
from .inputs import CriticInputs, PolicyInputs
from .kernels import per_action
from .kernels.linear import BLOCK, MOST_INPUTS, apply_linear
from .kernels.vectors import LANES
from .network import Allocate

_FLOAT = np.dtype(np.float32)
_LINE = 64  # bytes: a row that starts a cache line is read in the fewest


def _packed(matrix: Floats, bias: Floats | None) -> Floats:
    """Lay a layer's weights out as `apply_linear` reads them."""
    outputs, inputs = matrix.shape
    if not 0 < inputs <= MOST_INPUTS:
        raise ValueError(f"it has a layer of {inputs:,} inputs, and the limit is {MOST_INPUTS:,}")
    rows = np.vstack([np.zeros(outputs) if bias is None else bias, matrix.T])
    rows = np.pad(rows, [(0, 0), (0, -outputs % LANES)])
    spare = np.empty(rows.size + _LINE // 4, np.float32)
    aligned = spare[-spare.ctypes.data % _LINE // 4 :][: rows.size]
    blocks = np.split(rows, range(BLOCK, outputs, BLOCK), 1)
    return np.concatenate([each.ravel() for each in blocks], out=aligned)


class CompiledLinear:
    def __init__(self, matrix: Floats, bias: Floats | None = None) -> None:
        self._weights, self._outputs = _packed(matrix, bias), len(matrix)

    def __call__(self, inputs: Floats, relu: bool = False) -> Floats:
        if inputs.ndim > 2:
            flat = self(inputs.reshape(-1, inputs.shape[-1]), relu)
            return flat.reshape(*inputs.shape[:-1], self._outputs)
        shape = len(inputs), self._outputs
        out = np.ndarray(shape, _FLOAT, np.empty(shape[0] * shape[1] + LANES, _FLOAT))
        apply_linear(self._weights, np.ascontiguousarray(inputs), 0.0 if relu else -np.inf, out)
        return out


class CompiledNetwork:
    """A `Network`, and the `Operations` of its architecture. It copies the weights it is given."""

    batch_size = 256  # so that the arrays between the layers stay in the cache
    thread_safe = True
    pinned: Allocate | None = None

    def __init__(self, architecture: Architecture, weights: Mapping[str, Floats]) -> None:
        shapes = {name: (*map(sum, axes),) for name, axes in architecture.weight_axes().items()}
        if shapes != {name: weight.shape for name, weight in weights.items()}:
            raise KeyError("the layers' shapes")
        self._architecture, self.needs = architecture, architecture.needs
        self._weights = {name: weight.astype(np.float32) for name, weight in weights.items()}
        self._layers = {
            name: CompiledLinear(weights[f"{name}.weight"], weights.get(f"{name}.bias"))
            for name, layer in architecture.layers().items()
            if isinstance(layer, Linear)
        }

    @np.errstate(all="ignore")  # the callers refuse what is not finite
    def __call__(self, inputs: PolicyInputs[np.ndarray] | CriticInputs[np.ndarray]) -> Floats:
        return self._architecture.forward(self, inputs)  # type: ignore[attr-defined]

    def linear(self, name: str, inputs: Floats, relu: bool = False) -> Floats:
        return self._layers[name](inputs, relu)

    def weight(self, name: str) -> Floats:
        return self._weights[name]

    def relu(self, values: Floats) -> Floats:
        return np.maximum(values, 0, out=values)

    def modulate(self, values: Floats, context: Floats, rows: Array) -> Floats:
        per_action.modulate(values, context, rows)
        return values

    def dot(self, values: Floats, weights: Floats, rows: Array) -> Floats:
        per_action.dot(values, weights, rows, out := np.empty(len(values), np.float32))
        return out

    def concat(self, parts: Sequence[Floats]) -> Floats:
        return np.concatenate(parts, -1)
