"""The training loop, as each rank runs it."""

import contextlib
import json
import signal
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from agents import plugins
from agents.neural.critic import Critic
from agents.neural.model import Model
from agents.neural.network import FeaturePolicy, UserPolicy
from agents.registry import model_file
from agents.rule_based.players import HeuristicAgent
from shengji_env import BatchEnv, RandomAgent
from shengji_env.features import critic_features
from shengji_env.files import write_atomically

from . import run_folder
from .checkpoint import Checkpoint, Progress
from .config import Config, make_config
from .descent import Diverged
from .learner import Learner
from .ranks import Ranks
from .reporting import Reporter
from .stopwatch import Stopwatch

_LONGEST_WARM_START = 0.25  # of a run, however short


def first_model(config: Config) -> Model:
    torch.manual_seed(config.seed)
    if config.init:
        if not (file := model_file(config.init)):
            raise ValueError(f"init must be pretrained or a model file, not {config.init}")
        model = Model.load(file[0], file[1] or config.network or None)
        if config.network and not isinstance(model.policy, UserPolicy):
            raise ValueError(f"{config.init} holds the built-in network, not {config.network}")
        if differences := model.rules.differences(config.house_rules):
            print(f"note: {config.init} was trained with {differences}")
        model.rules = config.house_rules
        return model
    if config.network:
        policy: FeaturePolicy | UserPolicy = UserPolicy(
            config.network, plugins.build(config.network)
        )
    else:
        policy = FeaturePolicy(config.width, config.action_width)
    return Model(policy, Critic(config.critic_width), config.house_rules)


def run_update(learner: Learner, progress: Progress) -> dict[str, float]:
    config, ranks, watch = learner.config, learner.ranks, Stopwatch()
    started, share = time.perf_counter(), progress.share(config)
    random = np.random.default_rng([config.seed, ranks.rank, progress.update])
    torch.manual_seed(int(random.integers(2**63)))
    if progress.update < config.warm_start and share < _LONGEST_WARM_START and not config.init:
        figures = learner.imitate(random, watch)
    else:
        figures = learner.improve(random, watch, share)
    seconds, deals = time.perf_counter() - started, int(figures.pop("deals")) * ranks.size
    progress.update += 1
    progress.deals += deals
    figures |= {f"time/{part}": spent / seconds for part, spent in watch.seconds.items()}
    return figures | {"speed/deals_per_second": deals / seconds, "speed/deals": progress.deals}


@contextlib.contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Ctrl-C and SIGTERM let the update finish, so that the checkpoint is a whole one."""
    stop = threading.Event()
    signals = (
        (signal.SIGINT, signal.SIGTERM)
        if threading.current_thread() is threading.main_thread()
        else ()
    )
    handlers = {each: signal.signal(each, lambda *_: stop.set()) for each in signals}
    try:
        yield stop
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)


def _load_kernels(learner: Learner) -> None:
    """Before the clock starts: a first compile must not eat the time for training."""
    batch = BatchEnv(1)
    step = batch.reset()
    batch.step(RandomAgent().act_batch(step.observation, step.action_mask))
    HeuristicAgent().score_actions(step.observation, step.action_mask)
    learner.model.policy(step.observation, step.action_mask)
    critic_features(batch.state())


def _learner_for_all(config: Config, ranks: Ranks, folder: Path | None) -> tuple[Learner, Progress]:
    """Every rank starts from the writer's settings and checkpoint."""
    config = make_config(json.loads(ranks.from_writer(config.model_dump_json().encode())))
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / run_folder.CHECKPOINT
        path.write_bytes(
            ranks.from_writer((folder / run_folder.CHECKPOINT).read_bytes() if folder else b"")
        )
        checkpoint = Checkpoint(path)
    learner = Learner(config, checkpoint.model(), ranks)
    checkpoint.restore(learner)
    return learner, checkpoint.progress


def train(config: Config, ranks: Ranks, folder: Path | None) -> Learner:
    """Go on from the checkpoint in `folder`, which only rank 0 has, to the end or a signal."""
    learner, progress = _learner_for_all(config, ranks, folder)
    config = learner.config
    _load_kernels(learner)
    with contextlib.ExitStack() as stack:
        reporter = None
        if folder:
            write_atomically(folder / run_folder.CONFIG, config.to_toml().encode())
            reporter = stack.enter_context(contextlib.closing(Reporter(folder, config, progress)))
        stopping = False
        with _stop_requests() as stop:
            wall, processor = time.perf_counter() - progress.seconds, time.process_time()
            while progress.share(config) < 1 and not stopping:
                try:
                    figures = run_update(learner, progress)
                except Diverged as error:
                    raise ValueError(
                        f"{error} in update {progress.update + 1}. The last checkpoint is intact: "
                        "go on from it with --resume and a lower --learning-rate"
                    ) from None
                progress.seconds, stop_asked = ranks.largest(
                    [time.perf_counter() - wall, stop.is_set()]
                )
                stopping = bool(stop_asked)
                progress.core_seconds += ranks.size * (time.process_time() - processor)
                processor = time.process_time()
                if reporter:
                    reporter.log_update(
                        figures | {"speed/core_hours": progress.core_seconds / 3600}
                    )
                    reporter.keep_up(learner)
            if reporter:
                reporter.save(learner)
        if reporter and progress.share(config) < 1:
            reporter.say_how_to_resume()
        elif reporter:
            reporter.watch(learner)
            reporter.finish(learner)
    return learner
