PYTHON ?= python3
BIN := .venv/bin
# The minor version that the exercise names. A run on any other says so in its report.
NUMPY := numpy==$(shell sed -n 's/^numpy = "\(.*\)"/\1/p' exercises/perceptron/exercise.toml).*

.PHONY: demo test lint bench

demo: .venv/.product
	@$(BIN)/grader grade submissions/wrong/bias_overwritten.py || test $$? = 1

test: .venv/.tools
	$(BIN)/pytest

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/.tools
	$(BIN)/python -m benchmarks.peers

.venv/.product: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable . '$(NUMPY)'
	@touch $@

.venv/.tools: .venv/.product
	$(BIN)/pip install --quiet --editable '.[service,dev]'
	@touch $@
