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

static inline Timestamp
element_time(ArrayType *array, int64 number)
{
	const void *data = ARR_DATA_PTR(array);

	if (ARR_ELEMTYPE(array) == DATEOID)
		return operand_time((Operand){DateADTGetDatum(((const DateADT *) data)[number]), DATEOID});
	return ((const Timestamp *) data)[number];
}

/*
 * Cover an array of times with so many ranges, and give one end of one of them.
 * Returns false if that range is empty.  Each time has its own range if there are
 * enough, and otherwise the first range covers all.
 *
 * This may be called for each row, so it reads the array in place.  NULLs take no
 * room there.
 */
bool
list_range_end(ArrayType *array, int range, int ranges, bool is_upper, Timestamp *time)
{
	size_t size = ARR_ELEMTYPE(array) == DATEOID ? sizeof(DateADT) : sizeof(Timestamp);
	int64 count = (int64) ((ARR_SIZE(array) - ARR_DATA_OFFSET(array)) / size);
	Timestamp end;

	if (range >= (count <= ranges ? count : 1))
		return false;

	end = element_time(array, range);
	for (int64 i = 1; count > ranges && i < count; i++)
	{
		Timestamp other = element_time(array, i);

		end = is_upper ? Max(end, other) : Min(end, other);
	}
	*time = end;
	return true;
}
