/*
 * millisecond.h
 *		ULID, UUIDv7 and UUIDv8: three generators with one horizon.
 *
 * All three begin with 48 bits of Unix milliseconds, and ulid and uuid cast to each
 * other, so one column can hold any of them.  Within a millisecond they are in no
 * order with each other, nor are the _random and _monotonic variants, which take
 * only their time from a counter.  So their horizon moves by whole milliseconds.
 */
#ifndef KSID_MILLISECOND_H
#define KSID_MILLISECOND_H

#include "feed/claim.h"
#include "generator/random_id.h"

/* Starting in the lower half leaves at least 32,768 counts in each tick. */
#define MILLISECOND_SHAPE \
	{ \
		.tick_us = US_PER_MS, .span = 1 << 16, .seed_mask = LOW_BITS(15) \
	}

static const OrderedGenerator ulid_generator = {"ulid", GENERATOR_ULID, MILLISECOND_SHAPE};
static const OrderedGenerator uuidv7_generator = {"uuidv7", GENERATOR_UUIDV7, MILLISECOND_SHAPE};
static const OrderedGenerator uuidv8_generator = {"uuidv8", GENERATOR_UUIDV8, MILLISECOND_SHAPE};

extern Position millisecond_ceiling(const OrderedGenerator *asked);

/* Time, a 16-bit counter and 64 random bits. */
static pg_attribute_always_inline uint8 *
ulid_next(void)
{
	uint8 *id = random_tail(&ulid_format);
	Position position = claim_next(&ulid_generator, 1);

	format_set_head(&ulid_format, id, stamp_or_error(&ulid_format, position.time), position.count);
	return id;
}

/* The same, but the counter has 12 bits before the variant and 4 after it. */
static pg_attribute_always_inline uint8 *
uuid_next(const IdFormat *format, const OrderedGenerator *generator)
{
	static const IdField tail = {"counter", FIELD_INT32, 66, 4};
	uint8 *id = random_tail(format);
	Position position = claim_next(generator, 1);

	field_set(&tail, id, position.count & LOW_BITS(tail.bits));
	format_set_head(format, id, stamp_or_error(format, position.time), position.count >> tail.bits);
	return id;
}

#endif /* KSID_MILLISECOND_H */
