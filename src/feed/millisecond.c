/*
 * millisecond.c
 *		Choosing a ceiling for ULID, UUIDv7 and UUIDv8.
 *
 * Any millisecond would be safe, since writers keep above the one that is published.
 * The choice here makes each committed row readable at once, without pushing new IDs
 * ahead of the clock.
 */
#include "postgres.h"

#include "feed/ceiling.h"
#include "feed/millisecond.h"

/*
 * A ceiling ends the tick that is in use, even if that is ahead of the clock.  Waiting
 * for two ticks of the clock meanwhile lets such a lead shrink, however fast we poll.
 */
#define LONGEST_WAIT_TICKS 2

static IdTime
clock_tick(void)
{
	return ID_TIME_FROM_UNIX_MS(clock_unix_ms());
}

/* The least ceiling whose horizon is above all the IDs that "used" has made lately. */
static IdTime
ceiling_above(const OrderedGenerator *used, const OrderedGenerator *asked)
{
	Position last;

	if (!ordered_peek(used, &last))
		return PG_INT64_MIN;

	/* A UUID horizon lies within the tick before the ceiling, where others' IDs can pass it. */
	return last.time + (asked->id == GENERATOR_ULID || asked->id == used->id ? 1 : 2) * US_PER_MS;
}

Position
millisecond_ceiling(const OrderedGenerator *asked)
{
	static const OrderedGenerator *const all[] = {&ulid_generator, &uuidv7_generator,
												  &uuidv8_generator};
	IdTime ceiling = highest_ceiling(GENERATOR_ULID).time;
	IdTime wanted = PG_INT64_MIN;
	IdTime tick;

	if (ceiling != PG_INT64_MIN)
		await_drift(ceiling, US_PER_MS);
	for (size_t i = 0; i < lengthof(all); i++)
	{
		IdTime above = ceiling_above(all[i], asked);

		wanted = Max(wanted, above);
	}

	tick = clock_tick();
	if (wanted > Max(ceiling, tick))
	{
		int64 wait_us = Min(wanted, tick + LONGEST_WAIT_TICKS * US_PER_MS) - GetCurrentTimestamp();

		pg_usleep(Min(wait_us, LONGEST_WAIT_TICKS * US_PER_MS));
		ceiling = wanted;
	}
	return (Position){Max(ceiling, tick), 0};
}
