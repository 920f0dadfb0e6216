/*
 * counter.c
 *		The rules of the three kinds of counter that keep IDs in order.
 */
#include "core/counter.h"

/* Compare a state with the clock.  Unless it is stale, *position is set to its place. */
OrderedVerdict
ordered_judge(const OrderedShape *shape, uint64_t state, IdTime now, int64_t max_lead_us,
			  Position *position)
{
	int64_t ahead;

	if (ordered_is_current(shape, state, now, position))
		return ORDERED_USABLE;

	ahead = (int64_t) position->count;
	if (ahead < 0)
		return ORDERED_STALE;

	position->time += ahead / shape->span * shape->tick_us;
	position->count = (uint64_t) (ahead % shape->span);
	if (position->time - now > max_lead_us && position->time - now > ORDERED_CARRY_LEAD_US)
		return ORDERED_TOO_FAR_AHEAD;
	return ORDERED_USABLE;
}

/* Choose the first state of the tick that holds "now". */
uint64_t
ordered_seed(const OrderedShape *shape, IdTime now, uint64_t random)
{
	return (uint64_t) floor_div(now, shape->tick_us) * (uint64_t) shape->span +
		   (random & shape->seed_mask);
}

/* Choose a state that is not before "least", whose time may lie within a tick. */
uint64_t
ordered_state_from(const OrderedShape *shape, Position least, uint64_t random)
{
	if (least.count != 0)
		return ordered_seed(shape, least.time, 0) + least.count;
	return ordered_seed(shape, least.time + shape->tick_us - 1, random);
}

/*
 * Choose the state of a counter that has none yet.
 *
 * A server can restart within one of KSUID's ticks, and a random count could then
 * be below those of IDs already issued.  They start in the tick's lower half, so
 * start in its last quarter, and further up the later it is, in case of two restarts.
 */
uint64_t
ordered_first_seed(const OrderedShape *shape, IdTime now, uint64_t random)
{
	int64_t elapsed_us = now - floor_div(now, shape->tick_us) * shape->tick_us;
	int64_t quarter = shape->span / 4;

	if (shape->tick_us <= US_PER_MS)
		return ordered_seed(shape, now, random);
	return ordered_seed(shape, now, 0) +
		   (uint64_t) (3 * quarter + elapsed_us * (quarter / shape->tick_us));
}

/* Compare a state with the clock, and set *value to what would be issued next. */
SequenceVerdict
sequence_judge(SequenceShape shape, uint64_t state, int64_t now_ms, int64_t max_lead_ms,
			   uint64_t *value)
{
	uint64_t tick = (uint64_t) (now_ms / shape.tick_ms);

	*value = state > tick << shape.bits ? state : tick << shape.bits;
	if (*value >> shape.bits == tick)
		return SEQUENCE_ISSUE;

	/* Skipping past a mark rounds up to a whole tick, so allow one tick more. */
	if (sequence_last_ms(shape, state) - now_ms >= max_lead_ms + shape.tick_ms)
		return SEQUENCE_TOO_FAR_AHEAD;
	if ((state & LOW_BITS(shape.bits)) != 0)
		return SEQUENCE_ISSUE;

	/* A counter that was not ahead of the clock must not get ahead. */
	if (state >> shape.bits == tick + 1)
		return SEQUENCE_WAIT;

	/* A carry past the limit would make a later call blame the clock. */
	return sequence_value_ms(shape, state) - now_ms > max_lead_ms ? SEQUENCE_WAIT : SEQUENCE_CARRY;
}

/* The lowest state from which no tick that starts before unix_ms is issued. */
uint64_t
sequence_state_from(SequenceShape shape, int64_t unix_ms)
{
	return (uint64_t) ((unix_ms + shape.tick_ms - 1) / shape.tick_ms) << shape.bits;
}

/* The start of the latest tick in which an ID may have been issued. */
int64_t
sequence_last_ms(SequenceShape shape, uint64_t state)
{
	return state == 0 ? 0 : sequence_value_ms(shape, state - 1);
}

/*
 * Move to "fresh" if that is in a later millisecond, or else add one.  Returns
 * false, and changes nothing, if the 80 bits are full.
 */
bool
monotonic_advance(Monotonic *state, const Monotonic *fresh)
{
	if (fresh->unix_ms > state->unix_ms)
		*state = *fresh;
	else if (state->low == UINT64_MAX && state->high == UINT16_MAX)
		return false;
	else if (++state->low == 0)
		state->high++;
	return true;
}
