/*
 * zone.c
 *		How far local time can be from UTC, around a given time.
 *
 * Local time is not monotone: hours repeat, and whole days have been skipped.
 * Instead of following each change, we take the least and the greatest offset
 * that are in force nearby.  Away from a change they are the same.
 */
#include "postgres.h"

#include "parser/scansup.h"
#include "utils/builtins.h"
#include "utils/datetime.h"
#include "utils/timestamp.h"

#include "calendar/zone.h"
#include "server.h"

/* A zone written in POSIX style can be a week from UTC, and its summer time an hour more. */
#define LARGEST_OFFSET (8 * USECS_PER_DAY)

/* No zone of the IANA database has been further from UTC. */
#define LARGEST_REAL_OFFSET (16 * USECS_PER_HOUR)

/* To convert a local time, the server considers a change of the clocks this far away. */
#define CONVERSION_REACH (2 * USECS_PER_DAY)

Zone
session_zone(void)
{
	return (Zone){.rules = session_timezone};
}

/* Reads the name as AT TIME ZONE does, but returns false where that would raise. */
bool
zone_from_name(const text *name, Zone *zone)
{
	char spelled[TZ_STRLEN_MAX + 1];
	char *lower;
	int seconds = 0;

	text_to_cstring_buffer(name, spelled, sizeof(spelled));
	lower = downcase_truncate_identifier(spelled, (int) strlen(spelled), false);

	switch (decode_zone_abbreviation(lower, &seconds))
	{
		case TZ:
		case DTZ:
			*zone = (Zone){.fixed = {seconds * USECS_PER_SEC, seconds * USECS_PER_SEC}};
			return true;
		case DYNTZ:
			/* An abbreviation such as MSK has meant several offsets, so allow for any. */
			*zone = (Zone){.fixed = {-LARGEST_REAL_OFFSET, LARGEST_REAL_OFFSET}};
			return true;
		default:
			*zone = (Zone){.rules = pg_tzset(spelled)};
			return zone->rules != NULL;
	}
}

/* The offsets of every instant that could be confused with "time", if none exceeds "largest". */
static Offsets
offsets_around(const pg_tz *rules, Timestamp time, int64 largest)
{
	int64 reach = 2 * largest + CONVERSION_REACH;
	pg_time_t at = timestamptz_to_time_t(time - reach);
	pg_time_t end = timestamptz_to_time_t(time + reach);
	Offsets offsets = {PG_INT64_MAX, PG_INT64_MIN};

	while (at <= end + 1)
	{
		long before;
		long after;
		int is_summer;
		pg_time_t change;
		int found =
			pg_next_dst_boundary(&at, &before, &is_summer, &change, &after, &is_summer, rules);

		if (found < 0)
			return (Offsets){-LARGEST_OFFSET, LARGEST_OFFSET};
		offsets.least = Min(offsets.least, before * USECS_PER_SEC);
		offsets.most = Max(offsets.most, before * USECS_PER_SEC);
		if (found == 0)
			break;

		/* At the very second of its table's last change, the server sees no later ones. */
		at = Max(at, change) + 1;
	}
	return offsets;
}

/* "time" may be local or UTC.  It must be far from the ends of the type's range. */
Offsets
zone_offsets_near(const Zone *zone, Timestamp time)
{
	Offsets offsets;

	if (zone->rules == NULL)
		return zone->fixed;

	offsets = offsets_around(zone->rules, time, LARGEST_OFFSET);
	if (offsets.least == offsets.most)
		return offsets;

	/* Now that we know how large this zone's offsets are, a shorter look will do. */
	return offsets_around(zone->rules, time, Max(offsets.most, -offsets.least));
}
