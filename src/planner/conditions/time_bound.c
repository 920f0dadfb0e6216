/*
 * time_bound.c
 *		ksid_time_bound(), which solves a condition on date arithmetic for the time in it.
 *
 * The planner cannot do that itself, since parameters and the time zone can
 * change under a cached plan.  It writes a call with a "recipe" instead:
 *
 *		(t AT TIME ZONE $2)::date >= $1		ksid_time_bound('>= time day at_zone', $1, $2)
 *
 * gives a time that t is not before.  A recipe is a comparison, a word for how to
 * read the operand, and a word for each step from the outermost in.  The words
 * take the further arguments in turn.  date_arithmetic.c writes them.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/xact.h"
#include "catalog/pg_type.h"
#include "pgtime.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "compat.h"
#include "planner/conditions/calendar.h"
#include "server.h"

/* Before version 16, a far time minus one before about 1980 can wrap around. */
#define EARLIEST_ORIGIN (USECS_PER_DAY * 365 * -20)

typedef struct Reader
{
	FunctionCallInfo fcinfo;
	char *rest; /* of the recipe */
	const char *word;
	int next_argument;
} Reader;

static void
require(bool is_sound)
{
	if (!is_sound)
		ereport(ERROR,
				errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid recipe or arguments for ksid_time_bound"),
				errhint("Only the planner needs to call this function."));
}

/* Returns false at the end of the recipe. */
static bool
next_word(Reader *reader)
{
	char *end = reader->rest + strcspn(reader->rest, " ");

	reader->word = reader->rest;
	reader->rest = *end == '\0' ? end : end + 1;
	*end = '\0';
	return reader->word[0] != '\0';
}

static bool
word_is(const Reader *reader, const char *word)
{
	return strcmp(reader->word, word) == 0;
}

static Operand
next_argument(Reader *reader)
{
	FunctionCallInfo fcinfo = reader->fcinfo;
	int number = reader->next_argument++;

	require(number < PG_NARGS());
	return (Operand){PG_GETARG_DATUM(number), get_fn_expr_argtype(fcinfo->flinfo, number)};
}

static Datum
next_argument_of_type(Reader *reader, Oid type)
{
	Operand argument = next_argument(reader);

	require(argument.type == type);
	return argument.value;
}

/* origin + sign * interval, for a comparison of intervals, in which a month is 30 days. */
static Timestamp
offset_origin(Reader *reader, const Interval *interval, int sign, bool is_upper)
{
	TimestampTz origin = DatumGetTimestampTz(next_argument_of_type(reader, TIMESTAMPTZOID));
	int64 days = (int64) interval->month * DAYS_PER_MONTH + interval->day;

	if (!is_modest_interval(interval) || origin < EARLIEST_ORIGIN || origin > END_TIMESTAMP / 2)
		return is_upper ? DT_NOEND : DT_NOBEGIN;
	return origin + sign * (days * USECS_PER_DAY + interval->time);
}

/* Read the comparison and its operand.  Returns false if no time can meet it. */
static bool
read_limit(Reader *reader, TimeLimit *limit)
{
	Operand operand = next_argument(reader);
	bool inclusive;
	Timestamp time = 0;

	next_word(reader);
	limit->is_upper = word_is(reader, "<") || word_is(reader, "<=");
	inclusive = word_is(reader, "<=") || word_is(reader, ">=");
	require(limit->is_upper || inclusive || word_is(reader, ">"));

	next_word(reader);
	if (word_is(reader, "time") && is_time_type(operand.type))
		time = operand_time(operand);
	else if (word_is(reader, "epoch") && is_number_type(operand.type))
		time = operand_unix_time(operand, limit->is_upper);
	else if ((word_is(reader, "after") || word_is(reader, "before")) && operand.type == INTERVALOID)
		time = offset_origin(reader, DatumGetIntervalP(operand.value),
							 word_is(reader, "after") ? 1 : -1, limit->is_upper);
	else if (word_is(reader, "range") && OidIsValid(time_range_element(operand.type)))
	{
		if (!operand_range_end(operand, limit->is_upper, &time, &inclusive))
			return false;
	}
	else
	{
		int range;
		int ranges;

		require(word_is(reader, "list") && is_time_type(get_element_type(operand.type)));
		range = DatumGetInt32(next_argument_of_type(reader, INT4OID));
		ranges = DatumGetInt32(next_argument_of_type(reader, INT4OID));
		require(range >= 0 && range < ranges);
		if (!list_range_end(DatumGetArrayTypeP(operand.value), range, ranges, limit->is_upper,
							&time))
			return false;
	}

	if (!inclusive && !TIMESTAMP_NOT_FINITE(time))
		time += limit->is_upper ? -1 : 1;
	limit_set(limit, time);
	return true;
}

