# Each target sets up what it needs in .venv. PYTHON names the interpreter; ARGS is passed on.
PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
MCP := .venv/mcp-servers
PEERS := .venv/peers
MCP_PIP := $(MCP)/py/bin/python -m pip install --quiet --disable-pip-version-check
MCP_NPM := npm install --silent --no-audit --no-fund --ignore-scripts --prefix $(MCP)

.PHONY: run test test-real test-mcp lint bench docs

run: .venv/.has-app
	@$(BIN)/satchel $(ARGS)

# Every child process would compile the source again, if the caller had turned bytecode off.
# A third process uses the time in which the tests of the screen wait.
test: .venv/.has-test
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --quiet --numprocesses 3 --dist worksteal $(ARGS)

# Downloads a 270 MB model, and runs the three adapters against llama.cpp's server.
test-real: .venv/.has-test
	$(BIN)/pytest --quiet -m real_model tests/real_model $(ARGS)

# Runs the reference time and filesystem servers. It needs Node.js.
test-mcp: .venv/.has-test $(MCP)/.for-tests
	$(BIN)/pytest --quiet -m real_servers tests/real_servers $(ARGS)

lint: .venv/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

BENCHMARKS ?= policies qasper retrieval library claims research table mcp_schemas extraction pdfs estimates speed stopping peers
bench: .venv/.has-test .venv/.has-bench $(if $(filter mcp_schemas,$(BENCHMARKS)),$(MCP)/.for-bench) \
		$(if $(filter peers,$(BENCHMARKS)),$(PEERS)/.made)
	@$(BIN)/python -m compileall -q agent store themes tui
	@for name in $(BENCHMARKS); do $(BIN)/python -m tests.benchmarks.$$name || exit 1; echo; done

# Rewrites the generated tables in docs/, and the screenshot.
docs: .venv/.has-test
	$(BIN)/python -m tests.manual

$(MCP)/.for-tests: .venv/.made
	$(BIN)/python -m venv $(MCP)/py
	$(MCP_PIP) mcp-server-time==2026.10.19
	$(MCP_NPM) @modelcontextprotocol/server-filesystem@2026.8.31
	@touch $@

$(MCP)/.for-bench: $(MCP)/.for-tests
	$(MCP_PIP) mcp-server-git==2026.10.19
	$(MCP_NPM) @modelcontextprotocol/server-memory@2026.8.31 @modelcontextprotocol/server-everything@2026.8.31 \
		@modelcontextprotocol/server-github@2025.4.8 @notionhq/notion-mcp-server@2.5.2
	@touch $@

$(PEERS)/.made: .venv/.made
	@node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)' || { echo "pi needs Node.js 22 or later."; exit 1; }
	$(BIN)/python -m venv $(PEERS)/py
	$(PEERS)/py/bin/python -m pip install --quiet --disable-pip-version-check llm==0.36
	npm install --silent --no-audit --no-fund --ignore-scripts --omit=optional --prefix $(PEERS) @earendil-works/pi-coding-agent@1.11.0
	@touch $@

.venv/.made:
	@test -n "$(PYTHON)" || { echo "Satchel needs Python 3.11 or later. Install it, or set PYTHON."; exit 1; }
	$(PYTHON) -m venv .venv
	@touch $@

.venv/.has-app: pyproject.toml constraints.txt .venv/.made
	@echo "Installing Satchel into .venv, which takes a minute the first time."
	@$(PIP) --editable .
	@touch $@

.venv/.has-%: pyproject.toml constraints.txt .venv/.made
	$(PIP) --editable '.[$*]'
	@touch $@ .venv/.has-app
