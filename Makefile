# Every target makes .venv from requirements.lock if it is missing or the lock or the Python has changed.
PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
VENV := .venv/pyvenv.cfg
READY := .venv/.installed
PEERS := .venv/.peers-installed

.PHONY: run test bench lint lock

run: $(READY)
	$(BIN)/detectcore app $(ARGS)

# One thread each for the numerical libraries, since the tests already run side by side.
test: $(READY)
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile -rs $(ARGS)

bench: $(READY) $(PEERS)
	$(if $(DATA),,$(error Name the folder of rating logs: make bench DATA=path [ONLY="name ..."]))
	$(BIN)/python -m tests.benchmarks "$(DATA)" $(ONLY)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

lock: $(VENV)
	$(BIN)/pip install --quiet --dry-run --ignore-installed --report .venv/resolved.json ".[dev]"
	$(BIN)/python .ci/write_lock.py .venv/resolved.json requirements.lock

$(READY): requirements.lock pyproject.toml $(VENV)
	@echo "Installing into .venv. On Linux this downloads about 3 GB, most of it for torch, and happens once."
	$(BIN)/pip install --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

# Only the benchmarks need the tools that they compare with, so those are not in the lock.
$(PEERS): $(READY)
	$(BIN)/pip install --quiet --constraint requirements.lock --editable ".[bench]"
	touch $@

$(VENV): .python-version
	@$(PYTHON) --version || { echo "Install Python $$(cat .python-version), or name it: make PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv --clear .venv
