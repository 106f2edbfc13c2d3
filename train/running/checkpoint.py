"""Everything that a run needs to go on, in one file."""

import dataclasses
import itertools
from pathlib import Path

import torch

from agents.evaluator.files import under_prefix
from agents.neural import tensor_file
from agents.neural.model import Model

from ..config import Config, Settings, make_config, shapes_of
from ..config_files import upgraded
from ..learning.learner import Learner
from ..ranks import Ranks

CHECKPOINT_VERSION = 2


@dataclasses.dataclass
class Progress:
    """The schedules and all random streams are functions of these and the settings."""

    update: int = 0
    deals: int = 0
    seconds: float = 0.0
    core_seconds: float = 0.0
    evaluations: int = 0
    best: float | None = None  # the score of best.safetensors

    def share(self, config: Config) -> float:
        return min(
            1.0,
            self.update / config.updates
            if config.updates
            else self.seconds / (60 * config.minutes),
        )


def save_checkpoint(path: Path, learner: Learner, progress: Progress) -> None:
    tensors = tensor_file.with_prefix("model", learner.model.state_dict())
    tensors |= tensor_file.with_prefix("average", learner.average.state_dict())
    for name, optimizer in learner.optimizers.items():
        tensors |= tensor_file.with_prefix(f"soap.{name}", optimizer.tensors())
    for number, weights in enumerate(learner.gatherer.opponents.snapshots):
        tensors |= tensor_file.with_prefix(f"snapshot.{number}", weights)
    if matches := learner.gatherer.matches:
        tensors["matches"] = torch.from_numpy(matches.standings)
    header = {
        "model": learner.model.header(),
        "config": learner.config.in_effect(),
        "progress": dataclasses.asdict(progress),
    }
    tensor_file.write(path, "checkpoint", CHECKPOINT_VERSION, header, tensors)


class Checkpoint:
    """`stored_settings` are as the file has them, and `config` is what the run really used."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._header, self._tensors = tensor_file.read(path, "checkpoint", CHECKPOINT_VERSION)
        try:
            self.stored_settings: Settings = dict(self._header["config"])
            self.progress = Progress(**self._header["progress"])
            used = upgraded(self.stored_settings, self.progress.update, self.progress.seconds)
            self.config = make_config(used | shapes_of(self._header["model"]))
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{path} is damaged: {error!r}") from None

    def model(self, which: str = "model") -> Model:
        """It runs the code that the file names, so the caller must have vetted `config.code`."""
        weights = under_prefix(which, self._tensors)
        return Model.build(self._path, self._header["model"], weights, self.config.code)

    def learner(self, config: Config, ranks: Ranks) -> Learner:
        learner = Learner(config, self.model(), ranks)
        learner.average.load_state_dict(self.model("average").state_dict())
        try:
            for name, optimizer in learner.optimizers.items():
                optimizer.restore(
                    under_prefix(f"soap.{name}", self._tensors), self._header["version"]
                )
            if matches := learner.gatherer.matches:
                matches.restore(self._tensors["matches"].numpy())
        except KeyError as error:
            raise ValueError(f"{self._path} is damaged: it lacks {error}") from None
        kept = (under_prefix(f"snapshot.{n}", self._tensors) for n in itertools.count())
        learner.gatherer.opponents.snapshots.extend(itertools.takewhile(bool, kept))
        return learner
