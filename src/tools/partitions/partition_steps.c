/*
 * partition_steps.c
 *		Where a call of ksid_create_partitions() puts the boundaries.
 */
#include "postgres.h"

#include <math.h>

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "tools/partitions/clock_change.h"
#include "tools/partitions/partition_steps.h"

/* In microseconds, taking months and days at their usual lengths. */
static double
step_length(const Interval *step)
{
	return ((double) step->month * DAYS_PER_MONTH + step->day) * USECS_PER_DAY +
		   (double) step->time;
}

static void
check_step(const IdFormat *format, const Interval *step)
{
	double length = step_length(step);

	if (length <= 0)
		ereport(ERROR,
				errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("step must be positive"));
	if (length < format->tick_us)
		ereport(ERROR,
				errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("step is shorter than the tick of %s", format->name),
				errdetail("The tick is %d ms.", format->tick_us / US_PER_MS));
}

/*
 * Multiplying, unlike repeated adding, comes back to the 31st after February.
 * If "midnight" is given, count from that local time instead of from "start".
 */
static TimestampTz
add_steps(TimestampTz start, const Timestamp *midnight, const Interval *step, int count)
{
	Datum span = DirectFunctionCall2(interval_mul, PointerGetDatum(step), Float8GetDatum(count));

	if (midnight != NULL)
		return DatumGetTimestampTz(
			DirectFunctionCall1(timestamp_timestamptz,
								DirectFunctionCall2(timestamp_pl_interval,
													TimestampGetDatum(*midnight), span)));
	return DatumGetTimestampTz(
		DirectFunctionCall2(timestamptz_pl_interval, TimestampTzGetDatum(start), span));
}

static Boundary
boundary_at(const IdFormat *format, TimestampTz time)
{
	Boundary boundary = {.time = time, .bound.kind = PARTITION_RANGE_DATUM_VALUE};

	stamp_or_error(format, time);
	format_min(format, time, boundary.bound.id);
	return boundary;
}

static bool
has_partition_ending_at(const PartitionedTable *table, TimestampTz time)
{
	Boundary end = boundary_at(&table->format, time);

	for (int i = 0; i < table->npartitions; i++)
	{
		if (!table->partitions[i].is_default &&
			compare_bounds(&table->format, &table->partitions[i].to, &end.bound) == 0)
			return true;
	}
	return false;
}

/*
 * Fill "boundaries", and return the number of partitions between them.  The last
 * is a whole step too, so that a later call can go on from it.
 */
int
plan_boundaries(const PartitionedTable *table, TimestampTz start, TimestampTz stop,
				const Interval *step, Boundary *boundaries)
{
	const IdFormat *format = &table->format;
	Timestamp midnight;
	bool from_midnight;
	int n = 0;

	if (TIMESTAMP_NOT_FINITE(start) || TIMESTAMP_NOT_FINITE(stop))
		ereport(ERROR,
				errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("start and stop must be finite"));
	if (stop < start)
		ereport(ERROR,
				errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("stop must not be before start"));
	check_step(format, step);
	boundaries[0] = boundary_at(format, start);

	/*
	 * A day that begins at 01:00 is followed by days that begin at midnight, unless
	 * the table's partitions show that 01:00 is what the caller wants.
	 */
	from_midnight = step->time == 0 && stands_for_midnight(start, &midnight) &&
					!has_partition_ending_at(table, add_steps(start, NULL, step, 1));

	for (int steps = 1; boundaries[n].time < stop; steps++)
	{
		Boundary next =
			boundary_at(format, add_steps(start, from_midnight ? &midnight : NULL, step, steps));

		/* A zone that moves across the date line skips a whole day. */
		if (next.time == boundaries[n].time && step->month == 0 && step->time == 0)
			continue;

		/* A step such as '1 month -29 days' goes backwards in February. */
		if (compare_bounds(format, &next.bound, &boundaries[n].bound) <= 0)
			ereport(ERROR,
					errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("step must be positive"),
					errdetail("It does not lead forwards from %s.",
							  time_to_cstring(boundaries[n].time)));
		if (n == MAX_PARTITIONS)
			ereport(ERROR,
					errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					errmsg("cannot create more than %d partitions in one call", MAX_PARTITIONS),
					errhint("Use a longer step or a shorter range."));
		boundaries[++n] = next;
	}
	return n;
}

/* Is an existing bound on this boundary, or off it only because the clock was changed? */
bool
bound_matches(const IdFormat *format, const PartitionBound *bound, const Boundary *boundary,
			  const Interval *step)
{
	TimestampTz time;

	/* The first ULID, UUIDv7 and UUIDv8 of a millisecond differ, and any of them will do. */
	if (bound->kind == PARTITION_RANGE_DATUM_VALUE &&
		format_stamp_of(format, bound->id) == format_stamp_of(format, boundary->bound.id))
		return true;
	time = bound_time(format, bound, false);
	if (TIMESTAMP_NOT_FINITE(time))
		return false;

	/* A bound tells only its tick, so assume the same place in it as the boundary has. */
	time += boundary->time - bound_time(format, &boundary->bound, false);
	return fabs((double) time - (double) boundary->time) < step_length(step) &&
		   clock_change_explains(time, boundary->time, step->time == 0);
}
