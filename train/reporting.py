"""What the writer shows and saves: the progress bar, TensorBoard, evaluations and models."""

import copy
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from agents.arena import compare, interval_text
from agents.neural.model import Model
from agents.neural.player import NeuralAgent

from . import run_folder
from .checkpoint import Progress, save_checkpoint
from .config import Config
from .learner import Learner

OPPONENTS = ("baseline", "heuristic")
# Arena seeds of their own, so that picking the best model never looks at published deals.
WATCH_SEED, FINAL_SEED = 2**31, 2**31 + 1
_MOST_LOG_POINTS = 5000


def _quoted(path: Path) -> str:
    return subprocess.list2cmdline([str(path)]) if os.name == "nt" else shlex.quote(str(path))


class Reporter:
    def __init__(self, folder: Path, config: Config, progress: Progress) -> None:
        self.folder, self.config, self.progress = folder, config, progress
        if any(folder.glob("events.out.tfevents.*")):
            time.sleep(1.01 - time.time() % 1)  # TensorBoard orders files by their first second
        # After a kill, the events past the checkpoint are of a future that will not happen.
        self._board = SummaryWriter(str(folder), purge_step=progress.update + 1)
        self._bar = tqdm(
            total=100,
            initial=100 * progress.share(config),
            bar_format="{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}",
            mininterval=0.5 if sys.stderr.isatty() else 30,
            smoothing=0.05,
        )
        self._saved_at, self._logged_share = time.monotonic(), -1.0

    def log_update(self, figures: dict[str, float]) -> None:
        share = self.progress.share(self.config)
        if share - self._logged_share >= 1 / _MOST_LOG_POINTS:
            self._logged_share = share
            for name, value in figures.items():
                self._board.add_scalar(name, value, self.progress.update)
        stage = "warm start, " if "losses/imitation" in figures else ""
        speed = figures["speed/deals_per_second"]
        self._bar.set_postfix_str(
            f"{stage}{self.progress.deals:,} deals, {speed:,.0f}/s", refresh=False
        )
        self._bar.update(100 * share - self._bar.n)

    def keep_up(self, learner: Learner) -> None:
        """Evaluate and save, when either is due."""
        due = int(self.progress.share(self.config) * (self.config.evaluations + 1))
        if self.progress.evaluations < due <= self.config.evaluations:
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
        self._bar.write(f"{self.progress.deals:>10,} deals: {figures}")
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
        self._bar.close()
        model = _quoted(self.folder / run_folder.MODEL)
        print(
            f"\nTrained on {self.progress.deals:,} deals in {self.progress.seconds / 60:.1f} minutes: "
            f"{model}"
        )
        if deals := self.config.final_deals:
            print(
                f"Mean reward of one seat against five, on {deals:,} unseen deals, with 95% intervals:"
            )
            for name, report in self._evaluate(
                self._snapshot(learner), deals, FINAL_SEED, "final"
            ).items():
                print(f"  against {name:<10}{interval_text(report)}")
        python = _quoted(Path(sys.executable))
        print(
            f"Next:\n  {python} -m agents.arena {model} --against heuristic --deals 5000\n"
            f"  {python} -m shengji_table --model {model}\n"
            f"  {python} -m tensorboard.main --logdir {_quoted(self.folder)}"
        )

    def say_how_to_resume(self) -> None:
        self._bar.close()
        python, folder = _quoted(Path(sys.executable)), _quoted(self.folder)
        print(
            f"Stopped and saved. To go on: {python} -m train.selfplay --resume --run-dir {folder}"
        )

    def close(self) -> None:
        self._bar.close()
        self._board.close()

    def _snapshot(self, learner: Learner) -> Model:
        model = copy.deepcopy(learner.average)
        progress = self.progress
        model.notes = {
            "seed": self.config.seed,
            "updates": progress.update,
            "deals": progress.deals,
        }
        return model

    def _evaluate(self, model: Model, deals: int, seed: int, section: str) -> dict[str, Any]:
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
