# The first Python on the PATH that is new enough; override it with `make PYTHON=...`.
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11 python; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)
BIN := .venv/bin
SLOW := browser export/test_python_in_a_browser.py symbolic cli app/runtime theory/test_nets.py engine/test_against_mpmath.py

.PHONY: run quick test test-latest test-browsers test-libraries lint compiled chromium bench screenshots

run: .venv/installed
	$(BIN)/calib $(ARGS)

# For daily work: all but the browser, the random property tests and the slowest folders.
quick: lint compiled
	$(BIN)/pytest --numprocesses 2 --dist worksteal $(SLOW:%=--ignore tests/%) -m "not hypothesis" $(ARGS)

# At a low priority of their own, the tests leave the app's background workers a share of the cores.
test: .venv/installed-dev
	$(MAKE) --jobs 3 lint compiled chromium
	nice -n 12 $(BIN)/pytest --numprocesses 3 --dist worksteal $(ARGS)

# As a user's install: the wheel, away from the checkout, with the newest versions that pyproject.toml allows.
test-latest: chromium
	$(BIN)/python tests/latest.py $(ARGS)

test-browsers: .venv/installed-dev
	xvfb-run -a -s '-screen 0 1600x1000x24' $(BIN)/pytest tests/other_browsers $(ARGS)

# The reader of code against PyTorch, Keras, JAX and Optax themselves. They are large, so they get a place of their own.
test-libraries:
	$(PYTHON) -m venv .venv/libraries
	.venv/libraries/bin/pip install --quiet -r requirements.txt -e '.[libraries]'
	.venv/libraries/bin/pytest tests/libraries $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests start hundreds of processes, which may not be allowed to keep the bytecode that they make.
compiled: .venv/installed
	$(BIN)/python -m compileall -q calib_core pages

bench: chromium
	$(BIN)/python -m benchmarks $(ARGS)

chromium: .venv/installed-dev
	$(BIN)/python tests/browser/chromium.py

screenshots: chromium
	PYTHONPATH=. $(BIN)/python docs/screenshots.py

.venv/installed: pyproject.toml requirements.txt
	@test -n "$(PYTHON)" || { echo "Calib needs Python 3.11 or later." >&2; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet -r requirements.txt -e '.[dev]'
	touch $@
