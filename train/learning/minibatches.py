"""An update's gradient steps, planned at once: a GPU then needs no transfer between them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from shengji_env.arrays import Integers, Rows


class Minibatch(NamedTuple):
    """Some samples. The options of all samples lie in one flat list, and so do these samples'."""

    rows: Rows
    on_device: Tensor  # the same rows
    entries: Tensor  # their options, in the list of all
    owners: Tensor  # for each of those, its sample in this minibatch
    firsts: Tensor  # for each sample, its first option in this minibatch

    def log_softmax(self, logits: Tensor) -> Tensor:
        """Among each sample's options."""
        owners, zeros = self.owners, logits.new_zeros(len(self.rows))
        peaks = zeros.scatter_reduce(0, owners, logits.detach(), "amax", include_self=False)
        shifted = logits - peaks.index_select(0, owners)
        return shifted - zeros.index_add(0, owners, shifted.exp()).log().index_select(0, owners)


def planned(parts: Sequence[Rows], options: Integers, device: torch.device) -> list[Minibatch]:
    """A minibatch of each part's rows. `options` has every sample's number of them."""
    starts, indices = np.cumsum(options) - options, []
    for rows in parts:
        counts = options[rows]
        firsts, owners = np.cumsum(counts) - counts, np.arange(len(rows)).repeat(counts)
        indices += [rows, np.arange(len(owners)) + (starts[rows] - firsts)[owners], owners, firsts]
    sent = torch.as_tensor(np.concatenate(indices), device=device).split([*map(len, indices)])
    return [Minibatch(rows, *sent[4 * index : 4 * index + 4]) for index, rows in enumerate(parts)]
