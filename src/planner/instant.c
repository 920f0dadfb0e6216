/*
 * instant.c
 *		A date or a local time as the instant that comparisons take it for.
 *
 * The cast to timestamptz will not do, since it can overflow where comparing
 * does not.  These give an infinity instead, which compares in the same way with
 * every time that an ID can hold.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/date.h"
#include "utils/timestamp.h"

#include "server.h"
#include "planner/instant.h"
#include "planner/lookup.h"

#define INSTANT_FUNCTION "ksid_instant"

SQL_FUNCTION(ksid_instant_from_date, TimestampTzGetDatum(date_to_instant(PG_GETARG_DATEADT(0))));
SQL_FUNCTION(ksid_instant_from_timestamp,
			 TimestampTzGetDatum(timestamp_to_instant(PG_GETARG_TIMESTAMP(0))));

/* An operand of the given type as timestamptz, or NULL if it cannot be. */
Expr *
make_instant(Oid schema, Expr *time, Oid type)
{
	time = relabel_as(time, type);
	switch (type)
	{
		case TIMESTAMPTZOID:
			return time;
		case TIMESTAMPOID:
			return make_call(schema, INSTANT_FUNCTION, ksid_instant_from_timestamp,
							 list_make1(time));
		case DATEOID:
			return make_call(schema, INSTANT_FUNCTION, ksid_instant_from_date, list_make1(time));
		default:
			return NULL;
	}
}
