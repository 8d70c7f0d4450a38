PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-all lint docs bench

demo: $(VENV)/.open
	@$(BIN)/ruleproof demo
	@echo "Here, that is: $(BIN)/ruleproof open"

test: $(VENV)/.test
	RULEPROOF_TEST_SEEDS=10 $(BIN)/pytest -q -n 2 -m "not slow" $(TESTS)

test-all: $(VENV)/.test
	$(BIN)/pytest -q -n 2 $(TESTS)

docs: $(VENV)/.test
	$(BIN)/python docs/refresh.py

lint: $(VENV)/.lint $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.bench $(VENV)/pyscm $(VENV)/pysubgroup $(VENV)/scorecards
	$(BIN)/python -m benchmarks $(ONLY)

$(VENV)/.base: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -e .
	@touch $@

$(VENV)/.%: $(VENV)/.base
	$(BIN)/pip install -q -e '.[$*]'
	@touch $@

# These peers need NumPy 1, so each gets an environment of its own.
$(VENV)/pyscm:
	$(PYTHON) -m venv $@
	$@/bin/pip install -q pyscm-ml

$(VENV)/pysubgroup:
	$(PYTHON) -m venv $@
	$@/bin/pip install -q pysubgroup

# imodels needs six, and numba to be fast, but asks for neither.
$(VENV)/scorecards:
	$(PYTHON) -m venv $@
	$@/bin/pip install -q imodels numba six optbinning