/* The argument of AT TIME ZONE.  Returns false if the server would refuse it. */
static bool
read_zone(Reader *reader, Zone *zone)
{
	Operand argument = next_argument(reader);
	const Interval *interval;
	int64 offset;

	if (argument.type == TEXTOID)
		return zone_from_name(DatumGetTextPP(argument.value), zone);

	require(argument.type == INTERVALOID);
	interval = DatumGetIntervalP(argument.value);
	offset = interval->time / USECS_PER_SEC * USECS_PER_SEC;
	*zone = (Zone){.fixed = {offset, offset}};
	return interval->month == 0 && interval->day == 0 && offset / USECS_PER_DAY / 365 == 0;
}

static void
undo_step(Reader *reader, TimeLimit *limit)
{
	Zone zone = session_zone();

	if ((word_is(reader, "at_zone") || word_is(reader, "from_zone")) && !read_zone(reader, &zone))
		limit_drop(limit);
	else if (word_is(reader, "local") || word_is(reader, "at_zone"))
		undo_to_local(limit, &zone);
	else if (word_is(reader, "utc") || word_is(reader, "from_zone"))
		undo_to_utc(limit, &zone);
	else if (word_is(reader, "day"))
		undo_truncation(limit, cstring_to_text("day"));
	else if (word_is(reader, "trunc"))
		undo_truncation(limit, DatumGetTextPP(next_argument_of_type(reader, TEXTOID)));
	else if (word_is(reader, "round"))
		limit_move(limit, -USECS_PER_SEC, USECS_PER_SEC);
	else
	{
		bool adds = word_is(reader, "plus") || word_is(reader, "clock_plus");

		require(adds || word_is(reader, "minus") || word_is(reader, "clock_minus"));

		/* Arithmetic on a local time knows no zone. */
		if (word_is(reader, "clock_plus") || word_is(reader, "clock_minus"))
			zone = (Zone){0};
		undo_addition(limit, DatumGetIntervalP(next_argument_of_type(reader, INTERVALOID)),
					  adds ? 1 : -1, &zone);
	}
}

static NullableDatum
follow_recipe(FunctionCallInfo fcinfo)
{
	Reader reader = {fcinfo, text_to_cstring(PG_GETARG_TEXT_PP(0)), .next_argument = 1};
	TimeLimit limit;

	if (!read_limit(&reader, &limit))
		return (NullableDatum){.isnull = true};
	while (next_word(&reader))
		undo_step(&reader, &limit);
	return (NullableDatum){TimestampTzGetDatum(limit.time)};
}

/*
 * Remembering the time that the last call gave.
 *
 * The memo holds for one statement and one time zone, like the result of any
 * stable function.
 */

/* Each partition has memos of its own, so they must not hold copies of a long list. */
#define MAX_MEMO_BYTES 512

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

static bool
is_too_large(const Argument *argument, Datum value)
{
	return argument->length == -1 && toast_raw_datum_size(value) > MAX_MEMO_BYTES;
}

/* PL/pgSQL passes an array that it has built as a pointer, while our copy is flat. */
static bool
is_same(const Argument *last, Datum value)
{
	if (last->length == -1 && VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(value)))
	{
		if (is_too_large(last, value))
			return false;
		value = datumCopy(value, false, -1);
	}
	return datumIsEqual(last->value, value, last->by_value, last->length);
}

/* Returns false unless the last call had the same arguments. */
static bool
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
get_memo(FunctionCallInfo fcinfo)
{
	Memo *memo = fcinfo->flinfo->fn_extra;

	if (memo != NULL)
		return memo;

	memo = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt,
								  offsetof(Memo, arguments) + PG_NARGS() * sizeof(Argument));
	for (int i = 0; i < PG_NARGS(); i++)
		get_typlenbyval(get_fn_expr_argtype(fcinfo->flinfo, i), &memo->arguments[i].length,
						&memo->arguments[i].by_value);
	fcinfo->flinfo->fn_extra = memo;
	return memo;
}

static void
memo_store(FunctionCallInfo fcinfo, NullableDatum result)
{
	Memo *memo = get_memo(fcinfo);
	MemoryContext caller;

	for (int i = 0; i < PG_NARGS(); i++)
	{
		if (is_too_large(&memo->arguments[i], PG_GETARG_DATUM(i)))
			return;
	}

	caller = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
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

/* In a filter this is called for every row, mostly with the same arguments. */
PG_FUNCTION_INFO_V1(ksid_time_bound);
Datum
ksid_time_bound(PG_FUNCTION_ARGS)
{
	NullableDatum result;

	if (!memo_recall(fcinfo, &result))
	{
		result = follow_recipe(fcinfo);
		memo_store(fcinfo, result);
	}
	fcinfo->isnull = result.isnull;
	return result.value;
}
