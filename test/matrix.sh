#!/usr/bin/env bash
# matrix.sh [VERSION...]: run "make test" on each major version of PostgreSQL.
#
# The installed server stands for its own version, and conda-forge supplies the others.
# SUITES and VECTORS mean what they do for "make test".
set -euo pipefail
cd "$(dirname "$0")/.."

supported=(14 15 16 17 18)
oldest=${supported[0]} newest=${supported[-1]}

[ $# -gt 0 ] || set -- "${supported[@]}"
for version in "$@"; do
	[[ $version =~ ^[0-9]+$ && $version -ge $oldest ]] || {
		echo "\"$version\" is not a supported major version; choose from ${supported[*]}." >&2
		exit 2
	}
done

installed=$("${PG_CONFIG:-pg_config}" --version 2>/dev/null | sed 's/[^0-9]*\([0-9]*\).*/\1/') || true
log=$(mktemp)
trap 'rm -f "$log"' EXIT
unset MAKEFLAGS MAKELEVEL MFLAGS # so that a PG= given to the outer make cannot win

all_passed=0 all_failed=0 report=()
for version in "$@"; do
	from_conda=$version upgrade_from='' status=0 started=$SECONDS
	[ "$version" != "$installed" ] || from_conda=''
	[ "$version" != "$newest" ] || upgrade_from=$oldest

	echo "==== PostgreSQL $version"
	PG=$from_conda OLD_PG=$upgrade_from make -s test 2>&1 | tee "$log" || status=$?

	# Only the last count is the total.  A run that breaks down counts as one failure.
	summary=$(grep -E '^[0-9]+ passed, [0-9]+ failed' "$log" | tail -n 1) || summary='0 passed, 0 failed'
	read -r passed _ failed _ skipped <<<"$summary"
	[[ $failed -gt 0 || ($status == 0 && $passed -gt 0) ]] || failed=1

	all_passed=$((all_passed + passed)) all_failed=$((all_failed + failed))
	report+=("PostgreSQL $version: $passed passed, $failed failed${skipped:+, $skipped} in $((SECONDS - started)) s")
done

printf '%s\n' '====' "${report[@]}" "$all_passed passed, $all_failed failed"
[ "$all_failed" = 0 ]
