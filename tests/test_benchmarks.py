"""The benchmarks that lean on private code still run. Their figures are not checked."""

import pytest
from helpers import ROOT, run_python


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "printed"),
    [("table_latency.py --deals 1", "moves: median"), ("lock_step.py --deals 64", "serial")],
)
def test_it_runs_to_its_report(command, printed, tmp_path):
    script, *options = command.split()
    done = run_python(ROOT / "benchmarks" / script, *options, cwd=tmp_path)
    assert done.returncode == 0 and printed in done.stdout, done.stderr
