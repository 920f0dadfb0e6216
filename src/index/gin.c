/*
 * gin.c
 *		GIN operator classes, once for each width.
 *
 * A row has one entry, which is its ID.  An inequality is what GIN calls a
 * partial match: a walk up the entries from a starting point, for as long as
 * compare_partial() allows.
 */
#include "postgres.h"

#include "access/gin.h"
#include "access/stratnum.h"

#include "core/bytes.h"
#include "server.h"

/* What compare_partial() tells GIN to do with an entry. */
#define ENTRY_SKIP (-1)
#define ENTRY_MATCHES 0
#define ENTRY_ENDS_SCAN 1

static Datum
single_entry(Datum id, int32 *nentries)
{
	Datum *entries = palloc(sizeof(Datum));

	entries[0] = id;
	*nentries = 1;
	return PointerGetDatum(entries);
}

static Datum
extract_query(FunctionCallInfo fcinfo, int width)
{
	Datum start = PG_GETARG_DATUM(0);
	int32 *nentries = (int32 *) PG_GETARG_POINTER(1);
	StrategyNumber strategy = PG_GETARG_UINT16(2);
	bool **partial_match = (bool **) PG_GETARG_POINTER(3);
	Pointer **extra_data = (Pointer **) PG_GETARG_POINTER(4);

	if (strategy != BTEqualStrategyNumber)
	{
		*partial_match = palloc(sizeof(bool));
		**partial_match = true;

		/* compare_partial() is given the starting point, but needs the bound. */
		*extra_data = palloc(sizeof(Pointer));
		**extra_data = PG_GETARG_POINTER(0);
	}
	if (strategy == BTLessStrategyNumber || strategy == BTLessEqualStrategyNumber)
		start = PointerGetDatum(palloc0(width));

	return single_entry(start, nentries);
}

static inline Datum
compare_partial(FunctionCallInfo fcinfo, int width)
{
	int order = bytes_compare(PG_GETARG_ID_BYTES(1), PG_GETARG_ID_BYTES(3), width);
	StrategyNumber strategy = PG_GETARG_UINT16(2);

	switch (strategy)
	{
		case BTLessStrategyNumber:
			PG_RETURN_INT32(order < 0 ? ENTRY_MATCHES : ENTRY_ENDS_SCAN);
		case BTLessEqualStrategyNumber:
			PG_RETURN_INT32(order <= 0 ? ENTRY_MATCHES : ENTRY_ENDS_SCAN);
		case BTGreaterEqualStrategyNumber:
			PG_RETURN_INT32(order >= 0 ? ENTRY_MATCHES : ENTRY_SKIP);
		case BTGreaterStrategyNumber:
			PG_RETURN_INT32(order > 0 ? ENTRY_MATCHES : ENTRY_SKIP);
		default:
			elog(ERROR, "unrecognized strategy number: %d", strategy);
	}
}

/* A condition has one entry, and holds for exactly the rows that have it. */
static inline Datum
triconsistent(FunctionCallInfo fcinfo)
{
	const GinTernaryValue *has_entry = (GinTernaryValue *) PG_GETARG_POINTER(0);

	PG_RETURN_GIN_TERNARY_VALUE(has_entry[0]);
}

SQL_FUNCTION(ksid_gin_extract_query16, extract_query(fcinfo, 16));
SQL_FUNCTION(ksid_gin_compare_partial16, compare_partial(fcinfo, 16));

SQL_FUNCTION(ksid_gin_extract_query20, extract_query(fcinfo, 20));
SQL_FUNCTION(ksid_gin_compare_partial20, compare_partial(fcinfo, 20));

SQL_FUNCTION(ksid_gin_extract_value,
			 single_entry(PG_GETARG_DATUM(0), (int32 *) PG_GETARG_POINTER(1)));
SQL_FUNCTION(ksid_gin_triconsistent, triconsistent(fcinfo));
