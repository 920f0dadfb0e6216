# Commands that need no installed ksid and touch no existing server.
#
#   PG_CONFIG=/path   use a private copy of that PostgreSQL
#   PG=18             use that major version from conda-forge (needs micromamba)

TASKS = demo test test-matrix lint format generated
.PHONY: $(TASKS)

export PG_CONFIG PG

# FILE=ids.csv loads a file of your own.
demo:
	@SANDBOX_INPUT="$$FILE" scripts/sandbox.sh scripts/demo.sh

# SUITES="unit regress pgtap server" chooses; VECTORS=dir adds known answers.
test:
	@SANDBOX_INPUT="$$VECTORS" scripts/sandbox.sh --needs test test/run.sh $(SUITES)

test-matrix:
	@test/matrix.sh $(VERSIONS)

lint:
	@scripts/lint.sh

format:
	@scripts/lint.sh --fix

# Rewrite the files that are derived from others.
generated:
	@scripts/generate.sh
