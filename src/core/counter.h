/*
 * counter.h
 *		The rules of the three kinds of counter that keep IDs in order.
 *
 * These functions only decide; the caller owns the state, the clock and the
 * randomness.  It must read the state before the clock.  Otherwise another
 * backend could advance the state in between, and that would look like a step
 * of the clock.  src/generator/README defines the terms.
 */
#ifndef KSID_COUNTER_H
#define KSID_COUNTER_H

#include "core/bytes.h"
#include "core/idtime.h"

/* Each format has one.  Those with an ordered counter come first. */
typedef enum Generator
{
	GENERATOR_ULID,
	GENERATOR_KSUID,
	GENERATOR_UUIDV6,
	GENERATOR_UUIDV7,
	GENERATOR_UUIDV8,
	GENERATOR_SIMPLEFLAKE,
	GENERATOR_SNOWFLAKE,
	GENERATOR_FLAKE
} Generator;

#define ORDERED_GENERATORS GENERATOR_SNOWFLAKE
#define GENERATORS (GENERATOR_FLAKE + 1)

/* A place in the order of IDs: a tick, by its start, and a count within it. */
typedef struct Position
{
	IdTime time;
	uint64_t count;
} Position;

static inline bool
position_precedes(Position a, Position b)
{
	return a.time < b.time || (a.time == b.time && a.count < b.count);
}

/*
 * An ordered counter serves IDs that have random bits as well.  Its state is
 * tick * span + count, modulo 2^64.  That product may overflow, so a state is
 * never decoded alone, only by its distance from the clock's tick.
 */
typedef struct OrderedShape
{
	int64_t tick_us;	/* the length of a tick */
	int64_t span;		/* how many counts a tick has */
	uint64_t seed_mask; /* the bits that are random in a tick's first count */
} OrderedShape;

typedef enum OrderedVerdict
{
	ORDERED_USABLE,		  /* in the clock's tick, or with a lead within the limit */
	ORDERED_STALE,		  /* in a tick that the clock has left */
	ORDERED_TOO_FAR_AHEAD /* the clock has stepped back */
} OrderedVerdict;

/* A lead this small may come from a carry, so it is never taken for a clock step. */
#define ORDERED_CARRY_LEAD_US US_PER_MS

/* Does the state lie in the tick that holds "now"?  If so, *position is its place. */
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
extern uint64_t ordered_state_from(const OrderedShape *shape, Position least, uint64_t random);
extern uint64_t ordered_first_seed(const OrderedShape *shape, IdTime now, uint64_t random);

/*
 * A sequence counter serves IDs with no random bits.  Its state is the next
 * value that may be issued: the tick since 1970, above "bits" bits of count.
 */
typedef struct SequenceShape
{
	int tick_ms; /* the length of a tick */
	int bits;	 /* the width of the count */
} SequenceShape;

typedef enum SequenceVerdict
{
	SEQUENCE_ISSUE,		   /* the value can be used */
	SEQUENCE_WAIT,		   /* the tick is spent, and the next must wait for the clock */
	SEQUENCE_CARRY,		   /* the tick is spent, but the next may begin ahead of the clock */
	SEQUENCE_TOO_FAR_AHEAD /* the clock has stepped back */
} SequenceVerdict;

/* Sequence counters work from 1970 until this Unix time, in the year 2511. */
#define SEQUENCE_END_MS INT64_C(17100000000000)

/* Each possible shape has a counter of its own, so none is ever allocated. */
#define SEQUENCE_SHAPES 76

/*
 * The tick and the count share 64 bits.  For each length of tick, this is the
 * widest count that lets the tick reach SEQUENCE_END_MS.  A layout with a wider
 * sequence uses only that many bits, which still allow about a thousand million
 * IDs a second.
 */
static const SequenceShape widest_shapes[] = {{1, 20}, {10, 23}, {1000, 30}};

/* Number the shapes from 0.  tick_ms must be a length that a layout can have. */
static inline int
sequence_shape_number(int tick_ms, int sequence_bits)
{
	const SequenceShape *widest = widest_shapes;
	int number = 0;

	for (; widest->tick_ms != tick_ms; widest++)
		number += widest->bits + 1;
	return number + (sequence_bits < widest->bits ? sequence_bits : widest->bits);
}

static inline SequenceShape
sequence_shape(int number)
{
	const SequenceShape *widest = widest_shapes;

	for (; number > widest->bits; widest++)
		number -= widest->bits + 1;
	return (SequenceShape){widest->tick_ms, number};
}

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

/* Does the state lie in the clock's tick?  If so, it can be issued as it is. */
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
