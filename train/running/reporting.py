"""What the writer shows and saves: the progress bar, TensorBoard, evaluations and models."""

import copy
import time
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

from agents import plugins
from agents.arena import compare, interval_text
from agents.neural.model import Model
from agents.neural.player import NeuralAgent
from shengji_env.arrays import JsonObject

from ..config import Config
from ..learning.learner import Learner
from . import run_folder
from .checkpoint import Progress, save_checkpoint
from .console import ProgressBar, command, resume_command, say

OPPONENTS = ("baseline", "heuristic")
# Arena seeds of their own, so that picking the best model never looks at published deals.
WATCH_SEED, FINAL_SEED = 2**31, 2**31 + 1
_MOST_LOG_POINTS = 5000
_ROUNDING = 1e-9


class Reporter:
    def __init__(self, folder: Path, config: Config, progress: Progress) -> None:
        self.folder, self.config, self.progress = folder, config, progress
        if any(folder.glob(run_folder.EVENTS)):
            time.sleep(1.01 - time.time() % 1)  # TensorBoard orders files by their first second
        # After a kill, the events past the checkpoint are of a future that will not happen.
        self._board = SummaryWriter(str(folder), purge_step=progress.update + 1)
        self._bar = ProgressBar(progress.share(config))
        progress.evaluations = min(progress.evaluations, self._evaluations_due())  # a longer budget
        self._saved_at, self._logged_share = time.monotonic(), -1.0

    def log_update(self, figures: dict[str, float]) -> None:
        share = self.progress.share(self.config)
        if share - self._logged_share >= 1 / _MOST_LOG_POINTS:
            self._logged_share = share
            for name, value in figures.items():
                self._board.add_scalar(name, value, self.progress.update)
        stage = "warm start, " if "losses/imitation" in figures else ""
        speed = figures["speed/deals_per_second"]
        self._bar.show(share, f"{stage}{self.progress.deals:,} deals, {speed:,.0f}/s")

    def keep_up(self, learner: Learner) -> None:
        """Evaluate and save, when either is due. The last evaluation is left to `finish`."""
        due = self._evaluations_due()
        if self.progress.evaluations < due < self.config.evaluations:
            self.progress.evaluations = due
            self.watch(learner)
        if time.monotonic() - self._saved_at >= self.config.checkpoint_seconds:
            self.save(learner)

    def watch(self, learner: Learner) -> None:
        model = self._snapshot(learner)
        reports = self._evaluate(model, self.config.eval_deals, WATCH_SEED, "strength")
        figures = ", ".join(
            f"{interval_text(report, '+.2f')} against {name}" for name, report in reports.items()
        )
        say(f"{self.progress.deals:>10,} deals: {figures}")
        # Never by baseline: choosing a model by the yardstick would be training against it.
        if self.progress.best is None or reports["heuristic"]["mean"] > self.progress.best:
            self.progress.best = reports["heuristic"]["mean"]
            model.save(self.folder / run_folder.BEST)
            self.save(learner)

    def save(self, learner: Learner) -> None:
        self._board.flush()
        save_checkpoint(self.folder / run_folder.CHECKPOINT, learner, self.progress)
        self._snapshot(learner).save(self.folder / run_folder.MODEL)
        self._saved_at = time.monotonic()

    def finish(self, learner: Learner) -> None:
        config, progress = self.config, self.progress
        self._bar.close()
        if progress.share(config) < 1:
            say(f"Stopped and saved. To go on: {resume_command(self.folder)}")
            return
        if config.evaluations:
            self.watch(learner)
        model = str(self.folder / run_folder.MODEL)
        say(
            f"\nTrained on {progress.deals:,} deals in {progress.seconds / 60:.1f} minutes: {model}"
        )
        if progress.update < config.warm_start:
            say(f"The time ran out after {progress.update} updates, all of them in the warm start.")
        if deals := config.final_deals:
            say(
                f"Mean reward of one seat against five, on {deals:,} unseen deals, with 95% intervals:"
            )
            reports = self._evaluate(self._snapshot(learner), deals, FINAL_SEED, "final")
            for name, report in reports.items():
                say(f"  against {name:<10}{interval_text(report)}")
        if config.network and not plugins.is_trusted(config.network):
            model += f"@{config.network}"
        say("Next:")
        say("  " + command("agents.arena", model, "--against", "heuristic", "--deals", "5000"))
        say("  " + command("shengji_table", "--model", model))
        say("  " + command("tensorboard.main", "--logdir", self.folder))

    def close(self) -> None:
        self._bar.close()
        self._board.close()

    def _evaluations_due(self) -> int:
        return int(self.progress.share(self.config) * self.config.evaluations + _ROUNDING)

    def _snapshot(self, learner: Learner) -> Model:
        model = copy.deepcopy(learner.average)
        progress = self.progress
        model.notes = {
            "seed": self.config.seed,
            "updates": progress.update,
            "deals": progress.deals,
        }
        return model

    def _evaluate(self, model: Model, deals: int, seed: int, section: str) -> dict[str, JsonObject]:
        reports = {}
        for name in OPPONENTS:
            reports[name] = compare(
                lambda: NeuralAgent(model), name, deals, seed, self.config.house_rules
            )
            for key in ("mean", "low", "high"):
                if reports[name][key] is not None:
                    self._board.add_scalar(
                        f"{section}/{name}_{key}", reports[name][key], self.progress.update
                    )
        return reports
