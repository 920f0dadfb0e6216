/*
 * lease.c
 *		A backend's right to issue Snowflakes and Flakes up to the mark.
 *
 * Every ID issued in a database has a tick that starts before its mark.  Each
 * backend remembers a durable value of the mark, and goes to the page only when
 * an ID would reach it.
 *
 * The counters in shared memory know the IDs issued since it was made, and the
 * mark knows of those before.  To tell which is news to the other, shared memory
 * has a random tag that is written beside the mark.  A mark with another tag is
 * from before a restart, from another server or from a dump, and the counters
 * must skip past it.  Skipping at each backend's first use instead would push
 * IDs a second further ahead with every new connection.
 */
#include "postgres.h"

#include "access/xlog.h"
#include "miscadmin.h"

#include "generator/entropy.h"
#include "generator/lease.h"
#include "generator/mark.h"
#include "settings.h"

/* The least that a renewal buys, when IDs are already ahead of the clock. */
#define SHORT_LEASE_MS 100

void
report_clock_out_of_range(TimestampTz now)
{
	ereport(ERROR,
			errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
			errmsg("clock is out of range for Snowflake and Flake: \"%s\"",
				   timestamptz_to_str(now)));
}

void
report_clock_behind(int64 gap_ms)
{
	ereport(ERROR,
			errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("clock is %.3f s behind the Snowflake and Flake IDs already issued",
				   (double) gap_ms / 1000),
			errdetail("ksid.max_clock_drift allows %.3f s.",
					  (double) setting_max_clock_drift / 1000),
			errhint("Correct the clock, wait, or raise ksid.max_clock_drift. If the clock is right now and was ahead before, run SELECT ksid_reset_clock() as a superuser; if it is not, that lets IDs repeat."));
}

/* The tag of shared memory.  It is negative, as a true log_cnt never is. */
int64
lease_tag(bool change)
{
	pg_atomic_uint64 *shared = &shared_state()->tag;
	uint64 tag = pg_atomic_read_u64(shared);

	if (tag == 0 || change)
	{
		uint64 fresh = entropy_word() | UINT64CONST(1) << 63;

		/* If this fails, someone else has just done the same for us. */
		if (pg_atomic_compare_exchange_u64(shared, &tag, fresh))
			tag = fresh;
	}
	return (int64) tag;
}

static void
raise_counters(int64 unix_ms)
{
	for (int number = 0; number < SEQUENCE_SHAPES; number++)
	{
		pg_atomic_uint64 *counter = &shared_state()->sequences[number].state;
		uint64 floor = sequence_state_from(sequence_shape(number), unix_ms);
		uint64 state = pg_atomic_read_u64(counter);

		while (state < floor && !pg_atomic_compare_exchange_u64(counter, &state, floor))
			;
	}
}

/*
 * Open the mark for update, once the clock is near enough to it.  Up to a lease of
 * a foreign mark's lead may be our own doing, so that much is waited out.
 */
static int64
open_mark_in_reach(Mark *mark, Oid function)
{
	for (;;)
	{
		int64 tag;
		int64 gap_ms;

		mark_open(mark, function, true);
		tag = lease_tag(false);
		gap_ms = mark->unix_ms - clock_unix_ms();
		if (mark->tag == tag || gap_ms <= setting_max_clock_drift)
			return tag;

		/* No counter has moved, so an absurd mark stops only its own database. */
		if (gap_ms - LEASE_MS > setting_max_clock_drift)
			report_clock_behind(gap_ms);

		mark_close(mark);
		pg_usleep(LONGEST_SLEEP_US);
		CHECK_FOR_INTERRUPTS();
	}
}

/* Make the lease cover the tick that starts at tick_ms.  May move counters. */
void
lease_renew(Lease *lease, Oid function, int64 tick_ms)
{
	Mark mark;
	int64 tag;

	if (RecoveryInProgress())
		ereport(ERROR,
				errcode(ERRCODE_READ_ONLY_SQL_TRANSACTION),
				errmsg("cannot generate Snowflake or Flake IDs during recovery"),
				errdetail("A standby could repeat the IDs of its primary."));

	tag = open_mark_in_reach(&mark, function);
	if (mark.tag != tag)
		raise_counters(mark.unix_ms);
	if (mark.tag != tag || mark.unix_ms <= tick_ms)
	{
		int64 now_ms = clock_unix_ms();
		int64 wanted = Max(now_ms + LEASE_MS, tick_ms + SHORT_LEASE_MS);

		mark_write(&mark, Max(mark.unix_ms, wanted), tag);
	}
	mark_close(&mark);

	lease->function = function;
	lease->tag = (uint64) tag;
	lease->until_ms = mark.unix_ms;
}
