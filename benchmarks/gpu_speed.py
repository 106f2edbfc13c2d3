"""A short run of `--config cuda`: its speed, and where its time goes. Other flags go to the trainer."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from tabulate import tabulate

from shengji_env.cli import usable_cores
from train.running.records import read_metrics

_RUN = (
    "-m train.selfplay --config cuda --minutes 2 --warm-start 1 --evaluations 0 --final-deals 200"
)

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, *_RUN.split(), "--run-dir", folder, *sys.argv[1:]]
        if status := subprocess.run(command).returncode:
            sys.exit(status)
        rows = read_metrics(Path(folder))
    gpu = torch.cuda.get_device_name() if torch.cuda.is_available() else "no GPU"
    print(f"\nPyTorch {torch.__version__}, {gpu}, {usable_cores()} cores, {len(rows)} updates")
    names = [name for name in rows[-1] if name.startswith(("speed/", "time/"))]
    medians = [statistics.median(row[name] for row in rows[1:] or rows) for name in names]
    print(tabulate(zip(names, medians, strict=True), ["median of", ""], floatfmt=".2f"))
