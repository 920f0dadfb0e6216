/*
 * check.c
 *		ksid_check(): the traps that we cannot remove, found in one database.
 *
 * To add a check, write a function that calls report_rows() or report_problem(),
 * list it in "all_checks", and describe its problem in docs/checking.md.
 */
#include "postgres.h"

#include "catalog/dependency.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "utils/builtins.h"

#include "tools/check/check.h"

/* clang-format off */
static const Check all_checks[] = {
	check_version,
	check_without_overlaps,
	check_mark,
	check_foreign_keys,
	check_brin_indexes,
	check_overloads,
	check_trees,
	check_columns,
	check_citus_settings, check_loading,
	check_feeds,
	check_public_id_key,
	NULL,
};
/* clang-format on */

SPITupleTable *
run_query(const Checker *checker, const char *query)
{
	Oid types[] = {OIDOID, TEXTOID, OIDARRAYOID};
	Datum values[] = {
		ObjectIdGetDatum(checker->extension),
		CStringGetTextDatum(checker->schema),
		checker->id_types,
	};
	const char nulls[] = {' ', ' ', checker->id_types != 0 ? ' ' : 'n'};

	if (SPI_execute_with_args(query, lengthof(types), types, values, nulls, true, 0) !=
		SPI_OK_SELECT)
		elog(ERROR, "could not execute: %s", query);
	return SPI_tuptable;
}

Datum
result_value(const SPITupleTable *rows, uint64 row, int column)
{
	bool isnull;
	Datum value = SPI_getbinval(rows->vals[row], rows->tupdesc, column + 1, &isnull);

	return isnull ? (Datum) 0 : value;
}

char *
result_text(const SPITupleTable *rows, uint64 row, int column)
{
	return SPI_getvalue(rows->vals[row], rows->tupdesc, column + 1);
}

/* The first three columns are a catalog, an OID in it, and a column's number as an integer. */
ObjectAddress
result_object(const SPITupleTable *rows, uint64 row)
{
	return (ObjectAddress){
		.classId = DatumGetObjectId(result_value(rows, row, 0)),
		.objectId = DatumGetObjectId(result_value(rows, row, 1)),
		.objectSubId = DatumGetInt32(result_value(rows, row, 2)),
	};
}

/* "remedy" is NULL where only the user can decide what to do. */
void
report_problem(const Checker *checker, const char *problem, ObjectAddress object,
			   const char *detail, const char *remedy)
{
	const char *identity = getObjectIdentity(&object, true);
	Datum values[4] = {0};
	bool nulls[4] = {false, false, false, remedy == NULL};

	/* The object is not locked, so it may have been dropped since we saw it. */
	if (identity == NULL)
		return;

	values[0] = CStringGetTextDatum(problem);
	values[1] =
		CStringGetTextDatum(psprintf("%s %s", getObjectTypeDescription(&object, true), identity));
	values[2] = CStringGetTextDatum(detail);
	if (remedy != NULL)
		values[3] = CStringGetTextDatum(remedy);
	tuplestore_putvalues(checker->result->setResult, checker->result->setDesc, values, nulls);
}

/* Report each row of a query that gives an object's three columns, a detail and a remedy. */
void
report_rows(const Checker *checker, const char *problem, const char *query)
{
	const SPITupleTable *rows = run_query(checker, query);

	for (uint64 row = 0; row < rows->numvals; row++)
		report_problem(checker, problem, result_object(rows, row), result_text(rows, row, 3),
					   result_text(rows, row, 4));
}

static void
describe_extension(Checker *checker)
{
	const SPITupleTable *rows;

	checker->schema = ""; /* run_query() passes it, but this query does not use it */
	rows = run_query(checker,
					 "WITH RECURSIVE types AS ("
					 "  SELECT opcintype AS oid FROM pg_opclass WHERE (tableoid, oid) IN " MEMBERS
					 "  UNION SELECT d.oid FROM pg_type d JOIN types ON typbasetype = types.oid)"
					 " SELECT extnamespace::regnamespace::text, ARRAY(TABLE types)"
					 " FROM pg_extension WHERE oid = $1");
	if (rows->numvals == 0)
		ereport(ERROR,
				errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("extension \"ksid\" is newer than this transaction's snapshot"));
	checker->schema = result_text(rows, 0, 0);
	checker->id_types = result_value(rows, 0, 1);
}

static void
set_for_this_call(const char *name, const char *value)
{
	(void) set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
							 false);
}

/* "checks" ends with NULL.  Unless the call returns a set, they may only raise errors. */
void
run_checks(FunctionCallInfo fcinfo, const Check *checks)
{
	Checker checker = {
		.result = (const ReturnSetInfo *) fcinfo->resultinfo,
		.extension = getExtensionOfObject(ProcedureRelationId, fcinfo->flinfo->fn_oid),
	};
	int nest_level = NewGUCNestLevel();

	set_for_this_call("search_path", "pg_catalog, pg_temp");

	/* On large catalogs, compiling a query would take longer than running it. */
	set_for_this_call("jit", "off");

	SPI_connect();
	describe_extension(&checker);
	for (; *checks != NULL; checks++)
		(*checks)(&checker);
	SPI_finish();

	AtEOXact_GUC(true, nest_level);
}

PG_FUNCTION_INFO_V1(ksid_check);
Datum
ksid_check(PG_FUNCTION_ARGS)
{
	InitMaterializedSRF(fcinfo, 0);
	run_checks(fcinfo, all_checks);
	return (Datum) 0;
}
