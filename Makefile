PYTHON ?= python3
BIN := .venv/bin

.PHONY: check test lint bench gpu

# The longest proofs take half of their default time limit on a fast machine.
check: .venv/installed
	@$(BIN)/lemmata check --timeout 60

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	@$(BIN)/lemmata bench

# The first line fails where there is no GPU, so that skipped tests cannot pass for a result.
gpu: .venv/installed-dev
	$(BIN)/lemmata check cross.torch --device cuda
	$(BIN)/pytest -m gpu
	$(BIN)/lemmata bench gpu

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# The tests pin torch; the package itself accepts any version, or none.
.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet torch==2.13.0 --editable ".[dev,vision,cluster]"
	touch $@
