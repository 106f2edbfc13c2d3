"""Where an update's time goes."""

import collections
import contextlib
import time
from collections.abc import Iterator


class Stopwatch:
    """Time in an inner part does not count for the outer one too."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = collections.defaultdict(float)
        self._counted = 0.0

    @contextlib.contextmanager
    def __call__(self, part: str) -> Iterator[None]:
        started, counted = time.perf_counter(), self._counted
        yield
        own = time.perf_counter() - started - (self._counted - counted)
        self.seconds[part] += own
        self._counted += own
