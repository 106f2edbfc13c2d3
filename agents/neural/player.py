"""A model that has a user's network, as a player."""

from shengji_env.arrays import ArrayLike
from shengji_env.observation import decision_arrays

from ..networks.inputs import hiding
from ..players.model import ModelAgent
from .running import TorchNetwork
from .trainable import Model


class NeuralAgent(ModelAgent):
    def __init__(self, model: Model, seed: int | None = 0, temperature: float = 0.0) -> None:
        super().__init__(model.playable(), seed, temperature)
        self.model = model

    def predict(self, observations: ArrayLike, masks: ArrayLike, *extras: ArrayLike) -> object:
        """Return what a user's network returns beside its logits."""
        seen, allowed = decision_arrays(observations, masks)
        if not len(seen):
            raise ValueError("predict needs at least one observation")
        inputs = self.player.inputs_for(seen, allowed, *self._checked(extras, len(seen)))
        shown = hiding(inputs, self.model.header.hidden_features)
        return TorchNetwork(self.model.policy).outputs(shown)[1]
