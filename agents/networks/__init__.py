"""The built-in architectures, each written once. PyTorch runs them to learn, and NumPy to play."""

from shengji_env.arrays import JsonObject

from .architecture import Architecture
from .feature_critic import FeatureCritic
from .feature_policy import FeaturePolicy

ARCHITECTURES = {each.name: each for each in (FeaturePolicy, FeatureCritic)}


def architecture_from(shape: JsonObject) -> Architecture:
    """Build the architecture that a model's header describes."""
    settings = dict(shape)
    if (name := settings.pop("architecture")) not in ARCHITECTURES:
        raise ValueError(
            f"it has the architecture {name!r:.40}, which this release lacks: upgrade shengji-env"
        )
    return ARCHITECTURES[name](**settings)
