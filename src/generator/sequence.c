/*
 * sequence.c
 *		Ticks and sequence numbers that never repeat, for Snowflake and Flake.
 *
 * Counters are kept by tick length and sequence width, not by layout, epoch or
 * node.  That set is small and fixed, so nobody can exhaust it.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/timestamp.h"

#include "generator/sequence.h"
#include "settings.h"
#include "types/time_error.h"

/* WaitLatch() rounds up to a millisecond, and would lose a fifth of the ticks. */
static void
sleep_until_tick_after(int64 tick_ms, int64 now_ms)
{
	TimestampTz next = ID_TIME_FROM_UNIX_MS(now_ms - now_ms % tick_ms + tick_ms);
	int64 wait_us = next - GetCurrentTimestamp();

	if (wait_us > 0)
		pg_usleep(Min(wait_us, LONGEST_SLEEP_US));
	CHECK_FOR_INTERRUPTS();
}

/*
 * While IDs are ahead of the clock, waiting for it would stall them for the
 * whole lead.  Allow one carry for each tick of the clock, so that the lead
 * never grows.
 */
static bool
may_carry(SequenceCounter *counter, int64 clock_tick)
{
	return pg_atomic_exchange_u64(&counter->carried_at, clock_tick) != (uint64) clock_tick;
}

/*
 * Write the time and the sequence "field" of a new ID.  Other fields in its head
 * become zero.  "function" is the SQL function on whose behalf this runs.
 */
void
sequence_next(const IdFormat *format, const IdField *field, Lease *lease, Oid function, uint8 *id)
{
	int number = sequence_shape_number(format->tick_us / US_PER_MS, field->bits);
	SequenceShape shape = sequence_shape(number);
	SequenceCounter *counter = &shared_state()->sequences[number];
	uint64 state = pg_atomic_read_u64(&counter->state);
	int renewals = 0;

	for (;;)
	{
		int64 now_ms;
		int64 tick_ms;
		uint64 value = state;
		uint64 stamp;
		SequenceVerdict verdict = SEQUENCE_ISSUE;

		/* The state before the clock, and before the tag that a reset changes. */
		pg_read_barrier();
		now_ms = clock_unix_ms();
		if (unlikely(!sequence_is_current(shape, state, now_ms)))
			verdict = sequence_judge(shape, state, now_ms, setting_max_clock_drift, &value);

		if (verdict == SEQUENCE_TOO_FAR_AHEAD)
			report_clock_behind(sequence_last_ms(shape, state) - now_ms);
		if (verdict == SEQUENCE_WAIT ||
			(verdict == SEQUENCE_CARRY && !may_carry(counter, now_ms / shape.tick_ms)))
		{
			sleep_until_tick_after(shape.tick_ms, now_ms);
			state = pg_atomic_read_u64(&counter->state);
			continue;
		}

		/* A time that the format refuses must not move the mark or counter. */
		tick_ms = sequence_value_ms(shape, value);
		stamp = stamp_or_error(format, ID_TIME_FROM_UNIX_MS(tick_ms));

		/*
		 * Renewing may take long, so read the clock again, but only once: it may
		 * always take longer than a lease.  If it raises the counter, the exchange
		 * fails and we start over.
		 */
		if (unlikely(!lease_covers(lease, function, tick_ms)))
		{
			lease_renew(lease, function, tick_ms);
			if (renewals++ == 0)
				continue;
		}

		if (pg_atomic_compare_exchange_u64(&counter->state, &state, value + 1))
		{
			format_set_head(format, id, stamp, 0);
			field_set(field, id, value & LOW_BITS(shape.bits));
			return;
		}
	}
}
