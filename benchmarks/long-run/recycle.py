"""Narrow a policy's action layers, and start its idle units afresh. It then plays almost as it did.

python benchmarks/long-run/recycle.py MODEL OUT --action-width 80
"""

import argparse
import dataclasses

import torch
from torch import Tensor, nn

import train
from agents.networks import FeaturePolicy
from agents.networks.inputs import PolicyInputs
from agents.neural import load_model
from agents.neural.built_in import BuiltIn
from agents.neural.trainable import Model

IDLE = 0.002  # a unit is idle if it is on for less than this share of the picks


def hidden_layers(policy: BuiltIn, inputs: PolicyInputs[Tensor]) -> dict[str, tuple[Tensor, ...]]:
    """Return the inputs and the outputs of each layer, and the logits."""
    found: dict[str, tuple[Tensor, ...]] = {}
    hooks = [
        layer.register_forward_hook(lambda _, x, y, name=name: found.update({name: (x[0], y)}))
        for name, layer in policy.named_children()
    ]
    found["logits"] = policy(inputs)[:1]
    for hook in hooks:
        hook.remove()
    return found


def least_needed_out(units: Tensor, readers: Tensor, count: int) -> tuple[list[int], Tensor]:
    """Keep the units that the others can least stand in for. Return them, and a map to them all."""
    moments = (units.T @ units).double() / len(units) + 1e-7 * torch.eye(units.shape[1])
    kept = [*range(units.shape[1])]
    while True:
        inverse = moments[kept][:, kept].inverse()
        rebuilding = (inverse @ moments[kept]).T.float()
        if len(kept) == count + 1:  # the last column is the constant
            return kept[:-1], rebuilding
        losses = (readers @ rebuilding).square().sum(0) / inverse.diag()
        del kept[int(losses[:-1].argmin())]


def narrowed(policy: BuiltIn, inputs: PolicyInputs[Tensor], odds: Tensor, width: int) -> BuiltIn:
    old = policy.architecture
    assert isinstance(old, FeaturePolicy)
    layers, weights, size = hidden_layers(policy, inputs), policy.state_dict(), old.action_width
    (units, mixed), context = layers["mix"], layers["context"][1]
    gates = (weights["score.weight"] + 0.2 * context[:, 2 * size :])[inputs.rows]
    outputs = (odds @ (mixed * gates).square()).topk(width // 2).indices
    readers = torch.cat([weights["mix.weight"], weights["mix.bias"][:, None]], 1)[outputs]
    effects = (odds @ ((mixed > 0) * gates).square()).sqrt()[outputs, None]
    weighted = nn.functional.pad(units, (0, 1), value=1) * odds.sqrt()[:, None]
    kept, rebuilding = least_needed_out(weighted, effects * readers, width)
    rows = torch.cat([torch.tensor(kept), size + torch.tensor(kept), 2 * size + outputs])
    weights |= {name: weights[name][rows] for name in ("context.weight", "context.bias")}
    weights["action.weight"] = weights["action.weight"][kept]
    weights["score.weight"] = weights["score.weight"][:, outputs]
    refitted = readers @ rebuilding
    weights["mix.weight"], weights["mix.bias"] = refitted[:, :-1], refitted[:, -1]
    result = BuiltIn(dataclasses.replace(old, action_width=width))
    result.load_state_dict(weights)
    return result


def restart_idle_mixers(policy: BuiltIn, inputs: PolicyInputs[Tensor], odds: Tensor) -> int:
    """Each gets random weights that turn it on half of the time, and no say in the logit yet."""
    (units, mixed), weights = hidden_layers(policy, inputs)["mix"], policy.state_dict()
    idle = (odds @ (mixed > 0).float() < IDLE).nonzero()[:, 0]
    mean = odds @ units
    spread = (odds @ (units - mean).square()).sqrt().clamp(min=1)
    fresh = torch.randn(len(idle), len(mean)) / spread * 0.2
    weights["mix.weight"][idle], weights["mix.bias"][idle] = fresh, -fresh @ mean
    weights["score.weight"][:, idle] = 0
    for name in ("context.weight", "context.bias"):
        weights[name][2 * len(mean) + idle] = 0
    return len(idle)


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("out")
    parser.add_argument("--action-width", type=int, required=True)
    options = parser.parse_args()
    torch.manual_seed(0)
    tables = ["seats=6", "seats=6", "classic", "any"]
    picks = train.Collector.of(load_model(options.model), deals=400, mixed_rules=tables).collect()
    batch, model = next(picks.minibatches(len(picks))), Model.load(options.model)
    # Rivals of the best pick count too, as they do in forks.
    odds = (batch.logits / 2).softmax(1)[batch.inputs.rows, batch.inputs.actions] / len(picks)
    assert isinstance(model.policy, BuiltIn)
    model.policy = narrowed(model.policy, batch.inputs, odds, options.action_width)
    restarted = restart_idle_mixers(model.policy, batch.inputs, odds)
    logits = batch.features.logits(model(batch.inputs)[0])
    alike = (logits.argmax(1) == batch.logits.argmax(1)).float().mean()
    print(f"{restarted} units start afresh, and {alike:.1%} of the best picks stay the same")
    model.save(options.out)


if __name__ == "__main__":
    main()
