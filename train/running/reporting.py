"""What rank 0 shows and saves as a run goes on: progress, figures, evaluations and models."""

import copy
import hashlib
import time
from pathlib import Path

import shengji_env
from agents import plugins
from agents.arena import interval_text
from agents.neural.model import Model
from shengji_env.arrays import JsonObject

from .. import records
from ..learning.learner import Learner
from . import run_folder
from .checkpoint import Progress, save_checkpoint
from .console import ProgressBar, command, resume_command, say
from .judging import FINAL_SEED, WATCH_SEED, Judges, Verdicts, as_metrics
from .metrics import Metrics

_MOST_LOG_POINTS = 5000
_ROUNDING = 1e-9


class Reporter:
    def __init__(self, folder: Path, learner: Learner, progress: Progress) -> None:
        self.folder, self.learner, self.progress = folder, learner, progress
        self.config = learner.config
        self._judges, self._metrics = Judges(self.config), Metrics(folder, progress)
        self._bar = ProgressBar(progress.share(self.config))
        progress.evaluations = min(progress.evaluations, self._evaluations_due())  # a longer budget
        self._saved_at, self._logged_share = time.monotonic(), -1.0

    def log_update(self, figures: records.Row) -> None:
        share = self.progress.share(self.config)
        if share - self._logged_share >= 1 / _MOST_LOG_POINTS:
            self._logged_share = share
            self._metrics.add(figures)
        stage = "warm start, " if "losses/imitation" in figures else ""
        speed = figures["speed/deals_per_second"]
        self._bar.show(share, f"{stage}{self.progress.deals:,} deals, {speed:,.0f}/s")

    def keep_up(self) -> None:
        """Evaluate and save, when either is due. The last evaluation is left to `finish`."""
        if self.progress.evaluations < (due := self._evaluations_due()) < self.config.evaluations:
            self.progress.evaluations = due
            self._watch()
        if time.monotonic() - self._saved_at >= self.config.checkpoint_seconds:
            self.save()

    def save(self) -> None:
        """The checkpoint comes last: a resumed run drops what is past it, but cannot fill a gap."""
        self._averaged_model().save(self.folder / run_folder.MODEL)
        self._save_records()
        save_checkpoint(self.folder / run_folder.CHECKPOINT, self.learner, self.progress)
        self._saved_at = time.monotonic()

    def finish(self) -> JsonObject:
        """After the last `save`."""
        config, progress = self.config, self.progress
        self._bar.close()
        if progress.share(config) < 1:
            say(f"Stopped and saved. To go on: {resume_command(self.folder)}")
            return self._save_records()
        if config.evaluations:
            self._watch()
        path = self.folder / run_folder.MODEL
        say(f"\nTrained on {progress.deals:,} deals in {progress.seconds / 60:.1f} minutes: {path}")
        if progress.update < config.warm_start:
            say(f"The time ran out after {progress.update} updates, all of them in the warm start.")
        result = self._save_records(self._last_verdicts() if config.final_deals else {})
        self._say_what_next(str(path))
        return result

    def close(self) -> None:
        self._bar.close()
        self._metrics.close()

    def _evaluations_due(self) -> int:
        return int(self.progress.share(self.config) * self.config.evaluations + _ROUNDING)

    def _averaged_model(self) -> Model:
        model, now = copy.deepcopy(self.learner.average), self.progress
        model.notes = {"seed": self.config.seed, "updates": now.update, "deals": now.deals}
        return model

    def _watch(self) -> None:
        model = self._averaged_model()
        verdicts = self._judges.judge(model, self.config.eval_deals, WATCH_SEED)
        self._metrics.add(as_metrics("strength", verdicts))
        figures = (
            f"{interval_text(each, '+.2f')} against {name}" for name, each in verdicts.items()
        )
        say(f"{self.progress.deals:>10,} deals: {', '.join(figures)}")
        score = self._judges.score(verdicts)
        if self.progress.best is None or score > self.progress.best:
            self.progress.best = score
            model.save(self.folder / run_folder.BEST)
            self.save()

    def _last_verdicts(self) -> Verdicts:
        verdicts = self._judges.judge(self._averaged_model(), self.config.final_deals, FINAL_SEED)
        self._metrics.add(as_metrics("final", verdicts))
        unit = "matches" if self.config.episode == "match" else "deals"
        count, widest = next(iter(verdicts.values()))[unit], max(map(len, verdicts))
        say(
            f"Mean reward of one seat against five, on {count:,} unseen {unit}, with 95% intervals:"
        )
        for name, verdict in verdicts.items():
            line = f"  against {name:<{widest}} {interval_text(verdict)}"
            if verdict["match_win_rate"]:
                line += (
                    f"; it wins {interval_text(verdict['match_win_rate'], '.1%')} of the matches"
                )
                line += f", and each of them {verdict['judge_match_win_rate']['mean']:.1%}"
            say(line)
        return verdicts

    def _save_records(self, final: Verdicts | None = None) -> JsonObject:
        """The run is finished once it has its `final` verdicts, even if it was to have none."""
        self._metrics.save()
        now, model = self.progress, self.folder / run_folder.MODEL
        result = records.Result(
            package_version=shengji_env.__version__,
            finished=final is not None,
            settings=self.config.in_effect(),
            processes=self.learner.ranks.size,
            updates=now.update,
            deals=now.deals,
            seconds=now.seconds,
            core_seconds=now.core_seconds,
            model_sha256=hashlib.sha256(model.read_bytes()).hexdigest(),
            final=final or {},
        )
        records.write_result(self.folder, result)
        return result.model_dump() | {"run_dir": str(self.folder), "model": str(model)}

    def _say_what_next(self, model: str) -> None:
        config = self.config
        own_networks = [name for name in (config.network, config.critic) if name]
        if not all(map(plugins.is_trusted, own_networks)):
            model = "@".join([model, *own_networks])
        suffix = f"+endgame@{config.endgame}" if config.endgame else ""
        usual = shengji_env.Rules().to_dict()
        rules = [f"{name}={value}" for name, value in config.rules.items() if value != usual[name]]
        contest = [model + suffix, "--against", config.eval_against[-1] + suffix]
        contest += ["--matches", "200"] if config.episode == "match" else ["--deals", "5000"]
        say("Next:")
        say("  " + command("agents.arena", *contest, *(["--rules", *rules] if rules else [])))
        say("  " + command("shengji_table", "--model", model))
        say("  " + command("tensorboard.main", "--logdir", self.folder))
