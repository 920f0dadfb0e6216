/*
 * clock_change.c
 *		What summer time does to the boundaries of partitions.
 *
 * All of this is in the session's time zone.
 */
#include "postgres.h"

#include "pgtime.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "tools/partitions/clock_change.h"

/* Partitions that a clock change displaced are assumed to end within this time of it. */
#define SEARCH_SECONDS ((pg_time_t) 10 * SECS_PER_YEAR)

/*
 * Where the clock skips midnight, date_trunc() gives the time that it skips to.
 * If "time" is such a one, store the local midnight that was meant.
 */
bool
stands_for_midnight(TimestampTz time, Timestamp *midnight)
{
	Datum local = DirectFunctionCall1(timestamptz_timestamp, TimestampTzGetDatum(time));
	Datum day = DirectFunctionCall2(timestamp_trunc, CStringGetTextDatum("day"), local);

	*midnight = DatumGetTimestamp(day);
	return *midnight != DatumGetTimestamp(local) &&
		   DatumGetTimestampTz(DirectFunctionCall1(timestamp_timestamptz, day)) == time;
}

static int64
time_of_day(int64 seconds)
{
	return (seconds % SECS_PER_DAY + SECS_PER_DAY) % SECS_PER_DAY;
}

/*
 * Could two calls that meant the same boundary have arrived at "a" and at "b"?
 *
 * Steps of hours take no notice of the clock, so any change moves them against a
 * start at local midnight.  Steps of whole days keep their time of day, and are
 * moved only by starting on a day when the clock skips that time.
 */
bool
clock_change_explains(TimestampTz a, TimestampTz b, bool whole_days)
{
	int64 distance = Max(a, b) - Min(a, b);
	pg_time_t earlier = timestamptz_to_time_t(Min(a, b));
	const struct pg_tm *local = pg_localtime(&earlier, session_timezone);
	pg_time_t change = earlier - SEARCH_SECONDS;
	int64 wall_clock;

	if (local == NULL || distance == 0)
		return false;
	wall_clock = earlier + local->tm_gmtoff;

	while (change < earlier + SEARCH_SECONDS)
	{
		pg_time_t searched = change;
		long before;
		long after;
		int is_dst;

		if (pg_next_dst_boundary(&searched, &before, &is_dst, &change, &after, &is_dst,
								 session_timezone) != 1)
			break;
		if (labs(after - before) * USECS_PER_SEC == distance &&
			(!whole_days || time_of_day(wall_clock - (change + before)) < after - before))
			return true;
	}
	return false;
}
