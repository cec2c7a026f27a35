PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo lint test docs wheel benchmark

demo: .venv/installed
	$(BIN)/airtail demo --out airtail-demo

docs: .venv/installed-for-tests
	$(BIN)/sphinx-build -q --fail-on-warning --fresh-env docs build/docs

lint: .venv/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: lint docs
	$(BIN)/pytest -q -n 2 --dist loadfile

wheel: | $(BIN)/uv
	.ci/wheel

benchmark: .venv/installed-for-tests
	$(BIN)/python -m benchmarks

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q uv

# Where Python may not write bytecode, an uncompiled import takes three times as long, at every start.
.venv/installed: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install -q --compile-bytecode --python $(BIN)/python -e .
	touch $@

.venv/installed-for-tests: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install -q --compile-bytecode --python $(BIN)/python -e '.[dask]' --group test
	touch $@
