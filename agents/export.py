"""Write a model's policy as an ONNX file, for other languages and devices.

  python -m agents.export pretrained pretrained.onnx

The file gives 217 logits for each decision. docs/agents.md says how to feed it.
"""

import contextlib
import importlib.util
import io
import logging
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn

from shengji_env import ACTIONS, cli
from shengji_env.arrays import Array
from shengji_env.files import PathLike, new_file, write_atomically

from .names import file_of_model
from .networks.inputs import Needs, PolicyInputs
from .neural.trainable import Model
from .neural.trial_inputs import trial_inputs

if TYPE_CHECKING:
    from google.protobuf.message import Message

_EXTRA = ("onnx", "onnxscript", "onnxruntime")


class _AllLogits(nn.Module):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model = model

    def forward(self, given: dict[str, Tensor]) -> Tensor:
        inputs = PolicyInputs[Tensor]._make(map(given.get, PolicyInputs._fields))
        count = given["situation" if "situation" in given else "masks"].shape[0]
        table = torch.full((count, ACTIONS), -torch.inf)
        return table.index_put((inputs.rows, inputs.actions), self.model(inputs)[0])


def _decisions(model: Model, count: int, seed: int) -> tuple[dict[str, Array], dict[str, Tensor]]:
    inputs = trial_inputs(model.needs, count, seed)._asdict()
    arrays = {name: each for name, each in inputs.items() if each is not None}
    return arrays, {name: torch.tensor(each) for name, each in arrays.items()}


def _traced(policy: _AllLogits) -> bytes:
    example = _decisions(policy.model, 7, 0)[1]
    sizes = {name: {0: "M" if name in ("rows", "actions", "action") else "N"} for name in example}
    sizes |= {"history": {0: "N", 1: "events"}} if "history" in sizes else {}
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
            program = torch.onnx.export(
                policy,
                (example, {}),
                input_names=[*example],
                output_names=["logits"],
                dynamic_shapes=(sizes,),
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        cause = " ".join(str(error.__cause__ or error).split())
        raise ValueError(f"PyTorch cannot trace its forward: {cause:.300}") from error
    assert program
    return _without_notes(program.model_proto).SerializeToString()


def _without_notes(part: "Message") -> "Message":
    """Clear the exporter's notes, at any depth. They have stack traces, with this machine's paths."""
    for field, value in part.ListFields():
        if field.name in ("metadata_props", "doc_string"):
            part.ClearField(field.name)
        elif field.message_type:
            for inner in [value] if hasattr(value, "ListFields") else value:
                _without_notes(inner)
    return part


@torch.no_grad()
def export(name: PathLike, path: PathLike) -> None:
    """Nothing is written unless ONNX Runtime agrees with PyTorch, on decisions that were not traced."""
    if missing := [each for each in _EXTRA if not importlib.util.find_spec(each)]:
        raise ValueError(f'export needs {", ".join(missing)}: run `pip install ".[export]"`')
    import onnxruntime

    policy = _AllLogits(Model.load(*file_of_model(str(name)))).eval()
    if Needs.MEMORY in policy.model.needs:
        raise ValueError(f"{name} keeps a memory between its picks, which one graph cannot")
    with new_file(Path(path)):
        session = onnxruntime.InferenceSession(data := _traced(policy))
        for count in (1, 64):
            arrays, tensors = _decisions(policy.model, count, seed=count)
            found, expected = session.run(None, arrays)[0], policy(tensors)
            if found.shape != expected.shape or not np.allclose(found, expected, 1e-3, 1e-3):
                raise ValueError(f"{name} would play differently: its forward cannot be traced")
        write_atomically(path, data)


def main() -> None:
    parser = cli.Parser("agents.export", __doc__)
    parser.add_argument("model", metavar="MODEL", help="pretrained, a model file or a run's folder")
    parser.add_argument("file", metavar="FILE.onnx", help="a new file")
    options = parser.parse_args()
    logging.disable(logging.WARNING)  # the exporter's are about its own insides
    export(options.model, options.file)
    print(f"Wrote {options.file}")


if __name__ == "__main__":
    cli.run(main)
