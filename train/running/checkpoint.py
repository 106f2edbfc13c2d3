"""Everything that a run needs to go on, in one file."""

import dataclasses
from pathlib import Path

from agents.neural import tensor_file
from agents.neural.model import Model

from ..config import Config, Settings, make_config, shapes_of, upgraded
from ..learning.learner import Learner
from ..ranks import Ranks

CHECKPOINT_VERSION = 1


@dataclasses.dataclass
class Progress:
    """The schedules and all random streams are functions of these and the settings."""

    update: int = 0
    deals: int = 0
    seconds: float = 0.0
    core_seconds: float = 0.0
    evaluations: int = 0
    best: float | None = None  # against the heuristic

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

    def model(self, which: str = "model", network: str | None = None) -> Model:
        weights = tensor_file.under_prefix(which, self._tensors)
        return Model.build(self._path, self._header["model"], weights, network)

    def learner(self, config: Config, ranks: Ranks) -> Learner:
        """It runs the code that `config` names, so the caller must have vetted that."""
        learner = Learner(config, self.model("model", config.network), ranks)
        learner.average.load_state_dict(self.model("average", config.network).state_dict())
        for name, optimizer in learner.optimizers.items():
            try:
                optimizer.restore(tensor_file.under_prefix(f"soap.{name}", self._tensors))
            except KeyError as error:
                raise ValueError(f"{self._path} is damaged: it lacks {error}") from None
        return learner
