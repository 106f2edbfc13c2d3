"""Telling, from their features, which picks are hardly worth comparing."""

import numpy as np

from ..jit.compiling import inlined
from ..jit.memory import Reals
from .layout import ACTION_FEATURES

_TELLING = np.array([*map(ACTION_FEATURES.index, ("points", "takes", "trump", "answers_call"))])


@inlined
def are_alike(one: Reals, other: Reals) -> bool:
    """Picks that differ in none of those columns, such as two small cards, seldom differ in value."""
    alike = True
    for column in _TELLING:
        alike &= one[column] == other[column]
    return alike
