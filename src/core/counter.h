/*
 * counter.h
 *		The rules of the three kinds of counter that keep IDs in order.
 *
 * These functions only decide.  The caller owns the state, the clock and the
 * randomness, and must read the state before the clock: in the other order, a
 * process that is descheduled in between sees a lead that is not there.
 */
#ifndef KSID_COUNTER_H
#define KSID_COUNTER_H

#include "core/bytes.h"
#include "core/idtime.h"

/* A place in the order of IDs: a tick, by its start, and a count within it. */
typedef struct Position
{
	IdTime time;
	uint64_t count;
} Position;

/*
 * An ordered counter serves IDs that have random bits as well.  Its state is
 * tick * span + count, modulo 2^64, and is read relative to the clock, so the
 * tick need not fit.
 */
typedef struct OrderedShape
{
	int64_t tick_us;
	int64_t span;		/* counts in a tick */
	uint64_t seed_mask; /* a tick starts at a random count under this */
} OrderedShape;

typedef enum OrderedVerdict
{
	ORDERED_USABLE,		  /* in this tick, or tolerably far ahead */
	ORDERED_STALE,		  /* the clock has moved on */
	ORDERED_TOO_FAR_AHEAD /* the clock has stepped back */
} OrderedVerdict;

/* The most that running out of counts can put a counter ahead. */
#define ORDERED_CARRY_LEAD_US US_PER_MS

/* The usual case: true if the state lies in the tick that holds "now". */
static inline bool
ordered_is_current(const OrderedShape *shape, uint64_t state, IdTime now, Position *position)
{
	int64_t tick = floor_div(now, shape->tick_us);

	position->time = tick * shape->tick_us;
	position->count = state - (uint64_t) tick * (uint64_t) shape->span;
	return position->count < (uint64_t) shape->span;
}

extern OrderedVerdict ordered_judge(const OrderedShape *shape, uint64_t state, IdTime now,
									int64_t max_lead_us, Position *position);
extern uint64_t ordered_seed(const OrderedShape *shape, IdTime now, uint64_t random);

/*
 * A sequence counter serves IDs with no random bits.  Its state is the next
 * value that may be issued: the tick since 1970, above "bits" bits of count.
 */
typedef struct SequenceShape
{
	int tick_ms;
	int bits;
} SequenceShape;

typedef enum SequenceVerdict
{
	SEQUENCE_ISSUE,
	SEQUENCE_WAIT,		   /* this tick is spent */
	SEQUENCE_CARRY,		   /* a tick ahead of the clock is spent */
	SEQUENCE_TOO_FAR_AHEAD /* the clock has stepped back */
} SequenceVerdict;

/* Sequence counters work from 1970 until this Unix time, in the year 2511. */
#define SEQUENCE_END_MS INT64_C(17100000000000)

/* There are few enough shapes to give each a counter for good. */
#define SEQUENCE_SHAPES 76

extern int sequence_shape_number(int tick_ms, int sequence_bits);
extern SequenceShape sequence_shape(int number);
extern SequenceVerdict sequence_judge(SequenceShape shape, uint64_t state, int64_t now_ms,
									  int64_t max_lead_ms, uint64_t *value);
extern uint64_t sequence_state_from(SequenceShape shape, int64_t unix_ms);
extern int64_t sequence_last_ms(SequenceShape shape, uint64_t state);

/* The Unix time at which the tick of a value starts. */
static inline int64_t
sequence_value_ms(SequenceShape shape, uint64_t value)
{
	return (int64_t) (value >> shape.bits) * shape.tick_ms;
}

/* The usual case of SEQUENCE_ISSUE: the state lies in the clock's tick. */
static inline bool
sequence_is_current(SequenceShape shape, uint64_t state, int64_t now_ms)
{
	return (uint64_t) (now_ms - sequence_value_ms(shape, state)) < (uint64_t) shape.tick_ms;
}

/* The ULID specification's counter is the 80 bits after the time. */
typedef struct Monotonic
{
	int64_t unix_ms;
	uint64_t high; /* 16 bits */
	uint64_t low;
} Monotonic;

extern bool monotonic_advance(Monotonic *state, const Monotonic *fresh);

#endif /* KSID_COUNTER_H */
