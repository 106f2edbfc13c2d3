"""The features as the records that kernels fill in. A model file names those that it reads."""

from typing import Annotated, Any

import numpy as np
from numba import from_dtype

from ..jit.compiling import array_of
from . import families

FEATURES_VERSION = 1


def _record(sections: families.Sections) -> np.dtype[np.void]:
    listed = [family for section in sections.values() for family in section]
    return np.dtype([(name, "f4", () if size == 1 else size) for name, size, _ in listed])


def _column_names(record: np.dtype[np.void]) -> tuple[str, ...]:
    return tuple(
        f"{name}.{index}" if record[name].shape else name
        for name in record.names or ()
        for index in range(record[name].itemsize // 4)
    )


SITUATION, ACTION = _record(families.SITUATION_FAMILIES), _record(families.ACTION_FAMILIES)
DEAL, SEAT = _record(families.DEAL_FAMILIES), _record(families.SEAT_FAMILIES)
MATCH = _record(families.MATCH_FAMILIES)
SITUATION_FEATURES, ACTION_FEATURES = _column_names(SITUATION), _column_names(ACTION)
DEAL_FEATURES, SEAT_FEATURES = _column_names(DEAL), _column_names(SEAT)
MATCH_FEATURES = _column_names(MATCH)

Situation = Annotated[Any, from_dtype(SITUATION)]
Situations = Annotated[Any, array_of(SITUATION)]
ActionRecord = Annotated[Any, from_dtype(ACTION)]
ActionRecords = Annotated[Any, array_of(ACTION)]
MatchRecord = Annotated[Any, from_dtype(MATCH)]
MatchRecords = Annotated[Any, array_of(MATCH)]
Deal = Annotated[Any, from_dtype(DEAL)]
Deals = Annotated[Any, array_of(DEAL)]
SeatRecords = Annotated[Any, array_of(SEAT)]
SeatRows = Annotated[Any, array_of(SEAT, 2)]
