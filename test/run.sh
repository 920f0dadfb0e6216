#!/usr/bin/env bash
# run.sh [SUITE...]: the tests behind "make test".  Runs inside sandbox.sh.
set -euo pipefail
source scripts/server.sh
source scripts/tally.sh

skipped=0
log=$(mktemp)

count() {
	grep -cE "$1" "$log" || true
}

# Each suite writes to $log, and then adds its counts to the totals.

suite_unit() {
	test/unit/run.sh >"$log" 2>&1 || status=1
	grep -v '^ok' "$log" || true
	passed=$((passed + $(count '^ok'))) failed=$((failed + $(count '^not ok')))
}

suite_regress() {
	[ -n "${PGHOST:-}" ] || start_server jit=off
	make --no-print-directory -s installcheck bindir="$(dirname "$(command -v psql)")" 2>&1 | tee "$log" || status=1
	if [ -s regression.diffs ]; then
		head -n 200 regression.diffs
		cp -R regression.diffs results "$KSID_OUTPUT"
	fi
	passed=$((passed + $(count '^ok |\.\.\. ok'))) failed=$((failed + $(count '^not ok |\.\.\. FAILED')))
}

suite_pgtap() {
	[ -n "${PGHOST:-}" ] || start_server jit=off
	createdb pgtap
	psql -Xq -d pgtap -c 'CREATE EXTENSION ksid' -c 'CREATE EXTENSION pgtap' -c 'CREATE EXTENSION amcheck'
	pg_prove --verbose -d pgtap test/pgtap/*.sql >"$log" 2>&1 || status=1
	grep -vE '^(ok|1\.\.)' "$log" || true
	passed=$((passed + $(count '^ok [0-9]'))) failed=$((failed + $(count '^not ok')))
}

suite_server() {
	test/pytest.sh --junit-xml="$log" "$@" test/server || status=1
	local all bad skip
	all=$(sed -n 's/.*<testsuite .* tests="\([0-9]*\)".*/\1/p' "$log")
	bad=$({ grep -oE '<(failure|error) ' "$log" || true; } | wc -l)
	skip=$({ grep -o '<skipped ' "$log" || true; } | wc -l)
	passed=$((passed + ${all:-0} - bad - skip)) failed=$((failed + bad)) skipped=$((skipped + skip))
}

# The server suite, without the slower tests of what uses only the server's stable interfaces.
suite_internals() {
	suite_server --deselect test/server/test_concurrency.py::test_two_million \
		--ignore=test/server/test_{clock,demo_load}.py \
		--ignore=test/server/test_{packages_script,partition_zones,portable}.py
}

[ $# -gt 0 ] || set -- unit regress pgtap server
for suite in "$@"; do
	declare -F "suite_$suite" >/dev/null || {
		echo "There is no suite \"$suite\"; choose from unit, regress, pgtap, server and internals." >&2
		exit 2
	}
	echo "== $suite"
	status=0 failed_before=$failed
	"suite_$suite"

	# A suite that breaks down has failed, though it may have counted no failure.
	[[ $status == 0 || $failed -gt $failed_before ]] || failed=$((failed + 1))
done

summarize "$skipped"
