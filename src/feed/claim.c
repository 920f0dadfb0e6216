/*
 * claim.c
 *		Claiming a place for a new ID, such that no reader can pass over it.
 *
 * Left to itself, an ordered counter forgets its place at a restart, and follows a
 * clock that steps far back.  Here it is kept above its readers' ceilings.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "feed/ceiling.h"
#include "feed/claim.h"
#include "settings.h"

/*
 * Return once "time" is within ksid.max_clock_drift of the clock, or raise an error.
 * After a restart the mark can be a lease further ahead than any ID, so wait that long.
 */
void
await_drift(IdTime time, int64 tick_us)
{
	for (;;)
	{
		int64 lead_us = time - GetCurrentTimestamp();
		int64 excess_us = lead_us - (int64) setting_max_clock_drift * US_PER_MS;

		if (excess_us <= 0 || lead_us <= ORDERED_CARRY_LEAD_US)
			return;
		if (excess_us > (int64) LEASE_MS * US_PER_MS + tick_us)
			report_clock_behind(lead_us / US_PER_MS);
		pg_usleep(Min(excess_us, LONGEST_SLEEP_US));
		CHECK_FOR_INTERRUPTS();
	}
}

/* Finish a claim.  The counter may follow the clock back only if nobody follows the counter. */
Position
settle_claim(const OrderedGenerator *generator, uint64 state, uint64 step)
{
	bool may_rewind = false;
	Position position;

	while (!ordered_settle(generator, state, step, may_rewind, &position))
	{
		may_rewind = !is_followed(horizon_of(generator));
		if (!may_rewind)
			await_drift(position.time, generator->shape.tick_us);
	}
	return position;
}

/* Return the position that the caller has claimed, or a new one if that is before "least". */
Position
claim_from(const OrderedGenerator *generator, Position least, Position claimed, uint64 step)
{
	int64 tick_us = generator->shape.tick_us;

	if (!position_precedes(claimed, least))
		return claimed;

	/* A time within a tick leads to the next one. */
	await_drift(-floor_div(-least.time, tick_us) * tick_us, tick_us);
	return ordered_claim_from(generator, least, step);
}

/* Take a hold for a position that was claimed without one, and return one that it covers. */
Position
hold_claim(const OrderedGenerator *generator, Position claimed, uint64 step)
{
	Generator horizon = horizon_of(generator);

	/* The three generators' counts have nothing to do with each other. */
	Position floor = horizon == GENERATOR_ULID ? (Position){claimed.time, 0} : claimed;

	return claim_from(generator, hold_lower(horizon, floor), claimed, step);
}
