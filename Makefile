PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
NODE_READY := tests/node/node_modules/ready

# These are installed with the package. make cannot name a file that has a space in its name.
SHIPPED := $(shell find notebooks data -type f ! -path '* *' ! -path '*/.*' ! -path '*__pycache__*')

# A notebook's cells share a kernel, so each file stays with one worker.
IN_PARALLEL := --numprocesses auto --maxprocesses 8 --dist loadfile

# Many tests start a new Python, which takes a second longer each time if it may keep no bytecode.
export PYTHONDONTWRITEBYTECODE :=
# Each of them would also start threads for NumPy's linear algebra, which only spin.
test fuzz-test oldest-test: export OPENBLAS_NUM_THREADS := 1

OLDEST := build/oldest
LITELLM := build/litellm
LITELLM_VERSION := 1.115.1
# A release drops the models that have retired, so their dates come from earlier ones.
FACTS_VERSIONS := $(foreach minor,60 70 80 85 90 95 98 99 100 101 102 103 104 105 106 108 109 110 111 112,1.$(minor).0) \
	$(LITELLM_VERSION)

.PHONY: demo test fuzz-test oldest-test lint lab refresh browser-test wheel-test litellm-test providers facts bench pin

demo: $(READY)
	@$(BIN)/councilsim sweep data/model-council.ts --overrides data/overrides -o build/sweep.csv
	@echo "Swept $$(($$(wc -l < build/sweep.csv) - 1)) cells into build/sweep.csv. One of them:"
	@$(BIN)/councilsim explain data/model-council.ts lens-draft both --overrides data/overrides --set review-on-codex | head -n 1
	@echo "A proposed change to the tables:"
	@$(BIN)/councilsim diff data/model-council.ts data/model-council-proposed.ts --overrides data/hosts | head -n 1
	@$(BIN)/councilsim report data/model-council.ts --overrides data/hosts --workload data/review.yaml -o build/report.html

test: $(READY) $(NODE_READY)
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/pytest -q $(IN_PARALLEL) -m "not fuzz"

fuzz-test: $(READY) $(NODE_READY)
	$(BIN)/pytest -q $(IN_PARALLEL) -m fuzz

# Stored outputs are from the pinned versions, so here the notebooks need only run.
oldest-test: $(READY) $(NODE_READY)
	$(BIN)/uv venv -q --clear --python $(BIN)/python $(OLDEST)
	grep -vE '^(pandas|numpy|pyarrow|contourpy|dask|distributed|pandas-stubs)==' requirements.txt > $(OLDEST)/pins.txt
	$(BIN)/uv pip install -q --python $(OLDEST) -c $(OLDEST)/pins.txt pandas==2.2.2 numpy==2.0.0 pyarrow==21.0.0 \
		".[lab,dask]" hypothesis mypy pytest-xdist simpy
	PATH="$(CURDIR)/$(OLDEST)/bin:$$PATH" $(OLDEST)/bin/pytest -q -o addopts= --nbval-lax -W error::FutureWarning $(IN_PARALLEL) \
		--ignore=tests/browser --ignore=tests/install --ignore=tests/real_litellm

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lab: $(READY)
	$(BIN)/jupyter lab --ip 127.0.0.1 --allow-root notebooks/1-who-runs-what.ipynb --notebook-dir .

refresh: $(READY)
	$(BIN)/councilsim refresh notebooks

browser-test: $(READY) $(NODE_READY)
	$(BIN)/pytest -q -o addopts= tests/browser

wheel-test: $(READY)
	$(BIN)/pytest -q -o addopts= tests/install

litellm-test: $(READY) $(LITELLM)/$(LITELLM_VERSION)
	$(BIN)/pytest -q -s -o addopts= tests/real_litellm

providers: $(LITELLM)/$(LITELLM_VERSION)
	LITELLM_LOCAL_MODEL_COST_MAP=True $(LITELLM)/bin/python tests/real_litellm/write_providers.py > build/providers.json
	mv build/providers.json councilsim/models/providers.json

facts: $(READY)
	for version in $(FACTS_VERSIONS); do \
		$(BIN)/pip download -q --no-deps --only-binary :all: -d build/wheels litellm==$$version || exit 1; \
	done
	$(BIN)/python tests/real_litellm/write_facts.py $(FACTS_VERSIONS:%=build/wheels/litellm-%-*.whl) > build/facts.csv
	mv build/facts.csv councilsim/models/facts.csv

bench: $(READY)
	$(BIN)/python -m benchmarks

pin: $(READY)
	$(BIN)/uv pip compile -q pyproject.toml --all-extras --universal --python-version 3.11 --no-header --no-annotate -o requirements.txt

$(READY): requirements.txt pyproject.toml $(SHIPPED)
	test -x $(BIN)/uv || ($(PYTHON) -m venv .venv && $(BIN)/pip install -q -c requirements.txt uv)
	$(BIN)/uv pip install -q --python $(BIN)/python -r requirements.txt --reinstall-package councilsim -e .
	touch $@

# LiteLLM is never a dependency, so it has an environment of its own.
$(LITELLM)/$(LITELLM_VERSION): | $(READY)
	$(BIN)/uv venv -q --clear --python $(BIN)/python $(LITELLM)
	$(BIN)/uv pip install -q --python $(LITELLM) litellm==$(LITELLM_VERSION)
	touch $@

# The tests ask Node what TypeScript files really hold. A lock file would name the registry.
$(NODE_READY): tests/node/package.json
	cd tests/node && npm install --no-package-lock --ignore-scripts --no-audit --no-fund --loglevel=error
	touch $@

demo: | build
build:
	mkdir -p build
