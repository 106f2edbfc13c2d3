"""A run as each rank makes it: from the checkpoint, update after update, to the end or a signal."""

import contextlib
import json
import time
from pathlib import Path

from agents.networks.network import NotFinite
from shengji_env.arrays import JsonObject
from shengji_env.seeds import global_seeds

from ..collecting.tables import ANY_TABLE
from ..config import Config
from ..loop import Trainer
from ..optimizing.ranks import Ranks
from ..settings import make_config
from . import run_folder
from .checkpoint import Checkpoint, Progress
from .dry_run import dry_run, users_code_blamed
from .evaluation import FINAL_SEED, WATCH_SEED, Evaluation, Verdicts
from .processes import threads_each
from .records import OnUpdate
from .reporting import Reporter, averaged_model
from .stopping import stop_requests

_ROUNDING = 1e-9


def _claim_played_tables(trainer: Trainer, progress: Progress) -> None:
    """Have the model's header name the tables that some rank has played, and no others."""
    tables, header = trainer.collector.tables, trainer.model.header
    if len(progress.tables) < len(tables):
        played = trainer.ranks.largest([each in trainer.collector.played for each in tables])
        progress.tables = sorted({*progress.tables, *(i for i, x in enumerate(played) if x)})
    is_whole = len(progress.tables) == len(tables)
    header.any_rules = is_whole and ANY_TABLE in trainer.config.mixed_rules
    others = dict.fromkeys(tables[i] for i in progress.tables if tables[i] != tables[0])
    header.other_rules = [] if header.any_rules else [each.to_dict() for each in others]


def run_update(trainer: Trainer, progress: Progress) -> dict[str, float]:
    config = trainer.config
    try:
        with (
            users_code_blamed(config),
            global_seeds(config.seed, trainer.ranks.rank, progress.update),
        ):
            figures = trainer.update(progress.update, progress.share(config))
    except NotFinite as error:
        raise ValueError(
            f"{error} in update {progress.update + 1}. The last checkpoint is intact: "
            "go on from it with --resume and a lower --learning-rate"
        ) from None
    progress.update += 1
    progress.deals += int(figures.pop("deals"))
    if config.mixed_rules:
        _claim_played_tables(trainer, progress)
    return figures


def _evaluations_due(config: Config, progress: Progress) -> int:
    return int(progress.share(config) * config.evaluations + _ROUNDING)


def _run_updates(
    trainer: Trainer, progress: Progress, reporter: Reporter | None
) -> Verdicts | None:
    """Train until the budget is spent, and return the last verdicts; or until a signal."""
    config, ranks, stopping = trainer.config, trainer.ranks, 0.0
    evaluation = Evaluation(config, ranks)

    def evaluate() -> None:
        model = averaged_model(trainer, progress)
        verdicts = evaluation.evaluate(model, config.eval_deals, WATCH_SEED)
        if reporter:
            reporter.log_evaluation(model, verdicts)

    # A longer budget puts some of them off.
    progress.evaluations = min(progress.evaluations, _evaluations_due(config, progress))
    with stop_requests() as signals:
        ranks.largest([0])  # the clock starts when all are ready
        wall, processor = time.perf_counter() - progress.seconds, time.process_time()
        while progress.share(config) < 1 and not stopping:
            # Before an update, so that one due at a stop is made on resuming.
            if progress.evaluations < (due := _evaluations_due(config, progress)):
                progress.evaluations = due
                evaluate()
            figures = run_update(trainer, progress)
            progress.seconds, stopping = ranks.largest([time.perf_counter() - wall, len(signals)])
            progress.core_seconds += ranks.size * (time.process_time() - processor)
            processor = time.process_time()
            if reporter:
                reporter.log_update(figures)
                reporter.save_if_due()
        if reporter:
            reporter.save()
            reporter.close()
    if progress.share(config) < 1:
        return None
    if config.evaluations:
        evaluate()
    model, deals = averaged_model(trainer, progress), config.final_deals
    return evaluation.evaluate(model, deals, FINAL_SEED) if deals else {}


def train(
    ranks: Ranks,
    config: Config | None = None,
    folder: Path | None = None,
    on_update: OnUpdate | None = None,
) -> JsonObject | None:
    """Only rank 0 has `config` and `folder`, and it sends the others what they need."""
    path = (folder or Path()) / run_folder.CHECKPOINT
    settings = ranks.from_rank(0, json.dumps(config.in_effect()).encode() if config else b"")
    checkpoint = Checkpoint(path, ranks.from_rank(0, path.read_bytes() if folder else b""))
    config, progress = make_config(json.loads(settings)), checkpoint.progress
    with ranks.computing_on(config.device, threads_each(config)):
        trainer = checkpoint.trainer(config, ranks)
        if folder is None:
            dry_run(config, trainer.model, ranks.device, progress.update)  # as rank 0 has already
            _run_updates(trainer, progress, None)
            return None
        with contextlib.closing(Reporter(folder, trainer, progress, on_update)) as reporter:
            return reporter.finish(_run_updates(trainer, progress, reporter))
