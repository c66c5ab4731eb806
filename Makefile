# Each target sets up what it needs. Choose an interpreter with, for example, make test PYTHON=python3.13.
PYTHON ?= python3
NODE_PACKAGES := @biomejs/biome@2.6.9 axe-core@4.14.1
SCRIPTS := $(wildcard templates/*.js)

BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
export PATH := $(PATH):$(CURDIR)/.tools/bin
# The tests fill every core, where OpenBLAS's idle threads would only spin.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4

# macOS finds Homebrew's Pango only through this variable, and drops it from a shell's environment.
ifeq ($(shell uname),Darwin)
WITH_PANGO := DYLD_FALLBACK_LIBRARY_PATH="$$(brew --prefix)/lib"
endif

.PHONY: demo test quick lint install install-dev generated constraints

demo: install
	$(WITH_PANGO) $(BIN)/evidence-gen demo

test: install-dev
	@sh scripts/system-packages.sh pango chromium firefox webkit
	$(WITH_PANGO) $(PYTEST) $(ARGS)

quick: install-dev
	$(WITH_PANGO) $(PYTEST) -m 'not slow' $(ARGS)

lint: install-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(if $(SCRIPTS),node_modules/.bin/biome lint --error-on-warnings $(SCRIPTS))

install: .venv/installed
	@sh scripts/system-packages.sh pango
	@$(BIN)/python -m compileall -q evidence_gen examples

install-dev: .venv/installed-dev node_modules/installed
	@$(BIN)/python -m compileall -q evidence_gen examples

generated: install
	$(BIN)/python scripts/generate.py

# Pins the newest versions that pyproject.toml allows. Run it with the oldest supported Python.
constraints:
	$(PYTHON) -m venv --clear build/constraints
	build/constraints/bin/pip install --quiet --upgrade setuptools '.[dev]'
	echo '# Every Python package, pinned. Renew with: make constraints' > constraints.txt
	build/constraints/bin/pip list --format freeze --exclude evidence-gen --exclude pip >> constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo 'Python 3.11 or later is needed. Name one, as in: make PYTHON=python3.11' >&2; exit 1; }
	@PYTHON='$(PYTHON)' sh scripts/system-packages.sh venv
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) setuptools
	$(INSTALL) --no-build-isolation --editable .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) setuptools
	$(INSTALL) --no-build-isolation --editable '.[dev]'
	@touch .venv/installed $@

node_modules/installed: Makefile
	@sh scripts/system-packages.sh npm
	npm install --prefix . --no-save --no-package-lock --no-audit --no-fund --ignore-scripts $(NODE_PACKAGES)
	@touch $@
