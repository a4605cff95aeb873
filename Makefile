# Needs Python 3.11 or later. Choose another interpreter with `make PYTHON=python3.12 demo`.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test test-all lint wheel-check install clean

demo: .venv/installed
	$(BIN)/aspectstream demo $(ARGS)

install: .venv/installed

test: .venv/installed-dev
	$(BIN)/pytest -m "not programs" $(ARGS)

# Also the tests that need Chromium, Prometheus, Meilisearch and docker-compose on PATH.
test-all: .venv/installed-dev
	$(BIN)/pytest $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

wheel-check: .venv/installed-dev
	$(BIN)/python -m tests.installation wheel

clean:
	rm -rf .venv build dist

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: run make PYTHON=/path/to/python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv; this takes a minute or two."
	$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv; this takes a minute or two."
	$(INSTALL) --editable ".[dev]"
	@touch .venv/installed $@
