"""Everything that a run needs to go on, in one file."""

from pathlib import Path

import pydantic
import torch
from torch import Tensor

from agents.models import files, migrations
from agents.models.files import under_prefix, with_prefix
from agents.neural import tensor_file
from agents.neural.trainable import Model
from shengji_env.arrays import JsonObject

from ..collecting.matches import COLUMNS
from ..config import Config
from ..loop import Trainer
from ..optimizing.ranks import Ranks
from ..settings import make_config, shapes_of
from ..settings.migration import Past, hashes_left_out, migrated
from ..settings.shipped_models import with_same_models
from .records import Stage


class Progress(pydantic.BaseModel):
    """The schedules and all random streams are functions of these and the settings."""

    model_config = pydantic.ConfigDict(strict=True, allow_inf_nan=False, extra="forbid")

    update: pydantic.NonNegativeInt = 0
    deals: pydantic.NonNegativeInt = 0
    seconds: pydantic.NonNegativeFloat = 0.0
    core_seconds: pydantic.NonNegativeFloat = 0.0
    evaluations: pydantic.NonNegativeInt = 0
    best: float | None = None  # the score of best.safetensors
    best_judged_by: JsonObject = {}  # scores compare only while this is the same
    sha256: dict[str, str] = {}  # of each file that the settings name, as it was last read
    stages: list[Stage] = []
    tables: list[pydantic.NonNegativeInt] = []  # those of the run's that have been played

    def share(self, config: Config) -> float:
        spent = (
            self.update / config.updates if config.updates else self.seconds / 60 / config.minutes
        )
        return min(1.0, spent)


def save_checkpoint(path: Path, trainer: Trainer, progress: Progress) -> None:
    tensors = with_prefix("model", trainer.model.state_dict())
    tensors |= with_prefix("average", trainer.ema_model.state_dict())
    for name, descent in trainer.descents.items():
        tensors |= with_prefix(f"optimizer.{name}", descent.tensors())
    for number, weights in enumerate(snapshots := trainer.collector.opponents.snapshots):
        tensors |= with_prefix(f"snapshot.{number}", weights)
    if matches := trainer.collector.matches:
        tensors["matches"] = torch.from_numpy(matches.standings)
    header = {
        "model": trainer.model.described(),
        "config": trainer.config.in_effect(),
        "progress": progress.model_dump(),
        "snapshots": len(snapshots),
    }
    tensor_file.write(path, "checkpoint", header, tensors)


class Checkpoint:
    """`config` is in today's form, and `notes` say where that differs from the run so far."""

    def __init__(self, path: Path, data: bytes | None = None) -> None:
        self._path, data = path, files.read_bytes(path) if data is None else data
        header = files.header_in(data, path, "checkpoint")
        tensors = tensor_file.tensors_in(data, path)
        with files.faults_named(path):
            self._header, self._tensors = migrations.checkpoint(header, tensors)
            self.progress = now = Progress.model_validate(self._header["progress"])
            self.past = Past(now.update, now.seconds, now.stages[-1].processes if now.stages else 0)
            stored = self._header["config"]
            is_old = header["version"] < 4
            used, notes = migrated(stored, self.past) if is_old else (stored, [])
            sha256 = hashes_left_out(stored) if is_old else now.sha256
            used, renamings = with_same_models(used, sha256)
            self.notes = notes + renamings
            self.config = make_config(used | shapes_of(self._header["model"]))
        if now.update and not now.stages:
            totals = {"updates": now.update, "deals": now.deals, "seconds": now.seconds}
            now.stages.append(Stage.model_validate({"settings": stored, **totals}))

    def model(self) -> Model:
        """It runs the code that the file names, so the caller must have vetted `config.code`."""
        weights = under_prefix("model", self._tensors)
        return Model.build(self._path, self._header["model"], weights, self.config.code)

    def trainer(self, config: Config, ranks: Ranks) -> Trainer:
        trainer = Trainer(config, self.model(), ranks)
        with files.faults_named(self._path):
            self._fill("average", trainer.ema_model.state_dict())
            for name, descent in trainer.descents.items():
                self._fill(f"optimizer.{name}", descent.tensors())
                if descent.steps:
                    descent.make_room()
                    self._fill(f"optimizer.{name}", descent.tensors())
            for number in range(self._header["snapshots"]):
                like = trainer.model.policy.state_dict()
                weights = {name: tensor.clone() for name, tensor in like.items()}
                self._fill(f"snapshot.{number}", weights)
                trainer.collector.opponents.snapshots.append(weights)
            if matches := trainer.collector.matches:
                standings = self._tensors["matches"]
                self._fill("", {"matches": torch.zeros(len(standings), COLUMNS).double()})
                matches.restore(standings.numpy())
        return trainer

    def _fill(self, prefix: str, targets: dict[str, Tensor]) -> None:
        for name, target in (with_prefix(prefix, targets) if prefix else targets).items():
            stored = self._tensors.get(name)
            if stored is None:
                raise ValueError(f"it is damaged: it lacks {name}")
            kinds = [(*each.shape, each.is_floating_point()) for each in (stored, target)]
            if kinds[0] != kinds[1] or not stored.isfinite().all():
                raise ValueError(f"it is damaged: {name} has the wrong shape, type or values")
            target.copy_(stored)
