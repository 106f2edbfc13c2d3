"""What rank 0 shows and saves as a run goes on: progress, figures, evaluations and models."""

import copy
import errno
import math
import time
from collections.abc import Callable
from pathlib import Path

from agents.arena import interval_text
from agents.neural.trainable import Model
from shengji_env import __version__
from shengji_env.arrays import JsonObject
from shengji_env.files import hash_of
from shengji_env.game.notation import NUMBER_WORDS

from ..loop import Trainer
from . import records, run_folder
from .checkpoint import Progress, save_checkpoint
from .console import ProgressBar, resume_command, say
from .evaluation import WATCH_SEED, Evaluation, Verdicts, as_metrics, verdict_text
from .metrics import Metrics
from .stages import coming_stage, files_behind, note_update

_MOST_LOG_POINTS = 5000
_SECONDS_FOR_ROOM = 60
_MOST_SECONDS_AT_RISK, _MOST_SHARE_AT_RISK = 60, 0.1  # of the run so far, between checkpoints


def _when_there_is_room(write: Callable[[], None]) -> None:
    """Wait a while for a full disk, rather than lose what cannot be written later."""
    for _ in range(_SECONDS_FOR_ROOM):
        try:
            return write()
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
        time.sleep(1)
    return write()


def averaged_model(trainer: Trainer, now: Progress) -> Model:
    model = copy.deepcopy(trainer.ema_model)
    model.header.notes = {"seed": trainer.config.seed, "updates": now.update, "deals": now.deals}
    return model


