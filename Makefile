PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP_INSTALL := $(BIN)/pip install --quiet --quiet --no-compile --disable-pip-version-check
ROLECALL_DATA ?= ../shared/data
export ROLECALL_DATA

.PHONY: install constraints demo test test-all lint heads results ablations speed faults

install: $(VENV)/installed-dev

$(VENV)/installed: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	@echo "Installing into $(VENV); the first time takes a few minutes."
	$(PIP_INSTALL) --constraint constraints.txt --editable .
	@touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(PIP_INSTALL) --constraint constraints.txt --editable '.[dev]'
	@touch $@

# Run it on the Python of .python-version, which installs Ray too.
constraints: install
	$(PIP_INSTALL) --upgrade --upgrade-strategy eager --editable '.[dev]'
	{ head -1 constraints.txt; $(BIN)/pip freeze --exclude rolecall; } > constraints.new
	mv constraints.new constraints.txt

demo: $(VENV)/installed
	$(BIN)/rolecall demo

PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

test: install
	$(PYTEST) -m "not slow"

test-all: install
	$(PYTEST)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict rolecall
	$(BIN)/lint-imports

speed: install
	$(BIN)/python benchmarks/speed.py

faults: install
	$(BIN)/pytest --verbose --capture=no --kills 50 tests/flows/test_faults.py

heads: install
	$(BIN)/rolecall train $(addprefix $(ROLECALL_DATA)/,wikievents rams geneva gum) data/model-written* \
		--recipe shipped --out out/heads
	cp out/heads/*.safetensors out/heads/model.json templates/heads/

GENEARL_GRIDS := $(addprefix genearl-,table1 table2 table3 table4 table5 table8 ideas)

results: install
	$(BIN)/rolecall benchmark m2e2 $(ROLECALL_DATA)/m2e2 --recipe m2e2 --out out/m2e2 --accept
	$(BIN)/rolecall benchmark photos $(ROLECALL_DATA)/photos/labelled.jsonl --out out/photos --accept
	$(BIN)/rolecall ablate benchmarks/ideas.yaml --out out/ideas
	for grid in $(GENEARL_GRIDS); do $(BIN)/rolecall ablate $$grid --out out/$$grid || exit; done
	$(BIN)/python benchmarks/results.py results out

ablations: install
	for grid in table2 table3 table4 table6 table7; do $(BIN)/rolecall ablate $$grid --out out/$$grid || exit; done
	$(BIN)/python benchmarks/results.py mmutf-results out
