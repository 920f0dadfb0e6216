/*
 * columns.c
 *		Checks of the columns that hold IDs: their defaults, and the times in them.
 *
 * A uuid or bigint column is known to hold IDs, and of which format, only by its
 * default.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "tools/check/check.h"
#include "core/layout.h"
#include "formats/column_default.h"
#include "generator/citus_node.h"
#include "settings.h"

#define WARNING_BEFORE_END ((int64) 5 * SECS_PER_YEAR * USECS_PER_SEC)

/* A column whose comment has this sentence is known to hold such IDs, and is not reported. */
#define NO_TIME_NOTE "Some IDs here hold no real time."

typedef enum ColumnField
{
	COLUMN_DEFAULT = 3, /* after the three of the object */
	COLUMN_OWN_TYPE,	/* ulid, ksuid, flake or a domain over one; otherwise null */
	COLUMN_SHARES_DEFAULT,
	COLUMN_IS_KEY,
	COLUMN_IS_READABLE,
	COLUMN_NAME,
	COLUMN_COMMENT
} ColumnField;

/*
 * A partition's default and comment are left to its root.  The test for reading
 * statistics is that of pg_stats.
 */
static const char *const candidate_columns =
	"SELECT c.tableoid, c.oid, a.attnum::integer, coalesce(adbin, typdefaultbin),"
	"  CASE WHEN a.atttypid = ANY ($3) THEN a.atttypid END,"
	"  root.attrelid <> c.oid AND (root.atthasdef OR adbin IS NULL),"
	"  EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisunique AND a.attnum = ANY (indkey))"
	"    OR EXISTS (SELECT FROM pg_partitioned_table"
	"      WHERE partrelid = root.attrelid AND root.attnum = ANY (partattrs)),"
	"  has_column_privilege(c.oid, a.attnum, 'SELECT') AND NOT row_security_active(c.oid),"
	"  format('%s.%I', root.attrelid::regclass, a.attname),"
	"  (SELECT description FROM pg_description"
	"    WHERE (objoid, classoid, objsubid) = (root.attrelid, c.tableoid, root.attnum))"
	" FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid JOIN pg_type t ON t.oid = a.atttypid"
	"  LEFT JOIN pg_attrdef ON (adrelid, adnum) = (c.oid, a.attnum),"
	"  LATERAL (SELECT attrelid, attnum, atthasdef FROM pg_attribute WHERE attname = a.attname"
	"    AND attrelid = CASE WHEN relispartition THEN pg_partition_root(c.oid)::oid ELSE c.oid END"
	"    LIMIT 1) root"
	" WHERE relkind IN ('r', 'p', 'f', 'm') AND relpersistence <> 't' AND a.attnum > 0"
	"  AND (a.atttypid = ANY ($3) OR a.atthasdef OR typdefaultbin IS NOT NULL)"
	" ORDER BY 2, 3";

typedef struct DefaultSearch
{
	const Checker *checker;
	ObjectAddress column;
	bool role_has_node;
} DefaultSearch;

/* Does this call of a generator take its node from ksid.node_id? */
static bool
needs_node(const GeneratorCall *call)
{
	return call->kind == &snowflake_kind && call->format.fields[SNOWFLAKE_NODE].bits > 0 &&
		   IsA(lsecond(call->args), Const) && lsecond_node(Const, call->args)->constisnull;
}

static void
check_node(const DefaultSearch *search, const IdFormat *format)
{
	int last_node = (int) LOW_BITS(format->fields[SNOWFLAKE_NODE].bits);
	int64 node = citus_node_in_use();

	if (node > last_node)
		report_problem(
			search->checker, "snowflake_without_node", search->column,
			psprintf("Its default fails, since the node is %lld and the layout allows 0 to %d.",
					 (long long) node, last_node),
			NULL);
	else if (node == NODE_ID_UNSET && !search->role_has_node)
		report_problem(search->checker, "snowflake_without_node", search->column,
					   "Its default fails, since ksid.node_id is not set.",
					   citus_is_clustered(citus_place())
						   ? citus_remedy()
						   : "-- Choose a number that no other server has.\n"
							 "LOAD 'ksid';\n"
							 "ALTER SYSTEM SET ksid.node_id = 1;\n"
							 "SELECT pg_catalog.pg_reload_conf();");
}

