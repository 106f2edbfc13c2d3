"""The training loop, as each rank runs it."""

import contextlib
import json
import tempfile
import time
from pathlib import Path

import numpy as np
import torch

from agents.arena.heats import global_seeds
from shengji_env.arrays import JsonObject

from ..config import Config, make_config
from ..learning.learner import Learner
from ..learning.optimizer import Diverged
from ..learning.stopwatch import Stopwatch
from ..ranks import Ranks
from . import run_folder
from .checkpoint import Checkpoint, Progress
from .judging import JUDGED_BY
from .processes import threads_each
from .rehearsal import rehearse, users_code_blamed
from .reporting import Reporter
from .stopping import stop_requests


def run_update(learner: Learner, progress: Progress) -> dict[str, float]:
    config, ranks, watch = learner.config, learner.ranks, Stopwatch()
    started = time.perf_counter()
    random = np.random.default_rng([config.seed, ranks.rank, progress.update])
    torch.manual_seed(int(random.integers(2**63)))
    try:
        with users_code_blamed(config), global_seeds(config.seed, ranks.rank, progress.update):
            if progress.update < config.warm_start:
                figures = learner.imitate(random, watch)
            else:
                figures = learner.improve(random, watch, progress.update, progress.share(config))
    except Diverged as error:
        raise ValueError(
            f"{error} in update {progress.update + 1}. The last checkpoint is intact: "
            "go on from it with --resume and a lower --learning-rate"
        ) from None
    seconds, deals = time.perf_counter() - started, int(figures.pop("deals")) * ranks.size
    progress.update += 1
    progress.deals += deals
    figures |= {f"time/{part}": spent / seconds for part, spent in watch.seconds.items()}
    return figures | {"speed/deals_per_second": deals / seconds}


def _run_updates(learner: Learner, progress: Progress, reporter: Reporter | None) -> None:
    config, ranks, stopping = learner.config, learner.ranks, 0.0
    with stop_requests() as signals:
        ranks.largest([0])  # the clock starts when all are ready
        wall, processor = time.perf_counter() - progress.seconds, time.process_time()
        while progress.share(config) < 1 and not stopping:
            figures = run_update(learner, progress)
            progress.seconds, stopping = ranks.largest([time.perf_counter() - wall, len(signals)])
            progress.core_seconds += ranks.size * (time.process_time() - processor)
            processor = time.process_time()
            if reporter:
                reporter.log_update(figures)
                if not stopping:
                    reporter.keep_up()
        if reporter:
            reporter.save()


def _writers_start(
    ranks: Ranks, config: Config | None, folder: Path | None
) -> tuple[Config, Checkpoint]:
    settings = ranks.from_writer(json.dumps(config.in_effect()).encode() if config else b"")
    saved = ranks.from_writer((folder / run_folder.CHECKPOINT).read_bytes() if folder else b"")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / run_folder.CHECKPOINT
        path.write_bytes(saved)
        return make_config(json.loads(settings)), Checkpoint(path)


def train(
    ranks: Ranks, config: Config | None = None, folder: Path | None = None
) -> JsonObject | None:
    """Go on from the checkpoint, to the end or a signal. Only rank 0 has `config` and `folder`."""
    config, checkpoint = _writers_start(ranks, config, folder)
    with ranks.computing_on(config.device, threads_each(config)):
        learner, progress = checkpoint.learner(config, ranks), checkpoint.progress
        if folder is None:
            rehearse(
                config, learner.model, ranks.device, progress.update
            )  # as rank 0 has done already
            _run_updates(learner, progress, None)
            return None
        if any(getattr(config, name) != getattr(checkpoint.config, name) for name in JUDGED_BY):
            progress.best = None
        with contextlib.closing(Reporter(folder, learner, progress)) as reporter:
            _run_updates(learner, progress, reporter)
            return reporter.finish()
