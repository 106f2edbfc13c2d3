PYTHON ?= python3
BIN := .venv/bin

.PHONY: train test lint lint-page play arena benchmark gpu-check format format-page

train: .venv/.run
	$(BIN)/python -m train.selfplay $(ARGS)

play: .venv/.play
	$(BIN)/python -m shengji_table $(ARGS)

arena: .venv/.play
	$(BIN)/python -m agents.arena $(or $(ARGS),pretrained --against baseline)

test: lint
	$(BIN)/python -m pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/.dev lint-page
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

# The page's checks need Node, and nothing else does.
ifeq ($(shell command -v npm),)
lint-page format-page:
	@echo "Skipped: formatting, lint and types of the table's page, which need Node's npm on PATH"
else
lint-page format-page: node_modules/.package-lock.json
	npm run --silent $(@:-page=)
endif

format: .venv/.dev format-page
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

benchmark: .venv/.dev
	$(BIN)/python benchmarks/speed.py $(ARGS)

# The benchmark comes first, so that a missing GPU is an error and not a row of skipped tests.
gpu-check: .venv/.run
	$(BIN)/python benchmarks/gpu_speed.py
	$(BIN)/python -m pip install --quiet -c constraints.txt pytest
	$(BIN)/python -m pytest tests/train/test_cuda.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.play: requirements-play.txt pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt -r requirements-play.txt
	$(BIN)/python -m pip install --quiet --no-deps -e .
	touch $@

.venv/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c constraints.txt torch==2.13.0 -e .
	touch $@

.venv/.dev: .venv/.run
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --silent
