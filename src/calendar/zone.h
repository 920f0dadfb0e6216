/*
 * zone.h
 *		How far local time can be from UTC, around a given time.
 */
#ifndef KSID_ZONE_H
#define KSID_ZONE_H

#include "datatype/timestamp.h"
#include "pgtime.h"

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

#endif /* KSID_ZONE_H */
