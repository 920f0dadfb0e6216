/*
 * time_error.c
 *		The error for a time that a format cannot hold.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "types/time_error.h"

char *
time_to_cstring(IdTime time)
{
	return DatumGetCString(DirectFunctionCall1(timestamptz_out, TimestampTzGetDatum(time)));
}

void
report_time_out_of_range(const IdFormat *format, IdTime time)
{
	uint8 id[ID_MAX_WIDTH];
	IdTime last = ID_TIME_LAST;

	format_upper_bound(format, ID_TIME_LAST, true, id);
	format_time(format, id, &last);

	ereport(ERROR,
			errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
			errmsg("timestamp out of range for %s: \"%s\"", format->name, time_to_cstring(time)),
			time < format->epoch ?
			errdetail("Its epoch is %s.", time_to_cstring(format->epoch)) :
			errdetail("Its last tick starts at %s.", time_to_cstring(last)));
}
