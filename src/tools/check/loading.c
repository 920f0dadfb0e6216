/*
 * loading.c
 *		Tables that need this library for queries that would not load it.
 *
 * While it opens a table, the planner loads the library for a btree index on one
 * of our types, and for an index or statistics on a call that has our support function.
 */
#include "postgres.h"

#include "tools/check/check.h"

#define CALLS_OF_OURS \
	"(SELECT classid, objid, objsubid FROM pg_depend JOIN pg_proc p" \
	"  ON (refclassid, refobjid) = (p.tableoid, p.oid)" \
	" WHERE prosupport <> 0 AND (p.tableoid, p.oid) IN " MEMBERS ")"

/* Version 14 records what a generated column calls for the column, and later ones for its default. */
#define GENERATED_TIMES \
	"SELECT attrelid, attnum, attname, pg_get_expr(adbin, adrelid) AS call," \
	"  'A new connection reads the whole table for a condition on this column.' AS detail" \
	" FROM pg_attribute JOIN pg_attrdef d ON (adrelid, adnum) = (attrelid, attnum)" \
	" WHERE attgenerated = 's' AND atttypid = 'timestamptz'::regtype" \
	"  AND ((d.tableoid, d.oid, 0) IN (TABLE calls)" \
	"   OR ('pg_class'::regclass, attrelid, attnum) IN (TABLE calls))" \
	"  AND NOT EXISTS (SELECT FROM pg_depend WHERE refobjid = attrelid AND refobjsubid = attnum" \
	"   AND objid IN (SELECT indexrelid FROM pg_index WHERE indrelid = attrelid))"

/* The limits of a chunk are on the column itself, unless the hypertable has a function for them. */
#define UUID_HYPERTABLES \
	"SELECT DISTINCT p.attrelid, p.attnum, p.attname, format('%s.uuidv7_timestamp(%I)', $2, p.attname)," \
	"  'In a new connection, TimescaleDB can give wrong rows for a comparison of this column.'" \
	" FROM pg_constraint k JOIN pg_inherits ON inhrelid = conrelid" \
	"  JOIN pg_attribute c ON (c.attrelid, c.attnum) = (conrelid, conkey[1])" \
	"  JOIN pg_attribute p ON (p.attrelid, p.attname) = (inhparent, c.attname)" \
	" WHERE EXISTS (SELECT FROM pg_extension WHERE extname = 'timescaledb')" \
	"  AND conname ~ '^constraint_' AND c.atttypid = 'uuid'::regtype AND conbin::text !~ 'FUNCEXPR'"

static bool
is_preloaded(void)
{
	return strstr(GetConfigOption("shared_preload_libraries", false, false), "ksid") ||
		   strstr(GetConfigOption("session_preload_libraries", false, false), "ksid");
}

void
check_loading(const Checker *checker)
{
	if (is_preloaded())
		return;

	report_rows(
		checker, "library_not_loaded",
		"WITH calls AS " CALLS_OF_OURS " SELECT t.tableoid, t.oid, attnum::int, detail,"
		"  format('CREATE STATISTICS %s.%I ON (%s) FROM %s;', relnamespace::regnamespace,"
		"   relname || '_' || attname || '_stat', call, t.oid::regclass)"
		" FROM (" GENERATED_TIMES " UNION ALL " UUID_HYPERTABLES ") columns"
		"  JOIN pg_class t ON t.oid = attrelid"
		" WHERE relkind IN ('r', 'p') AND relpersistence <> 't'"
		"  AND t.oid NOT IN (SELECT inhrelid FROM pg_inherits)"
		"  AND NOT EXISTS (SELECT FROM pg_statistic_ext s"
		"   WHERE stxrelid = t.oid AND (s.tableoid, s.oid, 0) IN (TABLE calls))"
		"  AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = t.oid"
		"   AND (('pg_class'::regclass, indexrelid, 0) IN (TABLE calls)"
		"    OR indclass::oid[] && ARRAY(SELECT c.oid FROM pg_opclass c JOIN pg_am a ON a.oid = opcmethod"
		"     WHERE amname = 'btree' AND opcintype = ANY ($3))))");
}
