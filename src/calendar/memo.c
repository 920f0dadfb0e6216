/*
 * memo.c
 *		Remembering the time that the last call of a function gave.
 *
 * The function must be strict, and must not use fn_extra itself.  The memo holds
 * for one statement and one time zone, like the result of any stable function.
 */
#include "postgres.h"

#include "access/xact.h"
#include "pgtime.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "calendar/memo.h"
#include "compat.h"

typedef struct Argument
{
	Datum value; /* a copy, or 0 before the first call */
	int16 length;
	bool by_value;
} Argument;

typedef struct Memo
{
	TimestampTz statement;
	const pg_tz *zone; /* NULL while the memo holds nothing */
	TimestampTz result;
	bool result_is_null;
	Argument arguments[FLEXIBLE_ARRAY_MEMBER];
} Memo;

/* PL/pgSQL passes an array that it has built as a pointer, while our copy is flat. */
static bool
is_same(const Argument *last, Datum value)
{
	if (last->length == -1 && VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(value)))
		value = datumCopy(value, false, -1);
	return datumIsEqual(last->value, value, last->by_value, last->length);
}

/* Returns false unless the last call had the same arguments. */
bool
memo_recall(FunctionCallInfo fcinfo, NullableDatum *result)
{
	const Memo *memo = fcinfo->flinfo->fn_extra;

	if (memo == NULL || memo->zone != session_timezone ||
		memo->statement != GetCurrentStatementStartTimestamp())
		return false;
	for (int i = 0; i < PG_NARGS(); i++)
	{
		if (!is_same(&memo->arguments[i], PG_GETARG_DATUM(i)))
			return false;
	}
	*result = (NullableDatum){TimestampTzGetDatum(memo->result), memo->result_is_null};
	return true;
}

static Memo *
make_memo(FunctionCallInfo fcinfo)
{
	Memo *memo = palloc0(offsetof(Memo, arguments) + PG_NARGS() * sizeof(Argument));

	for (int i = 0; i < PG_NARGS(); i++)
		get_typlenbyval(get_fn_expr_argtype(fcinfo->flinfo, i), &memo->arguments[i].length,
						&memo->arguments[i].by_value);
	return memo;
}

void
memo_store(FunctionCallInfo fcinfo, NullableDatum result)
{
	MemoryContext caller = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
	Memo *memo = fcinfo->flinfo->fn_extra;

	if (memo == NULL)
		fcinfo->flinfo->fn_extra = memo = make_memo(fcinfo);

	memo->zone = NULL;
	for (int i = 0; i < PG_NARGS(); i++)
	{
		Argument *last = &memo->arguments[i];
		Datum value = datumCopy(PG_GETARG_DATUM(i), last->by_value, last->length);

		if (!last->by_value && last->value != (Datum) 0)
			pfree(DatumGetPointer(last->value));
		last->value = value;
	}
	memo->result = result.isnull ? 0 : DatumGetTimestampTz(result.value);
	memo->result_is_null = result.isnull;
	memo->statement = GetCurrentStatementStartTimestamp();
	memo->zone = session_timezone;
	MemoryContextSwitchTo(caller);
}
