"""A trained model, and its file."""

import torch
from torch import Tensor, nn

from shengji_env import OBSERVATION_VERSION, Rules
from shengji_env.arrays import JsonObject
from shengji_env.features import FEATURES_VERSION
from shengji_env.files import PathLike

from .. import plugins
from . import tensor_file
from .critic import Critic
from .network import FeaturePolicy, UserPolicy

MODEL_VERSION = 1


class Model(nn.Module):
    def __init__(self, policy: FeaturePolicy | UserPolicy, critic: Critic, rules: Rules) -> None:
        super().__init__()
        self.policy, self.critic, self.rules = policy, critic, rules
        self.notes: JsonObject = {}

    def header(self) -> JsonObject:
        return {
            "observation_version": OBSERVATION_VERSION,
            "features_version": FEATURES_VERSION,
            "rules": self.rules.to_dict(),
            "policy": self.policy.shape,
            "critic": self.critic.shape,
            "notes": self.notes,
        }

    def save(self, path: PathLike) -> None:
        tensor_file.write(path, "model", MODEL_VERSION, self.header(), self.state_dict())

    @classmethod
    def load(cls, path: PathLike, network: str | None = None, data: bytes | None = None) -> "Model":
        """`network` allows the import of that `module:factory`, if the file was trained with it."""
        return cls.build(path, *tensor_file.read(path, "model", MODEL_VERSION, data), network)

    @classmethod
    def build(
        cls, path: PathLike, header: JsonObject, weights: dict[str, Tensor], network: str | None
    ) -> "Model":
        try:
            if (
                header["observation_version"] != OBSERVATION_VERSION
                or header["features_version"] > FEATURES_VERSION
            ):
                raise ValueError(
                    "its inputs are of another version: if it is newer, upgrade shengji-env"
                )
            if not all(tensor.isfinite().all() for tensor in weights.values()):
                raise ValueError("it has weights that are not finite")
            user_policy = _user_policy(path, header["policy"].get("factory"), network)
            # The meta device allocates nothing, so a header cannot ask for more than the file holds.
            with torch.device("meta"):
                policy = user_policy or FeaturePolicy(**header["policy"])
                model = cls(policy, Critic(**header["critic"]), Rules.from_dict(header["rules"]))
            policy.load_state_dict(
                tensor_file.under_prefix("policy", weights), assign=not user_policy
            )
            model.critic.load_state_dict(tensor_file.under_prefix("critic", weights), assign=True)
            model.notes = dict(header["notes"])
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
        except (KeyError, TypeError, AttributeError, RuntimeError) as error:
            raise ValueError(
                f"{path} is damaged: its weights and its header disagree ({error!r:.120})"
            ) from None
        return model.float().eval()


def _user_policy(path: PathLike, factory: str | None, network: str | None) -> UserPolicy | None:
    """A file never chooses code to run: the user has named this factory, now or in training."""
    if factory is None:
        return None
    if not network and not plugins.is_trusted(factory):
        raise ValueError(
            f"it was trained with the network {factory!r:.80}; if you trust that code, "
            f"name it after the file, as {path}@module:factory"
        )
    return UserPolicy(network or factory, plugins.build(network or factory))
