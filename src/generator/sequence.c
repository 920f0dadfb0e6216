/*
 * sequence.c
 *		Ticks and sequence numbers that never repeat, for Snowflake and Flake.
 *
 * Counters are kept by tick length and sequence width, not by layout, epoch or
 * node.  There are few such shapes, so no role can use up the counters by
 * inventing layouts.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/timestamp.h"

#include "generator/sequence.h"
#include "settings.h"

/* This avoids WaitLatch(), which rounds up to a millisecond and would miss ticks. */
static void
sleep_until_next_tick(int64 tick_ms, int64 now_ms)
{
	TimestampTz next = ID_TIME_FROM_UNIX_MS(now_ms - now_ms % tick_ms + tick_ms);
	int64 wait_us = next - GetCurrentTimestamp();

	if (wait_us > 0)
		pg_usleep(Min(wait_us, LONGEST_SLEEP_US));
	CHECK_FOR_INTERRUPTS();
}

/*
 * When a tick is spent while the counter has a lead, waiting for the clock to
 * catch up would stop all IDs for as long as the lead.  Instead allow one carry in
 * each tick of the clock, which keeps the lead from growing.
 */
static bool
may_carry(SequenceCounter *counter, int64 clock_tick)
{
	return pg_atomic_exchange_u64(&counter->carried_at, clock_tick) != (uint64) clock_tick;
}

/*
 * The counter is further ahead than this session allows.  The clock may be right
 * all the same: a database that allows more may have skipped past its mark after
 * a restart.  So return, for the caller to wait, if that could explain the lead.
 */
static void
check_lead(SequenceShape shape, uint64 state, int64 now_ms)
{
	int64 lead_ms = sequence_last_ms(shape, state) - now_ms;

	if (lead_ms > LEASE_MS + shape.tick_ms)
		report_clock_behind(lead_ms);
}

/* Claim a value whose time the format can hold, whatever that takes. */
uint64
sequence_claim(const SequenceGenerator *generator, const IdFormat *format)
{
	SequenceShape shape = sequence_shape(generator->shape_number);
	SequenceCounter *counter = &shared_state()->sequences[generator->shape_number];
	uint64 state = pg_atomic_read_u64(&counter->state);
	int renewals = 0;

	for (;;)
	{
		int64 now_ms;
		int64 tick_start_ms;
		uint64 value;
		SequenceVerdict verdict;

		/*
		 * Read the state before the clock.  Otherwise another backend could advance
		 * it in between, and that would look like a step of the clock.  Also read it
		 * before the tag, or we could use an old lease with a counter that
		 * ksid_reset_clock() has rewound.
		 */
		pg_read_barrier();
		now_ms = clock_unix_ms();
		verdict = sequence_judge(shape, state, now_ms, setting_max_clock_drift, &value);

		if (verdict == SEQUENCE_TOO_FAR_AHEAD)
			check_lead(shape, state, now_ms);
		if (verdict == SEQUENCE_WAIT || verdict == SEQUENCE_TOO_FAR_AHEAD ||
			(verdict == SEQUENCE_CARRY && !may_carry(counter, now_ms / shape.tick_ms)))
		{
			sleep_until_next_tick(shape.tick_ms, now_ms);
			state = pg_atomic_read_u64(&counter->state);
			continue;
		}

		/* Check the time now, so that a call that fails moves neither mark nor counter. */
		tick_start_ms = sequence_value_ms(shape, value);
		(void) stamp_or_error(format, ID_TIME_FROM_UNIX_MS(tick_start_ms));

		/*
		 * A renewal can take long, so start over with a fresh time.  Do that only
		 * once, or we would never finish if every renewal outlasts its lease.  If the
		 * renewal has raised the counter, the exchange below fails.
		 */
		if (unlikely(!lease_covers(generator->lease, generator->function, tick_start_ms)))
		{
			lease_renew(generator->lease, generator->function, tick_start_ms);
			if (renewals++ == 0)
				continue;
		}

		if (pg_atomic_compare_exchange_u64(&counter->state, &state, value + 1))
			return value;
	}
}

/* The clock's time, or the start of the counter's tick if that is later. */
IdTime
sequence_present(const SequenceGenerator *generator)
{
	uint64 state = pg_atomic_read_u64(&shared_state()->sequences[generator->shape_number].state);
	int64 last_ms = sequence_last_ms(sequence_shape(generator->shape_number), state);
	int64 now_ms = clock_unix_ms();

	return ID_TIME_FROM_UNIX_MS(Max(now_ms, last_ms));
}

/*
 * Return the start of a tick before which no ID will be claimed from now on,
 * whatever the clock does, and even after a crash.  This uses up no ID.
 */
IdTime
sequence_ceiling(const SequenceGenerator *generator)
{
	SequenceShape shape = sequence_shape(generator->shape_number);
	SequenceCounter *counter = &shared_state()->sequences[generator->shape_number];
	uint64 state = pg_atomic_read_u64(&counter->state);

	for (;;)
	{
		int64 now_ms;
		int64 ceiling_ms;
		uint64 value;
		uint64 spent;

		/* The reads are in the order of sequence_claim(), for the same reasons. */
		pg_read_barrier();
		now_ms = clock_unix_ms();
		if (sequence_judge(shape, state, now_ms, setting_max_clock_drift, &value) ==
			SEQUENCE_TOO_FAR_AHEAD)
			check_lead(shape, state, now_ms);

		/*
		 * A tick that is ahead of the clock would stay open until the clock has passed
		 * it, and hide its rows that long.  So spend the rest of it, provided that the
		 * next ID will be allowed to carry: a reader must not make a writer wait.
		 */
		spent = (value + LOW_BITS(shape.bits)) & ~LOW_BITS(shape.bits);
		if (sequence_judge(shape, spent, now_ms, setting_max_clock_drift, &spent) ==
				SEQUENCE_CARRY &&
			pg_atomic_read_u64(&counter->carried_at) != (uint64) (now_ms / shape.tick_ms))
			value = spent;
		ceiling_ms = sequence_value_ms(shape, value);

		/* After a crash, IDs resume at the mark, so it must cover the tick before the ceiling. */
		if (!lease_covers(generator->lease, generator->function, ceiling_ms - shape.tick_ms))
			lease_renew(generator->lease, generator->function, ceiling_ms - shape.tick_ms);

		/* Exchange even an equal value: that orders us with the writers, as a claim must. */
		if (pg_atomic_compare_exchange_u64(&counter->state, &state, value))
			return ID_TIME_FROM_UNIX_MS(ceiling_ms);
	}
}
