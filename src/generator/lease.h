/*
 * lease.h
 *		A backend's right to issue Snowflakes and Flakes up to the mark.
 */
#ifndef KSID_LEASE_H
#define KSID_LEASE_H

#include "utils/timestamp.h"

#include "generator/shared.h"

/* The mark is put this far ahead of the clock, so that it is flushed only once a second. */
#define LEASE_MS 1000

/* A signal does not end a sleep on every platform, so sleep in pieces to notice a cancel. */
#define LONGEST_SLEEP_US 10000

typedef struct Lease
{
	Oid function;	/* the generator, whose OID changes if the extension is recreated */
	uint64 tag;		/* the tag of shared memory when the lease was taken */
	int64 until_ms; /* a value of the mark that is known to be durable */
	uint8 follows;	/* a bit for each generator to record in the mark as followed */
} Lease;

extern void lease_renew(Lease *lease, Oid function, int64 tick_start_ms);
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
lease_covers(const Lease *lease, Oid function, int64 tick_start_ms)
{
	return tick_start_ms < lease->until_ms && lease->function == function &&
		   lease->tag == pg_atomic_read_u64(&shared_state()->tag);
}

#endif /* KSID_LEASE_H */
