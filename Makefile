PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint format demo-model

demo: .venv/demo.installed
	$(BIN)/brinell demo $(ARGS)

demo-model: .venv/dev.installed
	rm -rf runs/demo
	$(BIN)/python -m brinell.demo.training_set runs/demo/recordings
	$(BIN)/brinell train runs/demo/recordings/manifest.csv --out runs/demo/run
	cp runs/demo/run/model.onnx agent/brinell/demo/model.onnx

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
