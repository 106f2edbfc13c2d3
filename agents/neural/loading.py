"""A model's policy as an ordinary PyTorch module."""

from typing import cast

from torch import Tensor, nn

from shengji_env.files import PathLike

from ..names import file_of_model
from ..networks import FeaturePolicy
from ..networks.inputs import PolicyInputs, guarded, hiding
from .built_in import BuiltIn
from .trainable import Model
from .user_networks import FeatureTensors


class LoadedPolicy(BuiltIn):
    """A built-in policy, which reads and returns what a network for `--network` does."""

    def __init__(self, model: Model) -> None:
        super().__init__(cast(BuiltIn, model.policy).architecture)
        self.load_state_dict(model.policy.state_dict())
        self.width = cast(FeaturePolicy, self.architecture).width
        self._rest = model.critic, model.header  # in a tuple, so that no optimizer finds the critic

    def _shown(self, features: FeatureTensors) -> PolicyInputs[Tensor]:
        return hiding(cast(PolicyInputs[Tensor], features), self._rest[1].hidden_features)

    def embed(self, features: FeatureTensors) -> Tensor:
        """Return what its trunk makes of each decision, as `[N, width]`."""
        return cast(FeaturePolicy, self.architecture).embed(self, self._shown(features))

    def forward(self, features: FeatureTensors) -> Tensor:  # type: ignore[override]
        """Return the logits that it plays by, as `[N, 217]`."""
        scores = super().forward(self._shown(features))[0]
        if self._rest[1].avoids_hopeless_throws:
            scores = guarded(scores, cast(PolicyInputs[Tensor], features))
        return features.logits(scores)

    def as_model(self) -> Model:
        policy, (critic, header) = BuiltIn(self.architecture), self._rest
        if policy.state_dict().keys() != self.state_dict().keys():
            raise ValueError("it has new layers: put it in a module of your own, and save that")
        policy.load_state_dict(self.state_dict())
        return Model(policy, critic, header.model_copy(update={"notes": {}}))


def load_model(name: PathLike) -> nn.Module:
    """Return the policy of `pretrained`, a model file or a run's folder. A user's is as they wrote it."""
    model = Model.load(*file_of_model(str(name)))
    if isinstance(model.policy, BuiltIn):
        return LoadedPolicy(model).eval()
    if model.header.hidden_features or model.policy.has_older_inputs:
        raise ValueError(f"{name} reads only some of today's features: train it on with --init")
    return model.policy.network
