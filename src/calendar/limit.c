/*
 * limit.c
 *		From a limit on the result of date arithmetic to a limit on its input.
 *
 * The query keeps its own condition, so a limit may always be looser than it need
 * be, but never tighter.  Nothing here raises an error.  Whatever is odd, such as
 * an unknown unit or a huge interval, drops the limit, and the condition is then
 * left to answer or to raise.
 */
#include "postgres.h"

#include "parser/scansup.h"
#include "utils/builtins.h"
#include "utils/datetime.h"
#include "utils/timestamp.h"

#include "calendar/limit.h"
#include "core/idtime.h"
#include "server.h"

/* Between about the years 1200 and 100000, a step of a millennium meets neither BC nor overflow. */
#define MODEST_YEARS 1000
#define EARLIEST_LIMIT (USECS_PER_DAY * 365 * -800)
#define LATEST_LIMIT (USECS_PER_DAY * 365 * 98000)

#define SHORTEST_MONTH 28
#define LONGEST_MONTH 31

/* The units of date_trunc(), and their lengths. */
static const struct
{
	int token;
	Interval length;
} units[] = {
	{DTK_MICROSEC, {.time = 1}},
	{DTK_MILLISEC, {.time = 1000}},
	{DTK_SECOND, {.time = USECS_PER_SEC}},
	{DTK_MINUTE, {.time = USECS_PER_MINUTE}},
	{DTK_HOUR, {.time = USECS_PER_HOUR}},
	{DTK_DAY, {.day = 1}},
	{DTK_WEEK, {.day = 7}},
	{DTK_MONTH, {.month = 1}},
	{DTK_QUARTER, {.month = 3}},
	{DTK_YEAR, {.month = MONTHS_PER_YEAR}},
	{DTK_DECADE, {.month = 10 * MONTHS_PER_YEAR}},
	{DTK_CENTURY, {.month = 100 * MONTHS_PER_YEAR}},
	{DTK_MILLENNIUM, {.month = 1000 * MONTHS_PER_YEAR}},
};

/* A dropped limit is an infinity, and stays one. */
void
limit_drop(TimeLimit *limit)
{
	limit->time = limit->is_upper ? DT_NOEND : DT_NOBEGIN;
}

static bool
is_dropped(const TimeLimit *limit)
{
	return TIMESTAMP_NOT_FINITE(limit->time);
}

/* A limit outside the years in which we compute is loosened until it is inside, or dropped. */
void
limit_set(TimeLimit *limit, Timestamp time)
{
	if (limit->is_upper ? time > LATEST_LIMIT : time < EARLIEST_LIMIT)
		limit_drop(limit);
	else
		limit->time = Max(EARLIEST_LIMIT, Min(time, LATEST_LIMIT));
}

void
limit_move(TimeLimit *limit, int64 if_lower, int64 if_upper)
{
	if (!is_dropped(limit))
		limit_set(limit, limit->time + (limit->is_upper ? if_upper : if_lower));
}

static bool
is_within(int64 value, int64 size)
{
	return value >= -size && value <= size;
}

/* The infinite intervals are not. */
bool
is_modest_interval(const Interval *interval)
{
	return is_within(interval->month, (int64) MODEST_YEARS * MONTHS_PER_YEAR) &&
		   is_within(interval->day, (int64) MODEST_YEARS * 365) &&
		   is_within(interval->time, USECS_PER_DAY * MODEST_YEARS * 365);
}

static Timestamp
add_interval(Timestamp time, const Interval *interval)
{
	return DatumGetTimestamp(DirectFunctionCall2(timestamp_pl_interval, TimestampGetDatum(time),
												 PointerGetDatum(interval)));
}

/* From a limit on a local time to one on the instant that it was made from. */
void
undo_to_local(TimeLimit *limit, const Zone *zone)
{
	if (!is_dropped(limit))
	{
		Offsets offsets = zone_offsets_near(zone, limit->time);

		limit_move(limit, -offsets.most, -offsets.least);
	}
}

/* From a limit on an instant to one on the local time that it was made from. */
void
undo_to_utc(TimeLimit *limit, const Zone *zone)
{
	if (!is_dropped(limit))
	{
		Offsets offsets = zone_offsets_near(zone, limit->time);

		limit_move(limit, offsets.least, offsets.most);
	}
}

static const Interval *
unit_length(const text *unit)
{
	char *lower =
		downcase_truncate_identifier(VARDATA_ANY(unit), (int) VARSIZE_ANY_EXHDR(unit), false);
	int token;

	if (DecodeUnits(0, lower, &token) != UNITS)
		return NULL;
	for (size_t i = 0; i < lengthof(units); i++)
	{
		if (units[i].token == token)
			return &units[i].length;
	}
	return NULL;
}

/* The start of the unit after the one that holds "time". */
static Timestamp
next_unit(Timestamp time, const text *unit, const Interval *length)
{
	Datum start =
		DirectFunctionCall2(timestamp_trunc, PointerGetDatum(unit), TimestampGetDatum(time));

	return add_interval(DatumGetTimestamp(start), length);
}

/* The limit is on date_trunc(unit, x), for a local time x. */
void
undo_truncation(TimeLimit *limit, const text *unit)
{
	const Interval *length = unit_length(unit);

	if (length == NULL || is_dropped(limit))
		limit_drop(limit);
	else if (limit->is_upper)
		limit_set(limit, next_unit(limit->time, unit, length) - 1);
	else
		limit_set(limit, next_unit(limit->time - 1, unit, length));
}

static void
undo_months(TimeLimit *limit, int months)
{
	int year;
	int month;
	int day;

	if (is_dropped(limit))
		return;

	/* A month after January 28, 29, 30 and 31 can all be February 28. */
	j2date((int) floor_div(limit->time, USECS_PER_DAY) + POSTGRES_EPOCH_JDATE, &year, &month, &day);
	limit_set(limit, add_interval(limit->time, &(Interval){.month = -months}));
	if (day >= SHORTEST_MONTH)
		limit_move(limit, 0, (LONGEST_MONTH - SHORTEST_MONTH) * USECS_PER_DAY);
}

/*
 * The limit is on x + sign * interval.  The server adds the months and then the
 * days, each in the zone's local time, and last the hours.
 */
void
undo_addition(TimeLimit *limit, const Interval *interval, int sign, const Zone *zone)
{
	if (!is_modest_interval(interval))
	{
		limit_drop(limit);
		return;
	}

	limit_move(limit, -sign * interval->time, -sign * interval->time);
	if (interval->day != 0)
	{
		int64 days = USECS_PER_DAY * sign * interval->day;

		undo_to_utc(limit, zone);
		limit_move(limit, -days, -days);
		undo_to_local(limit, zone);
	}
	if (interval->month != 0)
	{
		undo_to_utc(limit, zone);
		undo_months(limit, sign * interval->month);
		undo_to_local(limit, zone);
	}
}
