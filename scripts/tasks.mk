# Commands that need no installed ksid and touch no existing server.
#
#   PG_CONFIG=/path   use a private copy of that PostgreSQL
#   PG=18             use that major version from conda-forge (needs micromamba), or 19 from Debian

TASKS = demo test test-assert test-differential test-matrix test-memory test-clients test-packages fuzz soak bench \
	test-cross test-migrations test-engines lint format generated record-release dist deb
.PHONY: $(TASKS)

export PG_CONFIG PG

pytest = scripts/python.sh -m pytest -q

# A test often waits for a server, so one process more than there are cores keeps them busy.
in_parallel = -n $$(($$(getconf _NPROCESSORS_ONLN) + 1)) --maxprocesses 8 --dist loadfile

# FILE=ids.csv loads a file of your own; LAYOUT=discord says how to read its Snowflakes, and
# ENCODING=cp1252 its text.
demo:
	@[ -r "$${FILE:-.}" ] || { echo "Cannot read $$FILE." >&2; exit 1; }
	@scripts/sandbox.sh --needs demo \
		--serve '--max_prepared_transactions=1 --ksid.node_id=1 --ksid.flake_worker_id=02:00:00:00:00:01' scripts/demo.sh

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
		$(pytest) $(in_parallel) $(foreach name,$(suites),$(or $(suite.$(name)),$(wildcard $(name)),$(error There is no suite "$(name)")))

# The same on a server built with assertions; PG=15, 17 or 18 chooses it.
test-assert:
	@FROM_DEBIAN='assert $(or $(PG),18)' $(MAKE) -s test

# The time rewrite on against off; DIFFERENTIAL="--help" lists the options.
test-differential:
	@scripts/sandbox.sh --needs test $(filter --released,$(DIFFERENTIAL)) \
		scripts/python.sh test/differential/main.py $(DIFFERENTIAL)

# The installed server stands for its own version.  Two steps of pg_upgrade lead from the oldest to the newest.
installed = $(shell $(PG_CONFIG) --version 2>/dev/null | sed 's/[^0-9]*\([0-9]*\).*/\1/')
upgrade_to.18 = 14
upgrade_to.19 = 18
test-matrix:
	@failed=; $(foreach major,$(or $(VERSIONS),14 15 16 17 18 19),echo "==== PostgreSQL $(major)"; \
		$(MAKE) -s test PG=$(filter-out $(installed),$(major)) OLD_PG=$(upgrade_to.$(major)) || failed="$$failed $(major)";) \
	[ -z "$$failed" ] || { echo "Failed on PostgreSQL$$failed." >&2; exit 1; }

# The core's unit tests on ARM64, 32-bit ARM and big-endian s390x, under qemu-user.
test-cross:
	@scripts/packages.sh build test cross
	@CROSS=1 $(pytest) test/unit

# The core under sanitizers, and the SQL suites against a sanitized library.
test-memory:
	@COPT="$$COPT -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer" \
		scripts/sandbox.sh --in-memory --needs test test/memory.sh $(pytest) $(in_parallel) test/unit \
		$(patsubst %,test/server/%.py,test_regress test_pgtap test_boundaries test_differential test_rewrite \
		feed/test_changed_tables feed/test_stamp)

# CLIENTS="python jdbc" chooses among the folders of clients/ and examples/.  JDBC needs a port.
test-clients:
	@scripts/packages.sh python3-pytest
	@port=$$(scripts/python.sh -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'); \
		scripts/sandbox.sh --serve "-h 127.0.0.1 -p $$port" env PGPORT=$$port $(pytest) -vvs test/test_clients.py

# With TimescaleDB, pg_partman and pg_cron.
test-engines:
	@FROM_DEBIAN='server 18 timescaledb partman cron' scripts/sandbox.sh --in-memory --needs test \
		$(pytest) --no-skips $(patsubst %,test/server/test_%.py,timescaledb pg_partman pg_cron) \
		test/server/test_differential.py::test_hypertables_give_the_rows_of_plain_tables

# Install the zip, a clone and the .deb, all of the last commit, over the last release, and update.
# That release has had its tests, and cannot be mended to please a newer compiler.  The tests replace
# the sandbox's own build of ksid, so that need not be optimized.
test-packages:
	@scripts/packages.sh git unzip build server deb test
	@rm -rf build/packages && git clone --quiet "file://$$PWD" build/packages/present
	@cd build/packages && cp -R present clone && git -C clone checkout --quiet --detach $(shell cat test/release/released.commit)
	@cd build/packages && cp -R clone released && COPT=-O0 DEB_BUILD_OPTIONS=nocheck $(MAKE) -sC released deb
	@$(MAKE) -sC build/packages/present dist deb
	@flags=$$COPT; PG= PG_CONFIG= COPT=-O0 SANDBOX_INPUT=build/packages scripts/sandbox.sh --in-memory \
		env COPT="$$flags" $(pytest) test/release/test_packages.py

# Every conversion under load: two at full size, or all with MIGRATION_ALL=1.  MIGRATION_USERS is that size.
test-migrations:
	@MIGRATION_USERS=$(or $(MIGRATION_USERS),300000) scripts/sandbox.sh --needs test \
		$(pytest) -s test/server/conversion/test_conversion_shop.py

# FUZZ_SECONDS for each target.
fuzz:
	@scripts/packages.sh build test fuzz
	@FUZZ_SECONDS=$(or $(FUZZ_SECONDS),300) $(pytest) test/fuzz

# SOAK="--help" lists the options.
soak:
	@scripts/sandbox.sh --needs test scripts/python.sh test/soak.py $(SOAK)

# BENCH="--help" lists the options.
bench:
	@scripts/sandbox.sh --needs bench scripts/python.sh bench/main.py $(BENCH)

# The source archive for PGXN, from the last commit.
dist:
	@[ -e .git ] || { echo "The archive is made from a commit, so this needs a git clone." >&2; exit 1; }
	@git diff --quiet HEAD -- ksid.control || { echo "Commit ksid.control first: it names the archive." >&2; exit 1; }
	@git diff --quiet HEAD || echo "Changes that are not committed are left out." >&2
	@git archive --format=zip --prefix=ksid-$(EXTVERSION)/ --output=ksid-$(EXTVERSION).zip HEAD
	@echo "Wrote ksid-$(EXTVERSION).zip"

deb:
	@scripts/deb.sh

lint:
	@scripts/packages.sh build server lint
	@$(pytest) -vvs test/test_lint.py

format:
	@scripts/packages.sh lint
	@scripts/python.sh test/test_lint.py

# Rewrite the files that are derived from others.  The speed of this server does not matter.
generated:
	@scripts/build-sql.sh
	@COPT=-O0 scripts/sandbox.sh --needs python3-psycopg --serve --timezone=UTC scripts/generate.sh

# Freeze this version's SQL scripts by recording their checksums.  One that is recorded is never replaced.
record-release:
	@! grep -qF -- --$(EXTVERSION).sql test/release/released.sha256 || \
		{ echo "Version $(EXTVERSION) is released, so its scripts are final. Raise the version in ksid.control." >&2; exit 1; }
	@$(MAKE) -s generated
	@sha256sum sql/ksid*--$(EXTVERSION).sql | tee -a test/release/released.sha256
