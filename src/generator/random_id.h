/*
 * random_id.h
 *		The random bits of new IDs.
 */
#ifndef KSID_RANDOM_ID_H
#define KSID_RANDOM_ID_H

#include "generator/entropy.h"
#include "types/time_error.h"

/*
 * A new ID that lacks its head.  Call this before reading the clock: the processor
 * can then overlap it with the executor's work, which it cannot do afterwards.
 */
static pg_attribute_always_inline uint8 *
random_tail(const IdFormat *format)
{
	uint8 *id = palloc(format->width);

	entropy_fill(id + sizeof(uint64), format->width - sizeof(uint64));
	return id;
}

/* An ID whose every bit but the time is random. */
static pg_attribute_always_inline uint8 *
random_id(const IdFormat *format, IdTime time)
{
	uint64 stamp = stamp_or_error(format, time);
	uint8 *id = palloc(format->width);

	entropy_fill(id, format->width);
	format_set_head(format, id, stamp, load_be64(id));
	return id;
}

#endif /* KSID_RANDOM_ID_H */
