PYTHON ?= python3
BIN := .venv/bin

.PHONY: check test lint bench

check: .venv/installed
	@$(BIN)/lemmata check

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed
	@$(BIN)/lemmata bench

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# The tests pin torch; the package itself accepts any version, or none.
.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet torch==2.13.0 --editable ".[dev]"
	touch $@
