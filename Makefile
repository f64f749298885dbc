PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
RECORDED := tests/compatibility/surface/contract.binpb
PEER := .bench/peer/.ready

.PHONY: demo test test-fast test-model check format bench contract snapshots simulate

demo: $(READY)
	@home=$$(mktemp -d) && trap 'rm -rf "$$home"' EXIT && export MOOTHALL_HOME="$$home" && \
	ask() { $(BIN)/moothall ask "$$@" --model offline --short --no-stream && echo; } && \
	ask "Should we move our nightly batch jobs to a queue?" --id queue && \
	ask "How should we cache the product catalogue?" --protocol answer --id cache && \
	ask "Is this change ready to merge?" --protocol review --context tools/demo.diff --id refunds && \
	$(BIN)/moothall verify

# The tests start many processes. Where Python caches no bytecode, each would compile the source.
test: $(READY)
	$(BIN)/python -m compileall -q domain application adapters
	$(BIN)/pytest -n auto

# What to run after every edit. It starts no other process, and takes under a minute.
test-fast: $(READY)
	$(BIN)/pytest -q tests/unit tests/compatibility/test_released_protocols.py \
		$(patsubst %,tests/integration/test_%.py,door by_hand council dialectic protocols replay)

# Needs a real model: see "Testing against a real model" in docs/architecture.md.
test-model: $(READY)
	$(BIN)/pytest -m model -s

check: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	MYPYPATH=.venv/src $(BIN)/mypy --strict -p moothall
	MYPYPATH=.venv/src $(BIN)/mypy --strict tools
	$(BIN)/lint-imports --no-logo
	$(BIN)/buf lint proto
	$(BIN)/buf breaking proto --against $(RECORDED)

format: $(READY)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

bench: $(READY) $(PEER)
	@status=0; for bench in tests/benchmarks/bench_*.py; do \
		PYTHONPATH=tests $(BIN)/python $$bench || status=1; done; exit $$status

COUNT ?= 1000
FIRST ?= 0
simulate: $(READY)
	PYTHONPATH=tests $(BIN)/python -m simulation --count $(COUNT) --first $(FIRST) $(ARGS)

contract: $(READY)
	$(BIN)/python tools/write_contract.py
	$(BIN)/buf build proto --exclude-source-info --as-file-descriptor-set -o proto/contract.binpb

snapshots: contract
	$(BIN)/buf breaking proto --against $(RECORDED)
	cp proto/contract.binpb $(RECORDED)
	$(BIN)/python tests/compatibility/surface.py

bench-%: $(READY)
	PYTHONPATH=tests $(BIN)/python tests/benchmarks/bench_$*.py $(ARGS)

bench-peer: $(PEER)

# debate-hall-mcp needs version 1 of the MCP SDK, so it cannot share our environment.
$(PEER):
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet debate-hall-mcp==0.5.0
	touch $@

# mypy cannot follow setuptools' package-dir mapping, so it reads a folder of links.
$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	PYTHONWARNINGS="ignore:Editable installation" \
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	mkdir -p .venv/src/moothall
	for layer in domain application adapters proto; do ln -sfn ../../../$$layer .venv/src/moothall/$$layer; done
	touch $@
