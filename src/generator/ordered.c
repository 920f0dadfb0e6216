/*
 * ordered.c
 *		Server-wide order for IDs that have random bits.
 *
 * This is the first method of RFC 9562, section 6.2: a counter that starts each
 * tick at a random value.  Nothing is stored here, so it works on a standby.
 * Where a horizon is in use, feed/claim.c makes the order outlast a restart.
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

static int64
max_lead_us(void)
{
	return (int64) setting_max_clock_drift * US_PER_MS;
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
 *
 * Returns false if that would take the counter back and "may_rewind" is not set.
 * *position is then where the counter is.
 */
bool
ordered_settle(const OrderedGenerator *generator, uint64 state, uint64 step, bool may_rewind,
			   Position *position)
{
	const OrderedShape *shape = &generator->shape;
	OrderedCounter *counter = &shared_state()->ordered[generator->id];
	bool claimed = true;

	for (;;)
	{
		TimestampTz now = GetCurrentTimestamp();
		OrderedVerdict verdict = ordered_judge(shape, state, now, max_lead_us(), position);
		bool rewinds = verdict == ORDERED_TOO_FAR_AHEAD && counter->c.seeded;
		uint64 random;
		uint64 seed;

		if (verdict == ORDERED_USABLE && claimed)
		{
			/* After a carry, wait for the new tick, so that no ID is dated in the future. */
			if (position->time > now && position->time - now <= ORDERED_CARRY_LEAD_US)
				wait_for_clock(now, position->time);
			return true;
		}
		if (verdict == ORDERED_USABLE)
		{
			state = pg_atomic_add_fetch_u64(&counter->c.state, (int64) step);
			claimed = true;
			continue;
		}
		if (rewinds && !may_rewind)
			return false;

		random = shape->seed_mask != 0 ? entropy_word() : 0;
		seed = counter->c.seeded ? ordered_seed(shape, now, random)
								 : ordered_first_seed(shape, now, random);
		if (pg_atomic_compare_exchange_u64(&counter->c.state, &state, seed))
		{
			if (rewinds)
				log_clock_step(generator->name, position->time - now);
			counter->c.seeded = true;
			ordered_is_current(shape, seed, now, position);
			return true;
		}

		/*
		 * Another backend changed the state.  Look at it before adding to it, since
		 * additions to a stale state would make the other backends' exchanges fail.
		 */
		claimed = false;
	}
}

/*
 * Claim a position that is not before "least", however far ahead of the clock that
 * is.  The caller has made a claim already, so the counter's state means something.
 */
Position
ordered_claim_from(const OrderedGenerator *generator, Position least, uint64 step)
{
	const OrderedShape *shape = &generator->shape;
	pg_atomic_uint64 *counter = &shared_state()->ordered[generator->id].c.state;
	uint64 first = ordered_state_from(shape, least, entropy_word());
	uint64 state = pg_atomic_read_u64(counter);
	uint64 next;
	Position position;

	/* States wrap around, so only their difference tells which is later. */
	do
		next = (int64) (state + step - first) > 0 ? state + step : first;
	while (!pg_atomic_compare_exchange_u64(counter, &state, next));

	(void) ordered_judge(shape, next, least.time, 0, &position);
	return position;
}

/* Is the counter in the clock's tick or the one before, or ahead within the limit?  Where? */
bool
ordered_peek(const OrderedGenerator *generator, Position *position)
{
	const OrderedShape *shape = &generator->shape;
	uint64 state = pg_atomic_read_u64(&shared_state()->ordered[generator->id].c.state);

	pg_read_barrier();
	return ordered_judge(shape, state, GetCurrentTimestamp() - shape->tick_us,
						 Max(max_lead_us(), ORDERED_CARRY_LEAD_US) + shape->tick_us,
						 position) == ORDERED_USABLE;
}

/* Let each counter that is too far ahead start afresh at its next claim. */
void
ordered_forget_leads(void)
{
	for (int i = 0; i < ORDERED_GENERATORS; i++)
		shared_state()->ordered[i].c.seeded = false;
}