class Reporter:
    def __init__(
        self,
        folder: Path,
        trainer: Trainer,
        progress: Progress,
        on_update: records.OnUpdate | None = None,
    ) -> None:
        self.folder, self.trainer, self.progress = folder, trainer, progress
        self._on_update = on_update
        self.config = trainer.config
        self._evaluation, self._metrics = Evaluation(self.config), Metrics(folder, progress)
        self._stage = coming_stage(self.config, trainer.ranks.size, progress)
        self._bar = ProgressBar(progress.share(self.config))
        self._saved_at, self._logged_share = time.monotonic(), -1.0

    def log_update(self, figures: records.Row) -> None:
        note_update(self._stage, self.progress)
        share = self.progress.share(self.config)
        if share - self._logged_share >= 1 / _MOST_LOG_POINTS:
            self._logged_share = share
            self._metrics.add(figures)
        stage = "warm start, " if "losses/imitation" in figures else ""
        speed = figures["speed/deals_per_second"]
        self._bar.show(share, f"{stage}{self.progress.deals:,} deals, {speed:,.0f}/s")
        if (every := self.config.keep_every) and self.progress.update % every == 0:
            _when_there_is_room(self._keep_model)
        if self._on_update:
            self._tell(self._on_update, self._metrics.totals() | figures)

    def save_if_due(self) -> None:
        at_risk = min(_MOST_SECONDS_AT_RISK, _MOST_SHARE_AT_RISK * self.progress.seconds)
        if time.monotonic() - self._saved_at >= at_risk:
            try:
                self._save()
            except OSError as error:
                say(f"warning: this checkpoint could not be written ({error}); training goes on")
                self._saved_at = time.monotonic()

    def save(self) -> None:
        _when_there_is_room(self._save)

    def finish(self, final: Verdicts | None) -> JsonObject:
        """Report, after the last `save`. A run that was stopped has no `final` verdicts."""
        config, now, model = self.config, self.progress, self.folder / run_folder.MODEL
        if final is None:
            say(f"Stopped and saved. To go on: {resume_command(self.folder)}")
        else:
            say(f"\nTrained on {now.deals:,} deals in {now.seconds / 60:.1f} minutes: {model}")
            if now.update <= config.warm_start and not config.updates:
                say(f"note: the time ran out after {now.update} updates, all in the warm start")
        if final:
            self._log_final(final)
        _when_there_is_room(lambda: self._save_records(final))
        return self._result(final).model_dump() | {"run_dir": str(self.folder), "model": str(model)}

    def close(self) -> None:
        self._bar.close()

    def _save(self) -> None:
        """The checkpoint comes last: a resumed run drops what is past it, but cannot fill a gap."""
        averaged_model(self.trainer, self.progress).save(self.folder / run_folder.MODEL)
        self._save_records(None)
        save_checkpoint(self.folder / run_folder.CHECKPOINT, self.trainer, self.progress)
        self._saved_at = time.monotonic()

    def _keep_model(self) -> None:
        (kept := self.folder / run_folder.KEPT).mkdir(exist_ok=True)
        averaged_model(self.trainer, self.progress).save(
            kept / f"update-{self.progress.update:06}.safetensors"
        )

    def _tell(self, on_update: records.OnUpdate, figures: records.Row) -> None:
        """If the callback raises, as it may to stop a run early, nothing is lost."""
        try:
            on_update(figures)
        except BaseException:
            self.save()
            raise

    def log_evaluation(self, model: Model, verdicts: Verdicts) -> None:
        self._metrics.add(as_metrics("strength", verdicts))
        figures = (verdict_text(name, each, "+.2f") for name, each in verdicts.items())
        say(f"{self.progress.deals:>10,} deals: {', '.join(figures)}")
        if (score := self._evaluation.score(verdicts)) > self._best_score():
            self.progress.best = score
            _when_there_is_room(lambda: model.save(self.folder / run_folder.BEST))
            self.save()

    def _best_score(self) -> float:
        """Return the best model's score as it would be now, judging it again if that could differ."""
        config, progress, path = self.config, self.progress, self.folder / run_folder.BEST
        names = [name for each in config.judges for name in (each, *files_behind(each))]
        judged_by: JsonObject = {name: self._stage.sha256.get(name) for name in names}
        judged_by = {"judges": judged_by, "deals": config.eval_deals, "endgame": config.endgame}
        judged_by |= {"exploited": config.exploited} if config.exploited else {}
        if config.left_phases:
            judged_by |= {"phases": config.phases, "stand_in": config.stand_in}
        if progress.best_judged_by != judged_by and path.exists():
            best = Model.load(path, [*filter(None, (config.network, config.critic))])
            verdicts = self._evaluation.evaluate(best, config.eval_deals, WATCH_SEED)
            progress.best = self._evaluation.score(verdicts)
        progress.best_judged_by = judged_by
        return -math.inf if progress.best is None or not path.exists() else progress.best

    def _log_final(self, verdicts: Verdicts) -> None:
        self._metrics.add(as_metrics("final", verdicts))
        unit = "matches" if self.config.episode == "match" else "deals"
        count = next(iter(verdicts.values()))[unit]
        others = NUMBER_WORDS[self.config.house_rules.seats - 1]
        heading = f"Mean reward of one seat against {others}, on {count:,} unseen {unit}"
        say(f"{heading}, with 95% intervals:")
        for name, verdict in verdicts.items():
            line = "  " + verdict_text(name, verdict, "+.3f")
            if rate := verdict["match_win_rate"]:
                line += f"; it wins {interval_text(rate, '.1%')} of the matches"
                line += f", and each of them {verdict['judge_match_win_rate']['mean']:.1%}"
            say(line)

    def _result(self, final: Verdicts | None) -> records.RunResult:
        """The run is finished once it has its `final` verdicts, even if it was to have none."""
        now, model = self.progress, self.folder / run_folder.MODEL
        return records.RunResult(
            package_version=__version__,
            commit=self._stage.commit,
            finished=final is not None,
            settings=self.config.in_effect(),
            stages=now.stages,
            processes=(now.stages and now.stages[-1].processes) or self.trainer.ranks.size,
            updates=now.update,
            deals=now.deals,
            seconds=now.seconds,
            core_seconds=now.core_seconds,
            model_sha256=hash_of(model),
            final=final or {},
        )

    def _save_records(self, final: Verdicts | None) -> None:
        self._metrics.save()
        records.write_result(self.folder, self._result(final))
