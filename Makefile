PYTHON ?= python3
BIN := .venv/bin

.PHONY: train test lint play arena benchmark format

train: .venv/.run
	$(BIN)/python -m train.selfplay $(ARGS)

play: .venv/.run
	$(BIN)/python -m shengji_table $(ARGS)

arena: .venv/.run
	$(BIN)/python -m agents.arena $(or $(ARGS),pretrained --against baseline)

test: lint
	$(BIN)/python -m pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

format: .venv/.dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

benchmark: .venv/.dev
	$(BIN)/python benchmarks/speed.py $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt torch==2.13.0 -e .
	touch $@

.venv/.dev: .venv/.run
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@
