#!/usr/bin/env bash
# matrix.sh [VERSION...]: run "make test" on each major version of PostgreSQL.
#
# The installed server stands for its own version, and conda-forge supplies the others up to
# 18.  19 comes from Debian experimental.
# SUITES and VECTORS mean what they do for "make test".
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/tally.sh

supported=(14 15 16 17 18 19)
oldest=${supported[0]} newest_from_conda=18
installed=$("${PG_CONFIG:-pg_config}" --version 2>/dev/null | sed 's/[^0-9]*\([0-9]*\).*/\1/') || true

[ $# -gt 0 ] || set -- "${supported[@]}"
for version in "$@"; do
	[[ $version =~ ^[0-9]+$ && $version -ge $oldest ]] || {
		echo "\"$version\" is not a supported major version; choose from ${supported[*]}." >&2
		exit 2
	}
done

unset MAKEFLAGS MAKELEVEL MFLAGS # so that a PG= given to the outer make cannot win

report=()
for version in "$@"; do
	from_conda=$version upgrade_from=''
	[ "$version" != "$installed" ] || from_conda=''

	# These two steps of pg_upgrade lead from the oldest version to the newest.
	[ "$version" -ne $newest_from_conda ] || upgrade_from=$oldest
	[ "$version" -le $newest_from_conda ] || upgrade_from=$newest_from_conda

	from_debian=()
	[ "${from_conda:-0}" -le $newest_from_conda ] || from_conda='' from_debian=(test/debian-server.sh "$version" --)

	echo "==== PostgreSQL $version"
	tally env PG="$from_conda" OLD_PG="$upgrade_from" "${from_debian[@]}" make -s test
	report+=("PostgreSQL $version: $outcome")
done

printf '%s\n' '====' "${report[@]}"
summarize
