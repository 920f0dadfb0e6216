#!/usr/bin/env bash
# Write the present version's SQL scripts.  The update is the fragments in sql/parts/VERSION, and
# the install script is the last release's and then those same fragments, so they cannot differ.
set -euo pipefail
shopt -s nullglob inherit_errexit
cd "$(dirname "$0")/../sql/parts"
export LC_ALL=C # so that fragments are in one order everywhere

# expand FRAGMENT [NAME=VALUE ...]: print it after an empty line, with each @NAME@ replaced.
expand() {
	local fragment=$1 pair edits=()
	shift
	for pair in "$@" 'PURE=IMMUTABLE STRICT PARALLEL SAFE' 'GENERATOR=VOLATILE STRICT PARALLEL SAFE'; do
		edits+=(-e "s|@${pair%%=*}@|${pair#*=}|g")
	done
	echo
	sed "${edits[@]}" "$fragment.sql.in"
}

# operators TYPE WIDTH: the six comparisons.
operators() {
	local test op commutator negator estimator comment
	while read -r test op commutator negator estimator comment; do
		local restrict=pg_catalog.${estimator}sel flags=''
		[[ $estimator != scalar* ]] || restrict=ksid_range_selectivity
		[ "$test" != eq ] || flags=', HASHES, MERGES'

		expand operator "LEFT=$1" "RIGHT=$1" "WIDTH=$2" "TEST=$test" "FUNCTION=$1_$test" SUPPORT= \
			"OP=$op" "COMMUTATOR=$commutator" "NEGATOR=$negator" "RESTRICT=$restrict" \
			"JOIN=pg_catalog.${estimator}joinsel" "FLAGS=$flags" "COMMENT=$comment"
	done <<-END
		eq =  =  <> eq       Equal.
		ne <> <> =  neq      Not equal.
		lt <  >  >= scalarlt Less than, bytewise: older.
		le <= >= >  scalarle Less than or equal.
		ge >= <= <  scalarge Greater than or equal.
		gt >  <  <= scalargt Greater than, bytewise: newer.
	END
}

# time_functions FORMAT TYPE [OPTION OPTION_TYPE]
time_functions() {
	expand time "F=$1" "TYPE=$2" "OPTION=${3:+, $3}" "OPTION_TYPE=${4:+, $4}"
}

# horizon_function FORMAT TYPE
horizon_function() {
	expand horizon "F=$1" "TYPE=$2" OPTION= OPTION_TYPE=
	echo "ALTER FUNCTION $1_horizon() SUPPORT ksid_timestamp_support;"
}

# id_type TYPE WIDTH COMMENT...
id_type() {
	expand type "TYPE=$1" "SYMBOL=$1" "WIDTH=$2" "SEND=send$2" "COMMENT=${*:3}"
	operators "$1" "$2"
	time_functions "$1" "$1"
	expand id-type "TYPE=$1" "WIDTH=$2"
}

version=$(../../scripts/version.sh)
released=$(sed -n 's|.*  sql/ksid--\([0-9.]*\)\.sql$|\1|p' ../../test/release/released.sha256)
previous=$(grep -vxF "$version" <<<"$released" | sort -V | tail -n 1)

# A line "-- expand: COMMAND" in a fragment first runs one of the functions above.
added=$(for fragment in "$version"/*.sql.in; do
	while read -ra command; do "${command[@]}"; done < <(sed -n 's/^-- expand: //p' "$fragment")
	expand "${fragment%.sql.in}"
done)
install=$(sed 's/@COMMAND@/CREATE EXTENSION ksid/' header.sql.in && sed '1,/^\\echo/d' "../ksid--$previous.sql")
update=$(sed 's/@COMMAND@/ALTER EXTENSION ksid UPDATE/' header.sql.in && expand note-update)

if ! grep -qxF "$version" <<<"$released"; then
	printf '%s\n' "$install" "$added" >"../ksid--$version.sql"
	printf '%s\n' "$update" "$added" >"../ksid--$previous--$version.sql"
elif ! printf '%s\n' "$install" "$added" | diff -u "../ksid--$version.sql" -; then
	echo "Version $version is released, so its scripts cannot change. Raise the version in ksid.control: see sql/README.md." >&2
	exit 1
fi
