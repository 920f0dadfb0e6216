/*
 * claim.h
 *		Claiming a place for a new ID, such that no reader can pass over it.
 */
#ifndef KSID_CLAIM_H
#define KSID_CLAIM_H

#include "feed/hold.h"
#include "generator/ordered.h"
#include "generator/sequence.h"

extern Position settle_claim(const OrderedGenerator *generator, uint64 state, uint64 step);
extern Position claim_from(const OrderedGenerator *generator, Position least, Position claimed,
						   uint64 step);
extern Position hold_claim(const OrderedGenerator *generator, Position claimed, uint64 step);
extern void await_drift(IdTime time, int64 tick_us);

/* Whose holds and ceilings this generator uses.  millisecond.h says why three share them. */
static inline Generator
horizon_of(const OrderedGenerator *generator)
{
	return generator->id == GENERATOR_UUIDV7 || generator->id == GENERATOR_UUIDV8 ? GENERATOR_ULID
																				  : generator->id;
}

/* Claim a position after every earlier one of this generator. */
static inline Position
claim_position(const OrderedGenerator *generator, uint64 step)
{
	Position position;
	uint64 state;

	if (likely(ordered_try_claim(generator, step, &state, &position)))
		return position;
	return settle_claim(generator, state, step);
}

/* The same, for an ID that this transaction may commit. */
static inline Position
claim_next(const OrderedGenerator *generator, uint64 step)
{
	Position position = claim_position(generator, step);

	if (likely(hold_covers(horizon_of(generator), position)))
		return position;
	return hold_claim(generator, position, step);
}

/*
 * Write the time and the sequence "field" of an ID that this transaction may commit.
 *
 * A sequence's reader puts its ceiling into the counter itself, so the hold must be
 * in place before the claim.  Any time within the ID's tick will do as a floor, and
 * the latest delays the readers of layouts with shorter ticks the least.
 */
static pg_attribute_always_inline void
claim_in_sequence(const SequenceGenerator *generator, const IdFormat *format, const IdField *field,
				  uint8 *id)
{
	const Position *floor = &hold_thresholds[generator->id];

	/* This repeats only if the clock steps back, or another layout is further ahead. */
	while (unlikely(floor->time == NO_FLOOR.time ||
					sequence_next(generator, format, field, id) + format->tick_us <= floor->time))
		(void) hold_lower(generator->id, (Position){sequence_present(generator), 0});
}

#endif /* KSID_CLAIM_H */
