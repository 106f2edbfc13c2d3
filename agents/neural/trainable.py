"""A trained model, and its file."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from shengji_env.arrays import JsonObject
from shengji_env.files import PathLike

from .. import plugins
from ..models.files import check_finite, faults_named, read_bytes, under_prefix
from ..models.playable import PARTS, Header, Playable, code_in_header, model_header
from ..networks import architecture_from
from ..networks.compiled import CompiledNetwork
from ..networks.inputs import Needs, PolicyInputs, guarded, hiding
from ..networks.network import Network
from . import tensor_file
from .built_in import BuiltIn
from .older_inputs import shrink_to
from .running import TorchNetwork
from .user_networks import UserCritic, UserNetwork, UserPolicy

Module = BuiltIn | UserNetwork


class Model(nn.Module):
    def __init__(self, policy: Module, critic: Module, header: Header) -> None:
        super().__init__()
        self.policy, self.critic, self.header = policy, critic, header

    @property
    def needs(self) -> Needs:
        """What `forward` reads."""
        is_guarded = self.header.avoids_hopeless_throws
        return self.policy.needs | Needs.FEATURES if is_guarded else self.policy.needs

    def forward(self, inputs: PolicyInputs[Tensor]) -> tuple[Tensor, object]:
        """Return the logits that it plays by, and whatever else a user's policy returned."""
        logits, predictions = self.policy(hiding(inputs, self.header.hidden_features))
        is_guarded = self.header.avoids_hopeless_throws
        return guarded(logits, inputs) if is_guarded else logits, predictions

    def playable(self) -> Playable:
        return Playable(self.header, network_of(self.policy), network_of(self.critic))

    def described(self) -> JsonObject:
        mark = {"sees_all_hands": True} if Needs.STATES in self.policy.needs else {}
        shapes = {"policy": self.policy.shape, "critic": self.critic.shape}
        return mark | self.header.model_dump() | shapes

    def save(self, path: PathLike) -> None:
        tensor_file.write(path, "model", self.described(), self.state_dict())

    @classmethod
    def load(
        cls, path: PathLike, allowed: Sequence[str] = (), data: bytes | None = None
    ) -> "Model":
        """`allowed` are the `module:factory` names that the user has given for its own networks."""
        data = read_bytes(path) if data is None else data
        return cls.build(
            path, model_header(data, path), tensor_file.tensors_in(data, path), allowed
        )

    @classmethod
    def build(
        cls, path: PathLike, stored: JsonObject, weights: dict[str, Tensor], allowed: Sequence[str]
    ) -> "Model":
        with faults_named(path):
            header = Header.read(stored)
            check_finite({name: each.float().numpy() for name, each in weights.items()})
            code = _code_to_run(path, code_in_header(stored), allowed)
            policy, critic = (_module(part, stored[part], code.get(part)) for part in PARTS)
            model = cls(policy, critic, header)
            for part, module in model.named_children():
                own = under_prefix(part, weights)
                if isinstance(module, UserNetwork) and module.has_older_inputs:
                    shrink_to(module, own)
                module.load_state_dict(own, assign=part not in code)
        return model.float().eval()


def network_of(module: Module) -> Network:
    """Choose what runs a module. On a CPU, a built-in one is copied, with its weights as they are."""
    if isinstance(module, BuiltIn) and next(module.parameters()).is_cpu:
        weights = {name: tensor.numpy() for name, tensor in module.state_dict().items()}
        return CompiledNetwork(module.architecture, weights)
    return TorchNetwork(module)


def _code_to_run(path: PathLike, named: dict[str, str], allowed: Sequence[str]) -> dict[str, str]:
    """A file never chooses code to run: the user has named each factory, now or in training.

    A name that the file does not know stands in for one that it does, since code gets moved.
    """
    code = dict(named)
    others = [name for name in allowed if name not in code.values()]
    for part, factory in code.items():
        if factory not in allowed and others:
            code[part] = others.pop(0)
        elif factory not in allowed and not plugins.is_trusted(factory):
            raise ValueError(
                f"it was trained with the network {factory!r:.80}; if you trust that code, "
                f"name it after the file, as {path}{'@module:factory' * len(code)}"
            )
    return code


def _module(part: str, shape: JsonObject, factory: str | None) -> Module:
    if factory is None:
        # The meta device allocates nothing, so a header cannot ask for more than the file holds.
        with torch.device("meta"):
            return BuiltIn(architecture_from(shape))
    if "class" in shape:  # the factory read files that may be gone, and its class needs none
        network = plugins.build(f"{factory.partition(':')[0]}:{shape['class']}", base=nn.Module)
    else:
        network = plugins.build(factory, shape.get("arguments"))
    wrapper = UserPolicy if part == "policy" else UserCritic
    return wrapper(shape | {"factory": factory}, network)
