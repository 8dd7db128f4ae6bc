PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The frameworks take seconds to compile, and the tests start many processes.
unexport PYTHONDONTWRITEBYTECODE
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraints constraints.txt

.PHONY: demo test lint evals dev pins

demo: $(BIN)/uv  ## The whole story, with the base dependencies alone
	$(INSTALL) --editable .
	$(BIN)/groundwire demo

test: dev  ## Every test. Those that need Chromium, Prometheus or Node are skipped without it
	$(BIN)/pytest --numprocesses auto --dist loadfile --quiet

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

evals: dev  ## The examples' default suites
	cd examples/property_assistant && $(abspath $(BIN))/groundwire eval
	cd examples/metrics_narrator && $(abspath $(BIN))/groundwire eval

dev: $(BIN)/uv  ## Every extra and tool. Run it again after adding a source file
	$(INSTALL) --editable . --requirements pyproject.toml --all-extras --group dev

pins: $(BIN)/uv  ## Move constraints.txt to the newest versions
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --upgrade --no-header --no-annotate \
		--all-extras --group dev --output-file constraints.txt pyproject.toml

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
