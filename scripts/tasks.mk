# Commands that need no installed ksid and touch no existing server.
#
#   PG_CONFIG=/path   use a private copy of that PostgreSQL
#   PG=18             use that major version from conda-forge (needs micromamba)

TASKS = demo test test-assert test-differential test-matrix test-memory test-clients test-packages fuzz soak bench \
	test-cross test-migrations test-engines lint format generated dist deb
.PHONY: $(TASKS)

export PG_CONFIG PG

# FILE=ids.csv loads a file of your own; LAYOUT=discord says how to read its Snowflakes, and
# ENCODING=cp1252 its text.
demo:
	@SANDBOX_INPUT="$$FILE" scripts/sandbox.sh --needs demo scripts/demo.sh

# What pytest is given for each suite.
suite.unit = test/unit
suite.regress = test/server/test_regress.py
suite.pgtap = test/server/test_pgtap.py
suite.server = test/server
suite.feed = test/server/feed test/server/test_feeds.py
suite.planner = $(patsubst %,test/server/test_%.py,date_arithmetic default_partition differential estimates \
	generated lists lookups order plans rewrite row_movement)
suite.stored = $(patsubst %,test/server/test_%.py,dump pg_upgrade release update)
suite.internals = test/server --deselect test/server/test_concurrency.py::test_two_million \
	$(patsubst %,--ignore=test/server/test_%.py,clock demo_load packages_script partition_zones portable)

# SUITES="unit regress pgtap" chooses, and "server" is all but the first; VECTORS=dir adds known answers.
suites = $(or $(SUITES),unit server)
test:
	@SANDBOX_INPUT="$$VECTORS" scripts/sandbox.sh --in-memory --needs test $(if $(filter server feed stored internals,$(suites)),--released) \
		test/pytest.sh $(foreach name,$(suites),$(or $(suite.$(name)),$(wildcard $(name)),$(error There is no suite "$(name)")))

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
	@scripts/packages.sh build test cross
	@CROSS=1 scripts/python.sh -m pytest -q test/unit

# The core under sanitizers, and the SQL suites against a sanitized library.
test-memory:
	@test/memory.sh

# CLIENTS="python jdbc" chooses among the folders of clients/ and examples/.
test-clients:
	@clients/run.sh $(CLIENTS)

# With TimescaleDB, pg_partman and pg_cron.
test-engines:
	@test/engines.sh

test-packages:
	@test/packages.sh

# Every conversion under load: two at full size, or all with MIGRATION_ALL=1.  MIGRATION_USERS is that size.
test-migrations:
	@MIGRATION_USERS=$(or $(MIGRATION_USERS),300000) scripts/sandbox.sh --needs test \
		scripts/python.sh -m pytest -qs test/server/conversion/test_conversion_shop.py

# FUZZ_SECONDS for each target.
fuzz:
	@scripts/packages.sh build test fuzz
	@FUZZ_SECONDS=$(or $(FUZZ_SECONDS),300) scripts/python.sh -m pytest -q test/fuzz

# SOAK="--help" lists the options.
soak:
	@scripts/sandbox.sh --needs test scripts/python.sh test/soak.py $(SOAK)

# BENCH="--help" lists the options.
bench:
	@scripts/sandbox.sh --needs bench scripts/python.sh bench/main.py $(BENCH)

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
