/*
 * ordered.c
 *		Server-wide order for IDs that have random bits.
 *
 * This is the first method of RFC 9562, section 6.2: a counter that starts each
 * tick at a random value.  Nothing is stored, so it works on a standby, and the
 * order ends with the shared memory.
 */
#include "postgres.h"

#include "generator/entropy.h"
#include "generator/ordered.h"
#include "settings.h"

/* The kernel cannot sleep for less than this, so a shorter wait polls the clock. */
#define SHORTEST_SLEEP_US 20
#define MAX_CLOCK_READS 1000

void
log_clock_step(const char *name, int64 lead_us)
{
	ereport(LOG,
			errmsg("clock stepped back by %.3f s, so %s IDs follow it",
				   (double) lead_us / USECS_PER_SEC, name),
			errdetail("The step is beyond ksid.max_clock_drift. New IDs sort before some earlier ones."),
			errhidestmt(true));
}

/* The clock may step back or stand still meanwhile, so this gives up rather than hang. */
static void
wait_for_clock(TimestampTz now, TimestampTz until)
{
	if (until - now >= SHORTEST_SLEEP_US)
		pg_usleep(until - now);
	else
	{
		for (int reads = 0; now < until && reads < MAX_CLOCK_READS; reads++)
			now = GetCurrentTimestamp();
	}
}

/*
 * Finish a claim whose "state" lies outside the clock's tick.  If it is ahead
 * within the limit, use it.  Otherwise start the clock's tick afresh.
 */
Position
ordered_settle(const OrderedGenerator *generator, uint64 state, uint64 step)
{
	const OrderedShape *shape = &generator->shape;
	OrderedCounter *counter = &shared_state()->ordered[generator->id];
	int64 max_lead_us = (int64) setting_max_clock_drift * US_PER_MS;
	bool claimed = true;

	for (;;)
	{
		TimestampTz now = GetCurrentTimestamp();
		Position position;
		OrderedVerdict verdict = ordered_judge(shape, state, now, max_lead_us, &position);
		uint64 random;
		uint64 seed;

		if (verdict == ORDERED_USABLE && claimed)
		{
			/* After a carry, wait for the new tick, so that no ID is dated in the future. */
			if (position.time > now && position.time - now <= ORDERED_CARRY_LEAD_US)
				wait_for_clock(now, position.time);
			return position;
		}
		if (verdict == ORDERED_USABLE)
		{
			state = pg_atomic_add_fetch_u64(&counter->c.state, (int64) step);
			claimed = true;
			continue;
		}

		random = shape->seed_mask != 0 ? entropy_word() : 0;
		seed = counter->c.seeded ? ordered_seed(shape, now, random)
								 : ordered_first_seed(shape, now, random);
		if (pg_atomic_compare_exchange_u64(&counter->c.state, &state, seed))
		{
			if (verdict == ORDERED_TOO_FAR_AHEAD && counter->c.seeded)
				log_clock_step(generator->name, position.time - now);
			counter->c.seeded = true;
			ordered_is_current(shape, seed, now, &position);
			return position;
		}

		/*
		 * Another backend changed the state.  Look at it before adding to it, since
		 * additions to a stale state would make the other backends' exchanges fail.
		 */
		claimed = false;
	}
}

/*
 * The caller claimed "floor" without a hold, so a reader may already have passed
 * it.  It cannot be an ID, but it is below every later claim, as a floor must be.
 */
Position
ordered_hold_and_claim(const OrderedGenerator *generator, Position floor, uint64 step)
{
	/* This repeats only if the counter follows the clock back meanwhile. */
	do
	{
		hold_lower(generator->id, floor);
		floor = ordered_claim(generator, step);
	} while (!hold_covers(generator->id, floor.time));
	return floor;
}
