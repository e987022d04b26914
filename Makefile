PYTHON ?= python3
BIN := .venv/bin
# Wheels only, so that no dependency comes to need a compiler unnoticed.
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt \
	--only-binary :all:

.PHONY: run install test lint stress bench bench-learning openapi

run: install
	@$(BIN)/deciban serve $(ARGS)

install: .venv/.has-service

test: .venv/.has-test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: .venv/.has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

stress: .venv/.has-test
	$(BIN)/pytest --stress -m stress --numprocesses 4 --dist worksteal -rP --show-capture stdout $(ARGS)

bench: .venv/.has-bench
	$(BIN)/python -m tests.benchmarks $(ARGS)

bench-learning: .venv/.has-bench
	$(BIN)/python -m tests.benchmarks.sources $(DATA); sources=$$?; \
		$(BIN)/python -m tests.benchmarks.learning $(DATA) && exit $$sources

openapi: install
	$(BIN)/python -m deciban.api.openapi > openapi.yaml

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("Deciban needs Python 3.11 or later. Name one with PYTHON=.")'
	$(PYTHON) -m venv .venv

extras-test := [test]
extras-bench := [test,bench]

.venv/.has-%: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv ..."
	@$(PIP) --editable ".$(extras-$*)"
	@touch $@ .venv/.has-service
