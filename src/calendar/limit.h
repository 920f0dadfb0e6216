/*
 * limit.h
 *		From a limit on the result of date arithmetic to a limit on its input.
 */
#ifndef KSID_LIMIT_H
#define KSID_LIMIT_H

#include "calendar/zone.h"

/* Says that some time, local or UTC, is not after "time", or else that it is not before. */
typedef struct TimeLimit
{
	Timestamp time;
	bool is_upper;
} TimeLimit;

extern void limit_set(TimeLimit *limit, Timestamp time);
extern void limit_drop(TimeLimit *limit);
extern void limit_move(TimeLimit *limit, int64 if_lower, int64 if_upper);
extern bool is_modest_interval(const Interval *interval);

extern void undo_to_local(TimeLimit *limit, const Zone *zone);
extern void undo_to_utc(TimeLimit *limit, const Zone *zone);
extern void undo_truncation(TimeLimit *limit, const text *unit);
extern void undo_addition(TimeLimit *limit, const Interval *interval, int sign, const Zone *zone);

#endif /* KSID_LIMIT_H */
