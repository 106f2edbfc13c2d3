"""Memories of streams that were met lately, so that a player outside the actor reads on from them."""

import numpy as np

from shengji_env.arrays import Floats, Histories

from ..networks.network import Remembers

_KEPT_FLOATS, _KEPT_STREAMS = 2**24, 4096
_LOOK_BACK = 48  # events: a seat seldom sees more between two of its picks


class Recall:
    """A memory depends on its stream alone, so it cannot matter which deal left it here."""

    def __init__(self, network: Remembers) -> None:
        self._network, self._recent, self._older = (
            network,
            dict[bytes, Floats](),
            dict[bytes, Floats](),
        )

    def memories(self, events: Histories) -> Floats:
        size, width = self._network.memory_size, events.shape[2]
        lengths = np.count_nonzero(events[..., 0], 1)
        streams = [row[:length].tobytes() for row, length in zip(events, lengths, strict=True)]
        known, read = np.zeros((len(events), size), np.float32), np.zeros_like(lengths)
        for row, (stream, length) in enumerate(zip(streams, lengths.tolist(), strict=True)):
            for shorter in range(length, max(0, length - _LOOK_BACK), -1):
                start = stream[: shorter * width]
                if (memory := self._recent.get(start, self._older.get(start))) is not None:
                    known[row], read[row] = memory, shorter
                    break
        places = read[:, None] + np.arange((lengths - read).max(initial=0))
        unread = np.take_along_axis(events, places.clip(max=events.shape[1] - 1)[..., None], 1)
        memories = self._network.remember(unread * (places < lengths[:, None])[..., None], known)
        if len(self._recent) > min(_KEPT_STREAMS, _KEPT_FLOATS // size):
            self._recent, self._older = {}, self._recent
        self._recent.update(zip(streams, memories.copy(), strict=True))
        return memories
