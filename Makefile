PYTHON ?= python3
BIN := .venv/bin
# The self-check is also tested with the IPython that Colab has.
COLAB_IPYTHON := ipython==7.34.0 backcall pickleshare decorator

.PHONY: demo test test-lowest windows-selfcheck lint verify benchmark

demo: .venv/.installed
	$(BIN)/numgrade demo

test: .venv/.installed
	$(BIN)/pytest -n auto --dist worksteal

# The same tests on the lowest versions that pyproject.toml allows. pip cannot choose those, and uv can.
LOWEST := .venv/lowest
test-lowest: .venv/.installed $(LOWEST)/.installed
	$(LOWEST)/bin/pytest -n auto --dist worksteal

# Not part of CI.
windows-selfcheck: .venv/.installed
	bash tests/windows_selfcheck.sh

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

verify: .venv/.installed
	$(BIN)/numgrade verify --seeds 2

benchmark: .venv/.installed
	$(BIN)/python -m compileall -q grader  # As pip does for an installed package.
	$(BIN)/python benchmarks/run.py

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	$(BIN)/pip install --quiet --no-deps --upgrade --target .venv/old-ipython $(COLAB_IPYTHON)
	touch $@

$(LOWEST)/.installed: pyproject.toml
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/pip install --quiet uv
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct --editable ".[cluster]"
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST) --editable ".[dev]"
	touch $@
