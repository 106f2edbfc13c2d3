"""Deals a second of training on a GPU, and on the same machine's cores alone, for two sizes of network."""

import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from tabulate import tabulate

from shengji_env.cli import usable_cores
from train.running.records import read_metrics

_RUN = (
    "-m train.selfplay --config cuda --init pretrained --updates 2 --evaluations 0 --final-deals 0"
)
_SIZES = {
    "pretrained": "",
    "--config cuda": "--width 512 --action-width 256 --critic-width 512",
}
_CORES_ALONE = f"--device cpu --workers {usable_cores()} --deals 4096"


def deals_per_second(flags: str) -> float:
    """Of the second update, since the first also sets things up."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, *f"{_RUN} {flags}".split(), "--run-dir", folder]
        if status := subprocess.run(command).returncode:
            sys.exit(status)
        return read_metrics(Path(folder))[-1]["speed/deals_per_second"]


if __name__ == "__main__":
    rows = []
    for name, widths in _SIZES.items():
        gpu, cores = deals_per_second(widths), deals_per_second(f"{widths} {_CORES_ALONE}")
        rows.append((name, gpu, cores, gpu / cores))
    print(f"\nPyTorch {torch.__version__}, {torch.cuda.get_device_name()}, {usable_cores()} cores")
    print(tabulate(rows, ["widths of", "with the GPU", "cores alone", "ratio"], floatfmt=".2f"))
