/*
 * status.c
 *		Watching and resetting the state behind Snowflake and Flake.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/timestamp.h"

#include "feed/ceiling.h"
#include "formats/parts.h"
#include "generator/citus_node.h"
#include "generator/lease.h"
#include "generator/mark.h"
#include "generator/ordered.h"
#include "generator/worker.h"
#include "settings.h"

/* The start of the latest tick in which any counter may have issued an ID. */
static int64
latest_tick_start_ms(void)
{
	int64 latest = 0;

	for (int number = 0; number < SEQUENCE_SHAPES; number++)
	{
		uint64 state = pg_atomic_read_u64(&shared_state()->sequences[number].state);
		int64 last = sequence_last_ms(sequence_shape(number), state);

		latest = Max(latest, last);
	}
	return latest;
}

PG_FUNCTION_INFO_V1(ksid_status);
Datum
ksid_status(PG_FUNCTION_ARGS)
{
	int64 node = citus_node_in_use();
	int64 worker = flake_worker_id();
	int64 tag = lease_tag(false);
	int64 latest_ms = latest_tick_start_ms();
	Interval *lead = palloc0(sizeof(Interval));
	Record record = {0};
	int64 reserved_ms;
	int64 now_ms;
	Mark mark;

	mark_open(&mark, fcinfo->flinfo->fn_oid, false);
	mark_close(&mark);

	/* The database's owner can set the mark to any bigint. */
	reserved_ms = Min(mark.unix_ms, ID_TIME_LAST / US_PER_MS);

	/* The next ID will start from a mark that the counters have not seen. */
	if (mark.tag != tag)
		latest_ms = Max(latest_ms, reserved_ms);
	now_ms = clock_unix_ms();
	lead->time = Max(latest_ms - now_ms, 0) * US_PER_MS;

	record_add(&record, Int32GetDatum((int32) node), node == NODE_ID_UNSET || node > PG_INT32_MAX);
	record_add(&record, macaddr_from_number(worker), worker < 0);
	record_add(&record, IntervalPGetDatum(lead), false);
	record_add(&record, TimestampTzGetDatum(ID_TIME_FROM_UNIX_MS(reserved_ms)), reserved_ms == 0);
	return record_finish(fcinfo, &record);
}

static void
rewind_counters(int64 now_ms)
{
	for (int number = 0; number < SEQUENCE_SHAPES; number++)
	{
		pg_atomic_uint64 *counter = &shared_state()->sequences[number].state;
		SequenceShape shape = sequence_shape(number);
		uint64 state = pg_atomic_read_u64(counter);

		/* Resume after the present tick, in which IDs may have been issued before the jump. */
		while (sequence_last_ms(shape, state) - clock_unix_ms() > setting_max_clock_drift &&
			   !pg_atomic_compare_exchange_u64(counter, &state,
											   sequence_state_from(shape, now_ms + 1)))
			;
	}
}

/*
 * Only what is too far ahead to be of use is rewound, so on a healthy server
 * this gives up nothing.
 */
PG_FUNCTION_INFO_V1(ksid_reset_clock);
Datum
ksid_reset_clock(PG_FUNCTION_ARGS)
{
	int64 latest_ms;
	int64 now_ms;
	bool mark_is_ahead;
	Mark mark;

	PreventCommandDuringRecovery("ksid_reset_clock()");

	attach_ceilings();
	ordered_forget_leads();
	mark_open(&mark, fcinfo->flinfo->fn_oid, true);
	latest_ms = latest_tick_start_ms();
	now_ms = clock_unix_ms();
	mark_is_ahead = mark.unix_ms - now_ms - LEASE_MS > setting_max_clock_drift;

	if (mark_is_ahead || latest_ms - now_ms > setting_max_clock_drift)
	{
		/* Change the tag first, to end the leases that the lowered mark will not cover. */
		int64 tag = lease_tag(true);

		rewind_counters(now_ms);
		lower_ceilings(ID_TIME_FROM_UNIX_MS(now_ms));
		if (mark_is_ahead)
		{
			int64 surviving_ms = latest_tick_start_ms();

			mark_write(&mark, Max(now_ms + LEASE_MS, surviving_ms + 1), tag);
		}
		mark_close(&mark);

		ereport(WARNING,
				errmsg("Snowflake and Flake IDs that are dated in the future can now be repeated"),
				errdetail("A feed whose cursor is dated in the future must be set back too."),
				errhint("If any were kept, change ksid.node_id, and ksid.flake_worker_id if it is set, before the clock reaches them."));
	}
	else
		mark_close(&mark);
	PG_RETURN_VOID();
}
