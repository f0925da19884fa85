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
test fuzz-test: export OPENBLAS_NUM_THREADS := 1

GITHUB_TOOLS := build/github
LITELLM := build/litellm
LITELLM_VERSION := 1.116.0
# A release drops the models that have retired, so their dates come from earlier ones. Some have no wheel for 3.15, but they are only unzipped.
FACTS_VERSIONS := $(foreach minor,60 70 80 85 90 95 98 99 100 101 102 103 104 105 106 108 109 110 111 112,1.$(minor).0) \
	1.115.1 $(LITELLM_VERSION)

.PHONY: demo test fuzz-test lint lab refresh browser-test wheel-test workflow-test litellm-test providers facts bench pin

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

workflow-test: $(READY) $(GITHUB_TOOLS)/bin/actionlint
	PATH="$(CURDIR)/$(GITHUB_TOOLS)/bin:$$PATH" $(BIN)/pytest -q -o addopts= tests/workflow

litellm-test: $(READY) $(LITELLM)/$(LITELLM_VERSION)
	$(BIN)/pytest -q -s -o addopts= tests/real_litellm

providers: $(LITELLM)/$(LITELLM_VERSION)
	LITELLM_LOCAL_MODEL_COST_MAP=True $(LITELLM)/bin/python tests/real_litellm/write_providers.py > build/providers.json
	mv build/providers.json councilsim/models/providers.json

facts: $(READY)
	for version in $(FACTS_VERSIONS); do \
		$(BIN)/pip download -q --no-deps --python-version 3.13 --only-binary :all: -d build/wheels litellm==$$version || exit 1; \
	done
	$(BIN)/python tests/real_litellm/write_facts.py $(FACTS_VERSIONS:%=build/wheels/litellm-%-*.whl) > build/facts.csv
	mv build/facts.csv councilsim/models/facts.csv

bench: $(READY)
	$(BIN)/python -m benchmarks

pin: $(READY)
	$(BIN)/uv pip compile -q pyproject.toml --all-extras --universal --upgrade --python-version $$(cat .python-version) --no-header --no-annotate -o requirements.txt

$(READY): requirements.txt pyproject.toml $(SHIPPED)
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 15) or sys.exit("councilsim needs Python 3.15. Name it with PYTHON=.")'
	test -x $(BIN)/uv || ($(PYTHON) -m venv .venv && $(BIN)/pip install -q -c requirements.txt uv)
	$(BIN)/uv pip install -q --python $(BIN)/python -r requirements.txt --reinstall-package councilsim -e .
	touch $@

# LiteLLM is never a dependency, so it has an environment of its own.
$(LITELLM)/$(LITELLM_VERSION): | $(READY)
	$(BIN)/uv venv -q --clear --python $(BIN)/python $(LITELLM)
	$(BIN)/uv pip install -q --python $(LITELLM) litellm==$(LITELLM_VERSION)
	touch $@

$(GITHUB_TOOLS)/bin/actionlint:
	micromamba create -q -y -p $(CURDIR)/$(GITHUB_TOOLS) -c conda-forge actionlint shellcheck gh

# The tests ask Node what TypeScript files really hold. A lock file would name the registry.
$(NODE_READY): tests/node/package.json
	cd tests/node && npm install --engine-strict --no-package-lock --ignore-scripts --no-audit --no-fund --loglevel=error
	touch $@

demo: | build
build:
	mkdir -p build
