#!/usr/bin/env bash
# Test ksid with TimescaleDB, pg_partman and pg_cron, as Debian's unstable suite has them.
# Any arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ "${1:-}" != --in-sandbox ]; then
	exec test/debian-server.sh 18 timescaledb partman cron -- \
		scripts/sandbox.sh --in-memory --needs test test/engines.sh --in-sandbox "$@"
fi
shift

# The tests skip an extension that is missing, which here would hide a fault.
ls "$(pg_config --sharedir)"/extension/{timescaledb,pg_partman,pg_cron}.control >/dev/null
exec scripts/python.sh -m pytest -q -rfEs "$@" test/server/test_{timescaledb,pg_partman,pg_cron}.py \
	test/server/test_differential.py::test_hypertables_give_the_rows_of_plain_tables
