# Commands that need no installed ksid and touch no existing server.
#
#   PG_CONFIG=/path   use a private copy of that PostgreSQL
#   PG=18             use that major version from conda-forge (needs micromamba)

TASKS = demo test test-assert test-differential test-matrix test-memory test-clients test-packages fuzz soak bench \
	test-cross test-migrations test-engines lint format generated dist deb
.PHONY: $(TASKS)

export PG_CONFIG PG

# FILE=ids.csv loads a file of your own; LAYOUT=discord says how to read its Snowflakes.
demo:
	@SANDBOX_INPUT="$$FILE" scripts/sandbox.sh --needs python3 scripts/demo.sh

# SUITES="unit regress pgtap server" chooses; VECTORS=dir adds known answers.
# The suite "internals" is the part of "server" that depends most on the server's version.
test:
	@SANDBOX_INPUT="$$VECTORS" scripts/sandbox.sh --in-memory --needs test \
		$(if $(filter server internals,$(or $(SUITES),server)),--released) test/run.sh $(SUITES)

# The same on a server built with assertions; PG=15, 17 or 18 chooses it.
test-assert:
	@test/assert.sh $(or $(PG),18)

# The time rewrite on against off; DIFFERENTIAL="--help" lists the options.
test-differential:
	@scripts/sandbox.sh --needs test $(filter --released,$(DIFFERENTIAL)) \
		scripts/python.sh test/differential/main.py $(DIFFERENTIAL)

test-matrix:
	@test/matrix.sh $(VERSIONS)

# The core's unit tests on ARM64, 32-bit ARM and big-endian s390x, under qemu-user.
test-cross:
	@test/unit/run.sh --cross

# The core under sanitizers, and the SQL suites against a sanitized library.
test-memory:
	@test/memory.sh

# CLIENTS="psycopg jdbc" chooses among the folders of examples/.
test-clients:
	@examples/run.sh $(CLIENTS)

# With TimescaleDB, pg_partman and pg_cron.
test-engines:
	@test/engines.sh

test-packages:
	@test/packages.sh

# Every conversion under load: two at full size, or all with MIGRATION_ALL=1.
test-migrations:
	@MIGRATION_USERS=300000 scripts/sandbox.sh --needs test \
		scripts/python.sh -m pytest -qs test/server/conversion/test_conversion_shop.py

# FUZZ_SECONDS for each target.
fuzz:
	@test/fuzz/run.sh $(or $(FUZZ_SECONDS),300)

# SOAK="--help" lists the options.
soak:
	@scripts/sandbox.sh --needs test scripts/python.sh test/soak.py $(SOAK)

# BENCH="--help" lists the options.
bench:
	@scripts/sandbox.sh --released --needs bench scripts/python.sh bench/main.py $(BENCH)

dist:
	@scripts/dist.sh

deb:
	@scripts/deb.sh

lint:
	@scripts/lint.sh

format:
	@scripts/lint.sh --fix

# Rewrite the files that are derived from others.
generated:
	@scripts/generate.sh
