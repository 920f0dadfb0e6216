/*
 * ordered.h
 *		Server-wide order for IDs that have random bits.
 */
#ifndef KSID_ORDERED_H
#define KSID_ORDERED_H

#include "utils/timestamp.h"

#include "generator/shared.h"

typedef struct OrderedGenerator
{
	const char *name;
	Generator id;
	OrderedShape shape;
} OrderedGenerator;

extern bool ordered_settle(const OrderedGenerator *generator, uint64 state, uint64 step,
						   bool may_rewind, Position *position);
extern Position ordered_claim_from(const OrderedGenerator *generator, Position least, uint64 step);
extern bool ordered_peek(const OrderedGenerator *generator, Position *position);
extern void ordered_forget_leads(void);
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
 * Claim a position after every earlier one of this generator.  If this returns
 * false, ordered_settle() must finish the claim from *state.
 *
 * The usual case is one atomic addition, which cannot fail and so scales better
 * than a compare-and-swap loop.  The clock is read first, while the counter's
 * cache line is being fetched.  In that order a counter can wrongly seem ahead,
 * so ordered_settle() reads the clock again.  This is inline so that the compiler
 * can fold the shape's constants.
 */
static inline bool
ordered_try_claim(const OrderedGenerator *generator, uint64 step, uint64 *state, Position *position)
{
	OrderedCounter *counter = &shared_state()->ordered[generator->id];
	TimestampTz now;

	prefetch_for_write(counter);
	now = GetCurrentTimestamp();
	*state = pg_atomic_add_fetch_u64(&counter->c.state, (int64) step);
	return ordered_is_current(&generator->shape, *state, now, position);
}

#endif /* KSID_ORDERED_H */
