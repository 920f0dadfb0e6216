/*
 * ordered.h
 *		Server-wide order for IDs that have random bits.
 */
#ifndef KSID_ORDERED_H
#define KSID_ORDERED_H

#include "utils/timestamp.h"

#include "generator/hold.h"
#include "generator/shared.h"

typedef struct OrderedGenerator
{
	const char *name;
	Generator id;
	OrderedShape shape;
} OrderedGenerator;

extern Position ordered_settle(const OrderedGenerator *generator, uint64 state, uint64 step);
extern Position ordered_hold_and_claim(const OrderedGenerator *generator, Position floor,
									   uint64 step);
extern void log_clock_step(const char *name, int64 lead_us);

/* On x86-64 the builtin fetches the line only for reading, unless -march says more. */
static inline void
prefetch_for_write(const void *address)
{
#ifdef __x86_64__
	__asm__ volatile("prefetchw %0" : : "m"(*(const char *) address));
#else
	__builtin_prefetch(address, 1);
#endif
}

/*
 * Claim a position after every earlier one of this generator.
 *
 * The usual case is one atomic addition, which cannot fail and so scales better
 * than a compare-and-swap loop.  The clock is read first, while the counter's
 * cache line is being fetched.  In that order a counter can wrongly seem ahead,
 * so ordered_settle() reads the clock again.  This is inline so that the compiler
 * can fold the shape's constants.
 */
static inline Position
ordered_claim(const OrderedGenerator *generator, uint64 step)
{
	OrderedCounter *counter = &shared_state()->ordered[generator->id];
	TimestampTz now;
	uint64 state;
	Position position;

	prefetch_for_write(counter);
	now = GetCurrentTimestamp();
	state = pg_atomic_add_fetch_u64(&counter->c.state, (int64) step);

	if (likely(ordered_is_current(&generator->shape, state, now, &position)))
		return position;
	return ordered_settle(generator, state, step);
}

/* Claim a position for an ID that this transaction may commit. */
static inline Position
ordered_next(const OrderedGenerator *generator, uint64 step)
{
	Position position = ordered_claim(generator, step);

	if (likely(hold_covers(generator->id, position.time)))
		return position;
	return ordered_hold_and_claim(generator, position, step);
}

#endif /* KSID_ORDERED_H */
