#!/usr/bin/env bash
# build-sql.sh install|update: print that script, expanded from the fragments in sql/parts.
set -euo pipefail
cd "$(dirname "$0")/../sql/parts"
export LC_ALL=C # so that fragments are in one order everywhere

layout="layout snowflake_layout DEFAULT 'twitter'"
epoch="epoch timestamptz DEFAULT '2000-01-01 05:00+00'"

# expand FRAGMENT [NAME=VALUE ...]: print it with each @NAME@ replaced.
expand() {
	local fragment=$1 pair edits=()
	shift
	for pair in "$@" "LAYOUT=$layout" "EPOCH=$epoch" \
		'PURE=IMMUTABLE STRICT PARALLEL SAFE' 'GENERATOR=VOLATILE STRICT PARALLEL SAFE'; do
		edits+=(-e "s|@${pair%%=*}@|${pair#*=}|g")
	done
	sed "${edits[@]}" "$fragment.sql.in"
	echo
}

# operators LEFT RIGHT WIDTH: the six comparisons; private ones if the types differ.
operators() {
	local left=$1 right=$2 width=$3 test op commutator negator estimator comment
	while read -r test op commutator negator estimator comment; do
		local function=${left}_$test restrict=pg_catalog.${estimator}sel mark='' support='' flags=''
		if [ "$left" != "$right" ]; then
			function+=_$right mark='~' comment="internal: $op across ulid and uuid"
			[ "$test" != eq ] || support=' SUPPORT ksid_mixed_eq_support'
		elif [[ $estimator == scalar* ]]; then
			restrict=ksid_range_selectivity
		fi
		[ "$test" != eq ] || flags=', HASHES, MERGES'

		expand operator "LEFT=$left" "RIGHT=$right" "WIDTH=$width" "TEST=$test" \
			"FUNCTION=$function" "SUPPORT=$support" "OP=$mark$op$mark" \
			"COMMUTATOR=$mark$commutator$mark" "NEGATOR=$mark$negator$mark" \
			"RESTRICT=$restrict" "JOIN=pg_catalog.${estimator}joinsel" "FLAGS=$flags" \
			"COMMENT=$comment"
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

# id_type TYPE WIDTH COMMENT
id_type() {
	expand type "TYPE=$1" "SYMBOL=$1" "WIDTH=$2" "SEND=send$2" "COMMENT=$3"
	operators "$1" "$1" "$2"
	time_functions "$1" "$1"
	expand id-type "TYPE=$1" "WIDTH=$2"
	expand "$1"
}

version_1_0_0() {
	expand planner

	id_type ulid 16 'A ULID: 16 bytes, written as 26 digits of Crockford base 32. Also reads a UUID.'
	id_type ksuid 20 'A KSUID: 20 bytes, written as 27 digits of base 62.'
	id_type flake 16 'A Boundary Flake: 16 bytes, written as 1 to 22 digits of base 62.'

	operators ulid uuid 16
	operators uuid ulid 16
	expand ulid-uuid
	expand ulid-uuid-order FAMILY=ulid_ops METHOD=btree
	expand ulid-uuid-order FAMILY=ulid_minmax_ops METHOD=brin
	expand ulid-uuid-order FAMILY=ulid_minmax_multi_ops METHOD=brin

	for version in 6 7 8; do
		time_functions "uuidv$version" uuid
	done
	expand uuid

	expand type TYPE=snowflake_layout SYMBOL=layout WIDTH=14 SEND=layout_send \
		'COMMENT=The epoch, tick and fields of a Snowflake: a preset, a preset with an epoch, or a list of fields.'
	time_functions snowflake bigint "$layout" snowflake_layout
	expand snowflake

	time_functions simpleflake bigint "$epoch" timestamptz
	expand simpleflake

	expand mark
	expand tools
}

gist_and_gin() {
	expand gist-key WIDTH=16 KEY_WIDTH=32
	expand gist-key WIDTH=20 KEY_WIDTH=40
	expand gist-gin TYPE=ulid WIDTH=16
	expand gist-gin TYPE=ksuid WIDTH=20
	expand gist-gin TYPE=flake WIDTH=16
	expand ulid-uuid-order FAMILY=ulid_ops METHOD=gin
	expand uuid-classes
	expand without-overlaps
}

version_1_1_0() {
	expand time-order
	gist_and_gin
	for type in ulid ksuid flake; do
		expand id-text "TYPE=$type"
	done
	expand ulid-spelling
	expand drop-partitions
	expand check

	expand horizon-holders
	for pair in ulid:ulid ksuid:ksuid flake:flake uuidv{6,7,8}:uuid; do
		expand horizon "F=${pair%:*}" "TYPE=${pair#*:}" OPTION= OPTION_TYPE=
	done
	expand horizon F=snowflake TYPE=bigint "OPTION=$layout" OPTION_TYPE=snowflake_layout
	expand horizon F=simpleflake TYPE=bigint "OPTION=$epoch" OPTION_TYPE=timestamptz
}

# What the present version adds to the last release: the fragments in the folder of its name.
# Both scripts hold them, so they cannot differ.  A line "-- expand: COMMAND" in one first runs
# a function of this file.
additions() {
	local fragment command
	shopt -s nullglob
	for fragment in "$(../../scripts/version.sh)"/*.sql.in; do
		while read -ra command; do "${command[@]}"; done < <(sed -n 's/^-- expand: //p' "$fragment")
		expand "${fragment%.sql.in}"
	done
}

case "$*" in
install)
	expand header 'COMMAND=CREATE EXTENSION ksid'
	version_1_0_0
	version_1_1_0
	additions
	;;
update)
	expand header 'COMMAND=ALTER EXTENSION ksid UPDATE'
	expand note-update
	additions
	;;
*) echo "Usage: $0 install|update" >&2 && exit 2 ;;
esac | sed '$d'
