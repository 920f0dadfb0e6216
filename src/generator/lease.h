/*
 * lease.h
 *		A backend's right to issue Snowflakes and Flakes up to the mark.
 */
#ifndef KSID_LEASE_H
#define KSID_LEASE_H

#include "utils/timestamp.h"

#include "generator/shared.h"

/* How far ahead of the clock the mark is put: one flush buys this much. */
#define LEASE_MS 1000

/* Some platforms sleep on through a signal, and waits must be cancellable. */
#define LONGEST_SLEEP_US 10000

typedef struct Lease
{
	Oid function; /* differs once the extension has been made anew */
	uint64 tag;
	int64 until_ms;
} Lease;

extern void lease_renew(Lease *lease, Oid function, int64 tick_ms);
extern int64 lease_tag(bool change);
extern void report_clock_behind(int64 gap_ms);
extern void report_clock_out_of_range(TimestampTz now);

/* The wall clock, in the range that sequence counters can hold. */
static inline int64
clock_unix_ms(void)
{
	TimestampTz now = GetCurrentTimestamp();

	if (unlikely(now < ID_TIME_FROM_UNIX_MS(0) || now >= ID_TIME_FROM_UNIX_MS(SEQUENCE_END_MS)))
		report_clock_out_of_range(now);
	return id_time_to_unix_ms(now);
}

static inline bool
lease_covers(const Lease *lease, Oid function, int64 tick_ms)
{
	return tick_ms < lease->until_ms && lease->function == function &&
		   lease->tag == pg_atomic_read_u64(&shared_state()->tag);
}

#endif /* KSID_LEASE_H */
