# Needs Python 3.11 or later. Choose another interpreter with `make PYTHON=python3.12 demo`.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
# More processes than cores, as the service's tests wait much of the time.
JOBS ?= 4
# At the lowest priority, a worker's inductions cannot go lower, so no test waits long for one.
PYTEST := nice -n 19 $(BIN)/pytest --numprocesses $(JOBS) --dist loadgroup --no-loadscope-reorder

.PHONY: demo test test-all lint release-check install compiled clean

demo: .venv/installed
	$(BIN)/aspectstream demo $(ARGS)

install: .venv/installed

test: compiled
	$(PYTEST) -m "not release_check and not programs" $(ARGS)

# Also the tests that need Chromium, Prometheus, Meilisearch and docker-compose on PATH.
test-all: compiled
	$(PYTEST) -m "not release_check" $(ARGS)

# The tests start hundreds of processes, and where Python keeps no bytecode each would compile the source.
compiled: .venv/installed-dev
	@$(BIN)/python -m compileall -q models streams

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

release-check: compiled
	$(BIN)/pytest -m release_check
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
