/*
 * calendar.c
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

#include "core/idtime.h"
#include "planner/conditions/calendar.h"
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

/*
 * How far local time can be from UTC, around a given time.
 *
 * Local time is not monotone: hours repeat, and whole days have been skipped.
 * Instead of following each change, we take the least and the greatest offset
 * that are in force nearby.  Away from a change they are the same.
 */

/* A zone written in POSIX style can be a week from UTC, and its summer time an hour more. */
#define LARGEST_OFFSET (8 * USECS_PER_DAY)

/* No zone of the IANA database has been further from UTC. */
#define LARGEST_REAL_OFFSET (16 * USECS_PER_HOUR)

/* To convert a local time, the server considers a change of the clocks this far away. */
#define CONVERSION_REACH (2 * USECS_PER_DAY)

Zone
session_zone(void)
{
	return (Zone){.rules = session_timezone};
}

/* Reads the name as AT TIME ZONE does, but returns false where that would raise. */
bool
zone_from_name(const text *name, Zone *zone)
{
	char spelled[TZ_STRLEN_MAX + 1];
	char *lower;
	int seconds = 0;

	text_to_cstring_buffer(name, spelled, sizeof(spelled));
	lower = downcase_truncate_identifier(spelled, (int) strlen(spelled), false);

	switch (decode_zone_abbreviation(lower, &seconds))
	{
		case TZ:
		case DTZ:
			*zone = (Zone){.fixed = {seconds * USECS_PER_SEC, seconds * USECS_PER_SEC}};
			return true;
		case DYNTZ:
			/* An abbreviation such as MSK has meant several offsets, so allow for any. */
			*zone = (Zone){.fixed = {-LARGEST_REAL_OFFSET, LARGEST_REAL_OFFSET}};
			return true;
		default:
			*zone = (Zone){.rules = pg_tzset(spelled)};
			return zone->rules != NULL;
	}
}

/* The offsets of every instant that could be confused with "time", if none exceeds "largest". */
static Offsets
offsets_around(const pg_tz *rules, Timestamp time, int64 largest)
{
	int64 reach = 2 * largest + CONVERSION_REACH;
	pg_time_t at = timestamptz_to_time_t(time - reach);
	pg_time_t end = timestamptz_to_time_t(time + reach);
	Offsets offsets = {PG_INT64_MAX, PG_INT64_MIN};

	while (at <= end + 1)
	{
		long before;
		long after;
		int is_summer;
		pg_time_t change;
		int found =
			pg_next_dst_boundary(&at, &before, &is_summer, &change, &after, &is_summer, rules);

		if (found < 0)
			return (Offsets){-LARGEST_OFFSET, LARGEST_OFFSET};
		offsets.least = Min(offsets.least, before * USECS_PER_SEC);
		offsets.most = Max(offsets.most, before * USECS_PER_SEC);
		if (found == 0)
			break;

		/* At the very second of its table's last change, the server sees no later ones. */
		at = Max(at, change) + 1;
	}
	return offsets;
}

/* "time" may be local or UTC.  It must be far from the ends of the type's range. */
Offsets
zone_offsets_near(const Zone *zone, Timestamp time)
{
	Offsets offsets;

	if (zone->rules == NULL)
		return zone->fixed;

	offsets = offsets_around(zone->rules, time, LARGEST_OFFSET);
	if (offsets.least == offsets.most)
		return offsets;

	/* Now that we know how large this zone's offsets are, a shorter look will do. */
	return offsets_around(zone->rules, time, Max(offsets.most, -offsets.least));
}
