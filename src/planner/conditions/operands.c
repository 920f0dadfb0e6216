/*
 * operands.c
 *		The other side of a comparison, as a time.
 *
 * What lies beyond a timestamp's range becomes an infinity.  The callers check
 * the operands' types.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/multirangetypes.h"
#include "utils/rangetypes.h"
#include "utils/timestamp.h"

#include "planner/conditions/calendar.h"
#include "server.h"

/* Far more than a double can have lost, as a share of its value. */
#define ROUNDING_ALLOWANCE 0x1p-48

bool
is_time_type(Oid type)
{
	return type == TIMESTAMPTZOID || type == TIMESTAMPOID || type == DATEOID;
}

bool
is_number_type(Oid type)
{
	return type == NUMERICOID || type == FLOAT8OID || type == INT8OID || type == INT4OID;
}

/* What a built-in range or multirange of times holds; InvalidOid for any other type. */
Oid
time_range_element(Oid type)
{
	if (type == TSTZRANGEOID || type == TSTZMULTIRANGEOID)
		return TIMESTAMPTZOID;
	if (type == TSRANGEOID || type == TSMULTIRANGEOID)
		return TIMESTAMPOID;
	return type == DATERANGEOID || type == DATEMULTIRANGEOID ? DATEOID : InvalidOid;
}

/* A date is its first moment. */
Timestamp
operand_time(Operand operand)
{
	DateADT date;

	if (operand.type != DATEOID)
		return DatumGetTimestamp(operand.value);

	date = DatumGetDateADT(operand.value);
	if (DATE_IS_NOBEGIN(date))
		return DT_NOBEGIN;
	return date >= END_TIMESTAMP / USECS_PER_DAY ? DT_NOEND : date * USECS_PER_DAY;
}

static double
operand_double(Operand operand)
{
	switch (operand.type)
	{
		case NUMERICOID:
			return DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, operand.value));
		case FLOAT8OID:
			return DatumGetFloat8(operand.value);
		case INT8OID:
			return (double) DatumGetInt64(operand.value);
		default:
			return DatumGetInt32(operand.value);
	}
}

/* From seconds since 1970, erring a little in the given direction. */
Timestamp
operand_unix_time(Operand operand, bool round_up)
{
	double since_1970 = operand_double(operand) * USECS_PER_SEC;
	double allowance = fabs(since_1970) * ROUNDING_ALLOWANCE + 2;
	double time = since_1970 + (double) SetEpochTimestamp();

	/* NaN sorts above every number. */
	if (isnan(time) || time >= (double) END_TIMESTAMP / 2)
		return DT_NOEND;
	if (time <= (double) MIN_TIMESTAMP)
		return DT_NOBEGIN;
	return (Timestamp) (round_up ? time + allowance : time - allowance);
}

/* One end of a range, or of all the ranges of a multirange.  Returns false if it is empty. */
bool
operand_range_end(Operand operand, bool is_upper, Timestamp *time, bool *inclusive)
{
	TypeCacheEntry *type =
		lookup_type_cache(operand.type, TYPECACHE_RANGE_INFO | TYPECACHE_MULTIRANGE_INFO);
	RangeBound ends[2];
	bool empty;

	if (type->typtype == TYPTYPE_MULTIRANGE)
	{
		const MultirangeType *ranges = DatumGetMultirangeTypeP(operand.value);

		empty = MultirangeIsEmpty(ranges);
		if (!empty)
			multirange_get_bounds(type->rngtype, ranges, is_upper ? ranges->rangeCount - 1 : 0,
								  &ends[0], &ends[1]);
	}
	else
		range_deserialize(type, DatumGetRangeTypeP(operand.value), &ends[0], &ends[1], &empty);
	if (empty)
		return false;

	*inclusive = ends[is_upper].inclusive;
	if (ends[is_upper].infinite)
		*time = is_upper ? DT_NOEND : DT_NOBEGIN;
	else
		*time = operand_time((Operand){ends[is_upper].val, time_range_element(operand.type)});
	return true;
}

static int
compare_times(const void *left, const void *right)
{
	return timestamp_cmp_internal(*(const Timestamp *) left, *(const Timestamp *) right);
}

/*
 * Sort an array of times, cut it into ARRAY_RUNS runs of equal length, and give
 * one end of one of them.  Returns false if that run is empty.
 */
bool
operand_run_end(Operand operand, int run, bool is_upper, Timestamp *time)
{
	ArrayType *array = DatumGetArrayTypeP(operand.value);
	ArrayIterator iterator = array_create_iterator(array, 0, NULL);
	Operand element = {.type = ARR_ELEMTYPE(array)};
	Timestamp *times =
		palloc_extended(sizeof(Timestamp) * ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)),
						MCXT_ALLOC_HUGE);
	int64 count = 0;
	int64 first;
	int64 end;
	bool isnull;

	while (array_iterate(iterator, &element.value, &isnull))
	{
		if (!isnull)
			times[count++] = operand_time(element);
	}
	qsort(times, count, sizeof(Timestamp), compare_times);

	first = count * run / ARRAY_RUNS;
	end = count * (run + 1) / ARRAY_RUNS;
	if (first < end)
		*time = times[is_upper ? end - 1 : first];
	pfree(times);
	return first < end;
}
