"""Where the match stands. These columns are apart, since a network for single deals needs none."""

import numpy as np

from ..arrays import ArrayLike, BadRow, Floats, as_array, byte_rows
from ..engine.constants import RANKS
from ..engine.layout import OBSERVATION_SIZE
from ..observation import block
from .layout import MATCH, column_names

MATCH_FEATURES = column_names(MATCH)


def match_features(observations: ArrayLike) -> Floats:
    """float32[N, len(MATCH_FEATURES)], from observations or from all-seeing states."""
    array = as_array(observations, "observations")
    rows = byte_rows(
        array[:, :OBSERVATION_SIZE] if array.ndim == 2 else array, OBSERVATION_SIZE, "observation"
    )
    levels, last = block(rows, "levels"), block(rows, "rules")[:, -1:]
    if (bad := ((levels < 0) | (levels > last) | (last >= RANKS)).any(1)).any():
        raise BadRow(int(bad.argmax()), "is no observation: its levels are those of no match")
    to_win = last + 1 - levels
    standing = (levels - levels.max(1, keepdims=True)) / 4
    return np.hstack([to_win / RANKS, 1 / to_win, standing], dtype=np.float32)
