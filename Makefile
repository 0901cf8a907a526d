PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint verify benchmark

demo: .venv/.installed
	$(BIN)/numgrade demo

test: .venv/.installed
	$(BIN)/pytest -n auto --dist worksteal

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

verify: .venv/.installed
	$(BIN)/numgrade verify --seeds 2

benchmark: .venv/.installed
	$(BIN)/python benchmarks/run.py

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
