/*
 * clock_change.h
 *		What summer time does to the boundaries of partitions.
 */
#ifndef KSID_CLOCK_CHANGE_H
#define KSID_CLOCK_CHANGE_H

#include "datatype/timestamp.h"

extern bool stands_for_midnight(TimestampTz time, Timestamp *midnight);
extern bool clock_change_explains(TimestampTz a, TimestampTz b, bool whole_days);

#endif /* KSID_CLOCK_CHANGE_H */
