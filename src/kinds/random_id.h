/*
 * random_id.h
 *		IDs whose every bit but the time is random.
 */
#ifndef KSID_RANDOM_ID_H
#define KSID_RANDOM_ID_H

#include "kinds/kind.h"
#include "generator/entropy.h"

/* "width" repeats the format's as a constant, which makes the copy inline. */
static inline uint8 *
random_id(const IdFormat *format, int width, IdTime time)
{
	uint64 stamp = stamp_or_error(format, time);
	uint8 *id = palloc(width);

	Assert(width == format->width);

	entropy_fill(id, width);
	format_set_head(format, id, stamp, load_be64(id));
	return id;
}

#endif /* KSID_RANDOM_ID_H */
