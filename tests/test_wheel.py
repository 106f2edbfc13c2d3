"""The built wheel, installed apart and run from an unrelated folder, without a UTF-8 locale."""

import http.client
import json
import os
import re
import subprocess
import sys

import pytest
from helpers import ROOT, run_python
from websockets.sync.client import connect


@pytest.mark.slow
def test_the_wheel_trains_compares_and_plays(tmp_path):
    site, elsewhere = tmp_path / "site", tmp_path / "elsewhere"
    elsewhere.mkdir()
    env = {
        "PYTHONPATH": str(site),
        "PYTHONDONTWRITEBYTECODE": "1",
        "NUMBA_CACHE_DIR": str(tmp_path / "cache"),
    }
    env |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    def run(*arguments):
        done = run_python(*arguments, cwd=elsewhere, env=env)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run(
        "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT
    )  # the wheel is built from the sdist
    run(
        "-m", "pip", "install", "--no-deps", "--no-index", "--target", site, *tmp_path.glob("*.whl")
    )
    installed = sorted(site.rglob("*"))
    assert {
        site / package / "py.typed"
        for package in ("shengji_env", "agents", "train", "shengji_table")
    } <= {*installed}
    assert run("-c", "import train.settings as c; print(c.CONFIGS)").strip() == str(
        site / "train" / "configs"
    )

    quick = "--config scratch --updates 2 --deals 8 --eval-deals 2 --final-deals 2 --run-dir run"
    assert "against baseline" in run("-m", "train.selfplay", *quick.split())
    report = run(
        "-m",
        "agents.arena",
        "pretrained",
        "--against",
        "run/model.safetensors",
        "--deals",
        30,
        "--json",
    )
    assert json.loads(report)["low"] > 0

    options = "--no-browser --port 0 --data-dir table"
    command = [sys.executable, "-m", "shengji_table", *options.split()]
    with subprocess.Popen(
        command, cwd=elsewhere, env=os.environ | env, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address, key = re.search(r"//(.+)/#key=(\S+)", server.stdout.readline()).groups()
            connection = http.client.HTTPConnection(address)
            for path, expected in (
                ("/", "快乐升级"),
                ("/text/zh.js", "庄家"),
                ("/vendor/preact.js", "render"),
            ):
                connection.request("GET", path)
                assert expected in connection.getresponse().read().decode()
            with connect(f"ws://{address}/api/socket", proxy=None) as page:
                page.send(json.dumps({"key": key}))
                assert "pretrained" in next(message for message in page if '"state"' in message)
        finally:
            server.terminate()
    assert sorted(site.rglob("*")) == installed, "a read-only install would have failed"