/* There is no remedy to run: another layout in the same column could repeat its IDs. */
static void
check_end(const DefaultSearch *search, const IdFormat *format)
{
	uint8 last_id[ID_MAX_WIDTH];
	IdTime end;

	format_max(format, DT_NOEND, last_id);
	if (format_time(format, last_id, &end) &&
		end < GetCurrentStatementStartTimestamp() + WARNING_BEFORE_END)
		report_problem(
			search->checker, "time_running_out", search->column,
			psprintf(
				"Its default can make no ID after %s. Move the column to a wider type, such as ulid.",
				time_to_cstring(end)),
			NULL);
}

static bool
check_generators(Node *node, DefaultSearch *search)
{
	GeneratorCall generator;

	if (node == NULL)
		return false;

	/* The search will come to what is under a cast by itself. */
	if (IsA(node, FuncExpr) && read_generator_call(node, &generator) && generator.format_known)
	{
		if (needs_node(&generator))
			check_node(search, &generator.format);
		check_end(search, &generator.format);
	}
	return expression_tree_walker(node, AS_WALKER(check_generators), search);
}

/* A column that only refers to a key is left out, since it would repeat the key's report. */
static void
check_times(const Checker *checker, const SPITupleTable *rows, uint64 row, Node *expression)
{
	ObjectAddress column = result_object(rows, row);
	Oid own_type = DatumGetObjectId(result_value(rows, row, COLUMN_OWN_TYPE));
	const char *comment = result_text(rows, row, COLUMN_COMMENT);
	GeneratorCall generator;
	bool generated = read_generator_call(expression, &generator) && generator.format_known;
	bool is_key = OidIsValid(own_type) && DatumGetBool(result_value(rows, row, COLUMN_IS_KEY));
	const IdFormat *format;
	double fraction;

	if (!(generated || is_key) || !DatumGetBool(result_value(rows, row, COLUMN_IS_READABLE)) ||
		(comment != NULL && strstr(comment, NO_TIME_NOTE) != NULL))
		return;

	format = OidIsValid(own_type) ? kind_of_type(getBaseType(own_type))->format : &generator.format;
	fraction = fraction_without_time(column.objectId, (AttrNumber) column.objectSubId, format);
	if (fraction > 0)
		report_problem(
			checker, "ids_without_time", column,
			psprintf(
				"About %.0f%% of its IDs hold no real time, as with random UUIDs or serial numbers. Time conditions and retention by ID take or miss the wrong rows. Use a timestamp column for those; the remedy only notes this.",
				Max(100 * fraction, 1)),
			psprintf("COMMENT ON COLUMN %s IS %s;", result_text(rows, row, COLUMN_NAME),
					 quote_literal_cstr(comment != NULL ? psprintf("%s\n%s", comment, NO_TIME_NOTE)
														: NO_TIME_NOTE)));
}

/* The application may log in as a role that has a node, although the caller has none. */
static bool
some_role_has_node(const Checker *checker)
{
	return run_query(checker, "SELECT FROM pg_db_role_setting, unnest(setconfig) setting"
							  " WHERE setrole <> 0 AND setting ~ '^ksid[.]node_id=[^-]'"
							  "  AND setdatabase IN (0, (SELECT oid FROM pg_database"
							  "    WHERE datname = current_database()))")
			   ->numvals > 0;
}

void
check_columns(const Checker *checker)
{
	DefaultSearch search = {.checker = checker, .role_has_node = some_role_has_node(checker)};
	const SPITupleTable *rows = run_query(checker, candidate_columns);
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "ksid_check column", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(scratch);

	for (uint64 row = 0; row < rows->numvals; row++)
	{
		const char *stored = result_text(rows, row, COLUMN_DEFAULT);
		Node *expression = stored != NULL ? stringToNode(stored) : NULL;

		CHECK_FOR_INTERRUPTS();
		search.column = result_object(rows, row);
		if (!DatumGetBool(result_value(rows, row, COLUMN_SHARES_DEFAULT)))
			check_generators(expression, &search);
		check_times(checker, rows, row, expression);
		MemoryContextReset(scratch);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
}
