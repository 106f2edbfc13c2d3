"""The built-in architecture as a user's network, which PyTorch runs in place of our kernel."""

from torch import Tensor, nn

from agents.networks import FeaturePolicy
from agents.neural import FeatureTensors
from agents.neural.built_in import BuiltIn


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = BuiltIn(FeaturePolicy(128, 48))

    def forward(self, features: FeatureTensors) -> Tensor:
        return features.logits(self.layers(features)[0])
