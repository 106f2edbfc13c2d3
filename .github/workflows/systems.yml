name: The README's commands on each system

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  readme:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Leave CUDA out
        if: runner.os == 'Linux'
        run: pip install torch --index-url https://download.pytorch.org/whl/cpu
      - name: Install
        run: pip install .
      - name: Train, and resume
        run: |
          shengji train --minutes 1 --run-dir runs/first
          python -m train.selfplay --resume --minutes 2
      - name: Compare players
        run: |
          python -m agents.arena pretrained --against baseline --workers 2
          shengji arena "exec:node examples/my_bot.js" --against runs/first --deals 20
      - name: Serve the table
        run: |
          shengji play --no-browser --port 8765 &
          curl --fail --silent --retry 60 --retry-delay 5 --retry-connrefused http://127.0.0.1:8765/
          kill $!
      - name: Test
        run: |
          pip install -e ".[dev]"
          python -m pytest -n auto --dist loadfile
