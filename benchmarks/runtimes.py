"""Ways to play a network that is defined once: µs a pick on one thread, without its features.

"Our kernels alone" replays just the compiled calls of a forward pass. Lowering the whole network to
one kernel, as torch.fx could, would save at most the difference from "NumPy and our kernels".
"""

import functools
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import numpy as np
import onnxruntime
import torch
from tabulate import tabulate

from agents.export import export
from agents.models.playable import PRETRAINED
from agents.networks import FeaturePolicy, compiled
from agents.networks.inputs import PolicyInputs
from agents.neural.built_in import BuiltIn
from agents.neural.running import TorchNetwork
from agents.neural.trainable import Model, network_of
from agents.neural.trial_inputs import trial_inputs

Call = Callable[[], object]


def kernel_calls(forward: Call) -> Call:
    linear, others = compiled.apply_linear, compiled.per_action
    with (
        mock.patch.object(compiled, "apply_linear", wraps=linear) as layers,
        mock.patch.object(compiled, "per_action", wraps=others) as steps,
    ):
        forward()
    calls = [functools.partial(linear, *each.args) for each in layers.call_args_list]
    calls += [
        functools.partial(getattr(others, name), *given) for name, given, _ in steps.mock_calls
    ]
    return lambda: [call() for call in calls]


def runtimes(model: Model, onnx: Path, inputs: PolicyInputs[np.ndarray]) -> dict[str, Call]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(onnx, options)
    feed = {each.name: getattr(inputs, each.name) for each in session.get_inputs()}
    ours = functools.partial(network_of(model.policy), inputs)
    return {
        "NumPy and our kernels": ours,
        "our kernels alone": kernel_calls(ours),
        "ONNX Runtime": functools.partial(session.run, None, feed),
        "PyTorch": functools.partial(TorchNetwork(model.policy), inputs),
    }


def measure(model: Model, folder: Path) -> list[dict[str, object]]:
    model.save(folder / "model")
    export(folder / "model", folder / "model.onnx")
    rows = []
    for count in (256, 1):
        inputs = trial_inputs(model.needs, count)
        row: dict[str, object] = {"weights": sum(x.numel() for x in model.policy.parameters())}
        row["batch"] = count
        for name, call in runtimes(model, folder / "model.onnx", inputs).items():
            row[name] = 1e6 * min(timeit.repeat(call, number=20, repeat=9)) / 20 / count
        rows.append(row)
    return rows


if __name__ == "__main__":
    torch.set_num_threads(1)
    shipped = Model.load(PRETRAINED)
    wide = Model(BuiltIn(FeaturePolicy(400, 176)), shipped.critic, shipped.header)
    results = []
    for each in (shipped, wide):
        with tempfile.TemporaryDirectory() as scratch:
            results += measure(each, Path(scratch))
    print(tabulate(results, "keys", floatfmt=".1f", intfmt=","))
