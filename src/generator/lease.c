/*
 * lease.c
 *		A backend's right to issue Snowflakes and Flakes up to the mark.
 *
 * Every ID issued in a database has a tick that starts before its mark.  Each
 * backend remembers a durable value of the mark, and goes to the page only when
 * an ID would reach it.
 *
 * After a restart the counters are empty, and must skip past the mark.  They
 * must do so only once: the mark is kept a second ahead of the clock, so skipping
 * at each backend's first use would push IDs further ahead with every connection.
 * Shared memory therefore has a random tag, which is written beside the mark.  A
 * mark with any other tag is foreign, and the counters have yet to skip past it.
 */
#include "postgres.h"

#include "access/xlog.h"
#include "miscadmin.h"

#include "generator/entropy.h"
#include "generator/lease.h"
#include "generator/mark.h"
#include "settings.h"

/* When IDs are already ahead of the clock, the mark is put this far ahead of them. */
#define SHORT_LEASE_MS 100

void
report_clock_out_of_range(TimestampTz now)
{
	ereport(ERROR,
			errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
			errmsg("clock is out of range for ksid: \"%s\"",
				   timestamptz_to_str(now)));
}

void
report_clock_behind(int64 gap_ms)
{
	ereport(ERROR,
			errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("clock is %.3f s behind the IDs already issued",
				   (double) gap_ms / 1000),
			errdetail("ksid.max_clock_drift allows %.3f s.",
					  (double) setting_max_clock_drift / 1000),
			errhint("Correct the clock, wait, or raise ksid.max_clock_drift. If the clock is right now and was ahead before, run SELECT ksid_reset_clock() as a superuser; if it is not, that lets IDs repeat."));
}

/*
 * Return the tag of shared memory, choosing a new one first if "change" is set.
 * Tags are negative, so that no log_cnt written by the server can pass for one.
 */
int64
lease_tag(bool change)
{
	pg_atomic_uint64 *shared = &shared_state()->tag;
	uint64 tag = pg_atomic_read_u64(shared);

	if (tag == 0 || change)
	{
		uint64 fresh = entropy_word() | UINT64CONST(1) << 63;

		/* If the exchange fails, another backend has just chosen a tag, and we use that. */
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
 * Open the mark for update, and return the tag of shared memory.  If the mark is
 * foreign, it is within ksid.max_clock_drift of the clock on return.
 *
 * After a restart the mark can be up to LEASE_MS ahead although the clock is
 * right, so sleep instead of failing when it exceeds the limit by no more.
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

		/* Fail before any counter has moved, so that a bad mark stops only its own database. */
		if (gap_ms - LEASE_MS > setting_max_clock_drift)
			report_clock_behind(gap_ms);

		mark_close(mark);
		pg_usleep(LONGEST_SLEEP_US);
		CHECK_FOR_INTERRUPTS();
	}
}

/*
 * Make the lease cover the tick that starts at tick_start_ms.  This may raise the
 * counters, so a state that the caller read earlier may be out of date.
 */
void
lease_renew(Lease *lease, Oid function, int64 tick_start_ms)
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
	if (mark.tag != tag || mark.unix_ms <= tick_start_ms || (lease->follows & ~mark.followed) != 0)
	{
		int64 now_ms = clock_unix_ms();
		int64 wanted = Max(now_ms + LEASE_MS, tick_start_ms + SHORT_LEASE_MS);

		mark.followed |= lease->follows;
		mark_write(&mark, Max(mark.unix_ms, wanted), tag);
	}
	mark_close(&mark);

	lease->function = function;
	lease->tag = (uint64) tag;
	lease->until_ms = mark.unix_ms;
}
