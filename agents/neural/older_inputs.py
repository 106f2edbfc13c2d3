"""A user's network that was stored when there were fewer features."""

from collections.abc import Mapping

from torch import Tensor, nn


def shrink_to(network: nn.Module, weights: Mapping[str, Tensor]) -> None:
    """Give its layers the stored sizes again: its factory has sized them by today's features."""
    for path, layer in network.named_modules(remove_duplicate=False):
        for name, built in (
            *layer.named_parameters(path, False),
            *layer.named_buffers(path, False),
        ):
            stored = weights.get(name)
            if stored is not None and not nn.parameter.is_lazy(built) and stored.ndim == built.ndim:
                built.data = built.data[tuple(map(slice, stored.shape))].contiguous()
        # These check their inputs against a size that they keep beside their weights.
        if isinstance(layer, nn.LayerNorm) and layer.weight is not None:
            layer.normalized_shape = tuple(layer.weight.shape)
        elif isinstance(layer, nn.RNNBase):
            layer.input_size = layer.get_parameter("weight_ih_l0").shape[1]
