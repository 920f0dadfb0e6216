/*
 * feeds.c
 *		Checks of the columns that a feed may follow.
 */
#include "postgres.h"

#include "utils/lsyscache.h"

#include "formats/coverage.h"
#include "generator/mark.h"
#include "tools/check/check.h"

#define STAMPS \
	"(SELECT t.* FROM pg_trigger t JOIN pg_proc p ON p.oid = tgfoid" \
	" WHERE proname = 'ksid_stamp' AND (p.tableoid, p.oid) IN " MEMBERS ")"

/* A subscription may name a partition or any table above it. */
static const char *const idle_stamps =
	"SELECT 'pg_trigger'::regclass, t.oid, 0,"
	"  CASE WHEN tgenabled = 'D' THEN 'It is disabled'"
	"    WHEN tgenabled = 'O' THEN 'It does not fire for the rows of the table''s subscription'"
	"    ELSE 'It fires only on a replica' END || ', so a feed misses those changes.',"
	"  format('ALTER TABLE %s ENABLE ALWAYS TRIGGER %I;', tgrelid::regclass, tgname)"
	" FROM " STAMPS " t JOIN pg_class c ON c.oid = tgrelid,"
	"  LATERAL (SELECT EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = c.oid"
	"    OR srrelid IN (SELECT pg_partition_ancestors(c.oid))) AS subscribed) s"
	" WHERE relkind = 'r' AND (tgenabled = 'D' OR tgenabled = CASE WHEN subscribed THEN 'O' ELSE 'R' END)"
	" ORDER BY tgrelid, tgname";

/* A column that a stamp sets, or whose table has one, is left out: the stamp is its cursor. */
static const char *const unstamped_columns =
	"SELECT c.tableoid, c.oid, attnum::integer, atttypid = ANY ($3)"
	" FROM pg_class c JOIN pg_attribute ON attrelid = c.oid JOIN pg_type t ON t.oid = atttypid"
	" WHERE relkind IN ('r', 'p') AND relpersistence <> 't' AND NOT relispartition AND attnum > 0"
	"  AND (atttypid = ANY ($3) OR 'uuid'::regtype IN (atttypid, typbasetype))"
	"  AND c.oid NOT IN (SELECT tgrelid FROM " STAMPS " s) ORDER BY 2, 3";

/* Nobody would follow a random uuid by its order, so of those columns only some are reported. */
static bool
seems_ordered(const char *generator)
{
	return strstr(generator, "v7") != NULL || strstr(generator, "ulid") != NULL ||
		   strstr(generator, "_generate_at") != NULL;
}

/* The planner refuses what it sees, but not a horizon that a client fetched and sent back. */
static void
check_coverage(const Checker *checker)
{
	const SPITupleTable *rows = run_query(checker, unstamped_columns);

	for (uint64 row = 0; row < rows->numvals; row++)
	{
		ObjectAddress column = result_object(rows, row);
		Oid generator = uncovered_generator(column.objectId, (AttrNumber) column.objectSubId, NULL);
		const char *name = get_func_name(generator);

		if (name != NULL && (DatumGetBool(result_value(rows, row, 3)) || seems_ordered(name)))
			report_problem(
				checker, "not_covered_by_horizon", column,
				psprintf(
					"Horizons are in use here, but none covers its default's %s(). To follow the table, use one of ksid's generators, or a column that ksid_stamp() sets.",
					name),
				NULL);
	}
}

void
check_feeds(const Checker *checker)
{
	Mark mark;

	report_rows(checker, "stamp_not_firing", idle_stamps);
	if (mark_peek(&mark) && mark.followed != 0)
		check_coverage(checker);
}
