"""The belief network's step between its layers, in one pass over memory."""

from typing import Annotated, Any

import numpy as np

from shengji_env.jit.compiling import array_of, entry

Cells = Annotated[Any, array_of(np.float32, 4)]
Lines = Annotated[Any, array_of(np.float32, 3)]


@entry
def hear(cells: Cells, of_place: Lines, of_run: Lines) -> None:
    for row in range(len(cells)):
        for place in range(cells.shape[1]):
            for run in range(cells.shape[2]):
                cell, across, along = cells[row, place, run], of_place[row, place], of_run[row, run]
                for unit in range(np.uint64(len(cell))):
                    total = cell[unit] + across[unit] + along[unit]
                    cell[unit] = total if total > 0 else np.float32(0)
