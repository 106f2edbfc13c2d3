"""Everything that a run needs to go on, in one file."""

import dataclasses
from pathlib import Path

from agents.neural import tensor_file
from agents.neural.model import Model

from .config import Config, make_config
from .learner import Learner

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
    for name, descent in learner.descents.items():
        tensors |= tensor_file.with_prefix(f"soap.{name}", descent.tensors())
    header = {
        "model": learner.model.header(),
        "config": learner.config.model_dump(),
        "progress": dataclasses.asdict(progress),
    }
    tensor_file.write(path, "checkpoint", CHECKPOINT_VERSION, header, tensors)


class Checkpoint:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._header, self._tensors = tensor_file.read(path, "checkpoint", CHECKPOINT_VERSION)
        try:
            self.config = make_config(self._header["config"])
            self.progress = Progress(**self._header["progress"])
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{path} is damaged: {error!r}") from None

    def model(self, which: str = "model") -> Model:
        weights = tensor_file.under_prefix(which, self._tensors)
        return Model.build(self._path, self._header.get("model", {}), weights, None)

    def restore(self, learner: Learner) -> None:
        """Into a learner that was made from `model()`."""
        learner.average.load_state_dict(self.model("average").state_dict())
        for name, descent in learner.descents.items():
            try:
                descent.restore(tensor_file.under_prefix(f"soap.{name}", self._tensors))
            except KeyError as error:
                raise ValueError(f"{self._path} is damaged: it lacks {error}") from None
