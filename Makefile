PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint format demo-model

demo: .venv/demo.installed
	$(BIN)/brinell demo $(ARGS)

test: .venv/dev.installed
	$(BIN)/pytest --numprocesses auto --dist loadfile $(ARGS)

lint: .venv/dev.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

format: .venv/dev.installed
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

.PRECIOUS: .venv/%.installed
.venv/%.installed: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
