"""Training's speed on a GPU, and where the time of the thread that feeds it goes."""

import argparse
import collections
import os
import time
from collections.abc import Callable
from typing import Any
from unittest import mock

import numpy as np
import torch
from tabulate import tabulate

from agents.neural import gpu, running
from agents.neural.built_in import BuiltIn
from agents.neural.running import TorchNetwork
from shengji_env import cli
from train.loop import Trainer
from train.optimizing.ranks import Ranks
from train.running.starting import first_model
from train.settings import Settings, make_config

_UPDATES = 5  # are timed, after one that sets things up
_RUN = {"init": "pretrained", "forks": 0.5, "learning_rate": 1.5e-3, "entropy": 0.018}
_WIDE = {"width": 512, "action_width": 256, "critic_width": 512}


def measure(settings: Settings, device: str, threads: int) -> dict[str, float]:
    spent = collections.defaultdict[str, float](float)

    def timed(part: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            started, returned = time.perf_counter(), function(*arguments)
            if device != "cpu":
                torch.cuda.synchronize()
            spent[part] += time.perf_counter() - started
            return returned

        return call

    def network_of(module: BuiltIn) -> TorchNetwork:
        """On a CPU too it takes a GPU's way through the actor, so that this can be rehearsed."""
        network = TorchNetwork(module)
        network.batch_size, network.pinned = gpu.BATCH_SIZE, network.pinned or np.empty
        outputs = timed("calls", network.outputs)

        def counted(inputs: Any) -> Any:
            spent["picks"] += len(getattr(inputs, "situation", ()))
            return outputs(inputs)

        network.outputs = counted  # type: ignore[method-assign]
        return network

    with (
        Ranks().computing_on(device, threads) as ranks,
        mock.patch("train.loop.network_of", network_of),
        mock.patch("train.collecting.collector.network_of", network_of),
        mock.patch.object(running, "as_tensors", timed("copies", running.as_tensors)),
        mock.patch.object(Trainer, "_fit_critic", timed("learning", Trainer._fit_critic)),
    ):
        config, model, _ = first_model(make_config(_RUN | settings), ranks.device)
        trainer = Trainer(config, model, ranks)
        trainer.update(0, 0.0)
        spent.clear()
        for number in range(1, 1 + _UPDATES):
            figures = trainer.update(number, 0.0)
            seconds = config.deals / figures["speed/deals_per_second"]
            spent["seconds"] += seconds
            spent["learning"] += seconds * figures["time/learning"]
    seconds = spent["seconds"]
    shares = {
        "cores": seconds - spent["calls"] - spent["learning"],
        "copies": spent["copies"],
        "network": spent["calls"] - spent["copies"],
        "learning": spent["learning"],
    }
    speeds = {"deals/s": _UPDATES * config.deals / seconds, "picks/s": spent["picks"] / seconds}
    return speeds | {f"{part}, %": 100 * each / seconds for part, each in shares.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", help="or cpu, to rehearse (default: cuda)")
    parser.add_argument("--deals", type=cli.at_least(4), default=4096, help="default: 4096")
    options = parser.parse_args()
    cores, size = cli.usable_cores(), {"deals": options.deals, "minibatch": 2 * options.deals}
    rows = {
        f"pretrained's widths, {cores} cores": measure(size, options.device, cores),
        f"--config cuda's, {cores} cores": measure(size | _WIDE, options.device, cores),
    }
    if hasattr(os, "sched_setaffinity"):  # as a hosted notebook has
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    smaller = size | {"deals": options.deals // 4}
    rows["pretrained's widths, two cores"] = measure(smaller, options.device, 2)
    name = "no GPU" if options.device == "cpu" else torch.cuda.get_device_name()
    print(f"PyTorch {torch.__version__}, {name}")
    print(tabulate([{"": case} | row for case, row in rows.items()], "keys", floatfmt=",.0f"))


if __name__ == "__main__":
    cli.run(main)
