PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

# The tests start hundreds of processes, each several times slower with no cached bytecode.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo demo-lowest test test-slow bench check format install pins

demo: install
	$(BIN)/forecast-ledger demo $(ARGS)

# Shows that the lowest versions which pyproject.toml allows do work.
demo-lowest: | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(VENV)/lowest
	$(BIN)/uv pip install --quiet --python $(VENV)/lowest --resolution lowest-direct -e .
	$(VENV)/lowest/bin/forecast-ledger demo --exit

test: install
	$(BIN)/pytest -n auto --maxprocesses 4 -m 'not slow' $(ARGS)

test-slow: install
	$(BIN)/pytest -n auto --maxprocesses 4 -m slow $(ARGS)

bench: install
	$(BIN)/python -m bench $(or $(ARGS),ratios)

check: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: install
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml requirements-dev.txt | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python -c requirements-dev.txt -e '.[dev]'
	touch $@

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c requirements-dev.txt uv

# Brings the pinned development versions into line with pyproject.toml.
pins: | $(BIN)/uv
	$(BIN)/uv pip compile --quiet pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-annotate --custom-compile-command 'make pins' -o requirements-dev.txt
