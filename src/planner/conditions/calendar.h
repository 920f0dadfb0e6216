/*
 * calendar.h
 *		Solving date arithmetic for the time in it, while a query runs.
 */
#ifndef KSID_CALENDAR_H
#define KSID_CALENDAR_H

#include "datatype/timestamp.h"
#include "fmgr.h"
#include "pgtime.h"
#include "utils/array.h"

/* calendar.c */

/* Local time minus UTC, in microseconds. */
typedef struct Offsets
{
	int64 least;
	int64 most;
} Offsets;

typedef struct Zone
{
	const pg_tz *rules; /* if NULL, "fixed" holds at all times */
	Offsets fixed;
} Zone;

extern Zone session_zone(void);
extern bool zone_from_name(const text *name, Zone *zone);
extern Offsets zone_offsets_near(const Zone *zone, Timestamp time);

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

/* operands.c */

typedef struct Operand
{
	Datum value;
	Oid type;
} Operand;

extern bool is_time_type(Oid type);
extern bool is_number_type(Oid type);
extern Oid time_range_element(Oid type);

extern Timestamp operand_time(Operand operand);
extern Timestamp operand_unix_time(Operand operand, bool round_up);
extern bool operand_range_end(Operand operand, bool is_upper, Timestamp *time, bool *inclusive);
extern bool list_range_end(ArrayType *array, int range, int ranges, bool is_upper, Timestamp *time);

/* time_bound.c */

extern PGDLLEXPORT Datum ksid_time_bound(PG_FUNCTION_ARGS);

#endif /* KSID_CALENDAR_H */
