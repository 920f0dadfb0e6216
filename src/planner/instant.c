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

#include "planner/instant.h"
#include "planner/lookup.h"

#define INSTANT_FUNCTION "ksid_instant"

static Datum
saturate(TimestampTz instant, int overflow)
{
	if (overflow != 0)
		instant = overflow > 0 ? DT_NOEND : DT_NOBEGIN;
	PG_RETURN_TIMESTAMPTZ(instant);
}

PG_FUNCTION_INFO_V1(ksid_instant_from_date);
Datum
ksid_instant_from_date(PG_FUNCTION_ARGS)
{
	int overflow;
	TimestampTz instant = date2timestamptz_opt_overflow(PG_GETARG_DATEADT(0), &overflow);

	return saturate(instant, overflow);
}

PG_FUNCTION_INFO_V1(ksid_instant_from_timestamp);
Datum
ksid_instant_from_timestamp(PG_FUNCTION_ARGS)
{
	int overflow;
	TimestampTz instant = timestamp2timestamptz_opt_overflow(PG_GETARG_TIMESTAMP(0), &overflow);

	return saturate(instant, overflow);
}

/* An operand of the given type as timestamptz, or NULL if it cannot be. */
Expr *
make_instant(Oid sibling, Expr *time, Oid type)
{
	time = relabel_as(time, type);
	switch (type)
	{
		case TIMESTAMPTZOID:
			return time;
		case TIMESTAMPOID:
			return make_sibling_call(sibling, INSTANT_FUNCTION, ksid_instant_from_timestamp,
									 list_make1(time));
		case DATEOID:
			return make_sibling_call(sibling, INSTANT_FUNCTION, ksid_instant_from_date,
									 list_make1(time));
		default:
			return NULL;
	}
}
