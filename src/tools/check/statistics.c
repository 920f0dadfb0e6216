/*
 * statistics.c
 *		What a column's statistics say about the times in its IDs.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "catalog/pg_statistic.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/timestamp.h"

#include "tools/check/check.h"

/* Random bits mostly read as the far future. */
#define LATEST_AFTER_NOW ((int64) SECS_PER_YEAR * USECS_PER_SEC)

static bool
has_real_time(const IdFormat *format, Datum value)
{
	uint8 buffer[ID_MAX_WIDTH];
	IdTime time;

	return format_time(format, id_from_datum(format, value, buffer), &time) &&
		   time >= format_first_real_time(format) &&
		   time <= GetCurrentStatementStartTimestamp() + LATEST_AFTER_NOW;
}

/* The column's type can have changed since the caller's snapshot saw it. */
static bool
read_slot(AttStatsSlot *slot, HeapTuple tuple, int kind, int flags, const IdFormat *format)
{
	return get_attstatsslot(slot, tuple, kind, InvalidOid, ATTSTATSSLOT_VALUES | flags) &&
		   get_typlen(slot->valuetype) == format->width &&
		   get_typbyval(slot->valuetype) == (format_is_integer(format) && FLOAT8PASSBYVAL);
}

/*
 * The share of the table's rows whose ID has no real time, or 0 without statistics.
 * The caller must have checked that the user may read the column.
 */
double
fraction_without_time(Oid relid, AttrNumber attnum, const IdFormat *format)
{
	HeapTuple tuple = SearchSysCache3(STATRELATTINH, ObjectIdGetDatum(relid), Int16GetDatum(attnum),
									  BoolGetDatum(false));
	double in_histogram;
	double fraction = 0;
	AttStatsSlot slot;

	if (!HeapTupleIsValid(tuple))
		return 0;
	in_histogram = 1 - ((Form_pg_statistic) GETSTRUCT(tuple))->stanullfrac;

	if (read_slot(&slot, tuple, STATISTIC_KIND_MCV, ATTSTATSSLOT_NUMBERS, format))
	{
		for (int i = 0; i < slot.nvalues; i++)
		{
			in_histogram -= slot.numbers[i];
			if (!has_real_time(format, slot.values[i]))
				fraction += slot.numbers[i];
		}
		free_attstatsslot(&slot);
	}

	if (read_slot(&slot, tuple, STATISTIC_KIND_HISTOGRAM, 0, format))
	{
		for (int i = 0; i < slot.nvalues; i++)
		{
			if (!has_real_time(format, slot.values[i]))
				fraction += in_histogram / slot.nvalues;
		}
		free_attstatsslot(&slot);
	}
	ReleaseSysCache(tuple);
	return fraction;
}
