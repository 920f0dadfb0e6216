/*
 * idtime.h
 *		The core's notion of time.
 */
#ifndef KSID_IDTIME_H
#define KSID_IDTIME_H

#include <stdint.h>

/*
 * Microseconds since 2000-01-01 UTC.  The extremes of the type stand for the
 * infinities.  This is timestamptz's encoding, so the glue converts nothing.
 */
typedef int64_t IdTime;

#define ID_TIME_FIRST INT64_C(-211813488000000000) /* 4714-11-24 BC */
#define ID_TIME_LAST INT64_C(9223371331199999999)  /* the end of 294276 */

#define US_PER_MS 1000
#define US_PER_SECOND 1000000
#define UNIX_MS_AT_2000 INT64_C(946684800000)

#define ID_TIME_FROM_UNIX_MS(ms) ((-UNIX_MS_AT_2000 + (ms)) * US_PER_MS)
#define UNIX_EPOCH ID_TIME_FROM_UNIX_MS(0)

/* C's division rounds towards zero, and times before 2000 are negative. */
static inline int64_t
floor_div(int64_t dividend, int64_t positive_divisor)
{
	if (dividend >= 0)
		return dividend / positive_divisor;
	return (dividend + 1) / positive_divisor - 1;
}

static inline int64_t
id_time_to_unix_ms(IdTime time)
{
	return floor_div(time, US_PER_MS) + UNIX_MS_AT_2000;
}

#endif /* KSID_IDTIME_H */
