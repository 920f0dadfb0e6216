/*
 * format.h
 *		The time arithmetic that the description of a format drives.
 *
 * Every ID is a string of big-endian bytes, and every format keeps its time in
 * the first eight of them, the "head".  That is why one description, and one
 * set of functions, can serve them all.
 */
#ifndef KSID_FORMAT_H
#define KSID_FORMAT_H

#include "core/descriptions.h"

/* Where values that hold no time can lie, in the order of a format's SQL type. */
#define TIMELESS_BELOW 1 /* negative integers */
#define TIMELESS_ABOVE 2 /* excess bits, or a time beyond IdTime */
#define TIMELESS_AMONG 4 /* UUIDs of another version or variant */

extern const char *format_check(const IdFormat *format);
extern uint64_t format_stamp_of(const IdFormat *format, const uint8_t *id);
extern bool format_holds(const IdFormat *format, const uint8_t *id);
extern bool format_time(const IdFormat *format, const uint8_t *id, IdTime *time);
extern void format_min(const IdFormat *format, IdTime time, uint8_t *id);
extern void format_max(const IdFormat *format, IdTime time, uint8_t *id);
extern bool format_lower_bound(const IdFormat *format, IdTime time, bool inclusive, uint8_t *id);
extern bool format_upper_bound(const IdFormat *format, IdTime time, bool inclusive, uint8_t *id);
extern int format_timeless_places(const IdFormat *format);
extern IdTime format_cut_time(const IdFormat *format, const uint8_t *cut, bool round_up);

#define UUID_VERSION_SHIFT 12
#define UUID_VARIANT UINT64_C(2)

static inline bool
format_is_integer(const IdFormat *format)
{
	return format->width == sizeof(int64_t);
}

/* An earlier time is taken for a serial number, which reads as the start of the epoch. */
static inline IdTime
format_first_real_time(const IdFormat *format)
{
	return format->epoch + (IdTime) 60 * US_PER_SECOND;
}

/* The RFC 9562 version of a UUID, or 0 if it is of another variant. */
static inline int
uuid_version_of(const uint8_t *id)
{
	return id[8] >> 6 == UUID_VARIANT ? id[6] >> 4 : 0;
}

/* The number of the tick that holds "time", which is not before the epoch. */
static inline uint64_t
format_tick_at(const IdFormat *format, IdTime time)
{
	/* Unsigned, since the span of IdTime does not fit in IdTime. */
	uint64_t elapsed = (uint64_t) time - (uint64_t) format->epoch;

	/* Dividing by a constant is a multiplication, and this one is the usual tick. */
	return format->tick_us == US_PER_MS ? elapsed / US_PER_MS
										: elapsed / (uint64_t) format->tick_us;
}

/* The value of the time field at "time"; false if the format has none. */
static inline bool
format_stamp_at(const IdFormat *format, IdTime time, uint64_t *stamp)
{
	uint64_t ticks = format_tick_at(format, time);

	/* The first test on ticks keeps the product in the second from wrapping. */
	*stamp = ticks * (uint64_t) format->subticks;
	return time >= format->epoch && time <= ID_TIME_LAST && ticks <= format->last_stamp &&
		   *stamp <= format->last_stamp;
}

/* A head with this time field, the version, and the low bits of "rest". */
static inline uint64_t
format_head(const IdFormat *format, uint64_t stamp, uint64_t rest)
{
	uint64_t head = stamp << format->time_shift | (rest & LOW_BITS(format->time_shift));

	/* In a UUID, all of that is 60 bits with the version wedged in. */
	if (format->uuid_version != 0)
		head = (head >> UUID_VERSION_SHIFT) << 16 |
			   (uint64_t) format->uuid_version << UUID_VERSION_SHIFT |
			   (head & LOW_BITS(UUID_VERSION_SHIFT));
	return head;
}

/* Write the head, and the variant if there is one, over "id". */
static inline void
format_set_head(const IdFormat *format, uint8_t *id, uint64_t stamp, uint64_t rest)
{
	store_be64(id, format_head(format, stamp, rest));
	if (format->uuid_version != 0)
		store_be64(id + 8, (load_be64(id + 8) & LOW_BITS(62)) | UUID_VARIANT << 62);
}

/* Version 1 has the time's low 32 bits, its middle 16, the version, the high 12. */
static inline void
uuid_v1_to_v6(uint8_t *id)
{
	uint64_t head = load_be64(id);

	format_set_head(&uuidv6_format, id,
					(head & LOW_BITS(12)) << 48 | (head >> 16 & LOW_BITS(16)) << 32 | head >> 32,
					0);
}

static inline size_t
field_word_offset(const IdField *field)
{
	return field->start / 64 * sizeof(uint64_t);
}

/* Bits below the field in its word. */
static inline int
field_shift(const IdField *field)
{
	return (128 - field->start % 64 - field->bits) % 64;
}

static inline uint64_t
field_get(const IdField *field, const uint8_t *id)
{
	return load_be64(id + field_word_offset(field)) >> field_shift(field) & LOW_BITS(field->bits);
}

/* The value must fit. */
static inline void
field_set(const IdField *field, uint8_t *id, uint64_t value)
{
	uint8_t *word = id + field_word_offset(field);
	int shift = field_shift(field);

	store_be64(word, (load_be64(word) & ~(LOW_BITS(field->bits) << shift)) | value << shift);
}

#endif /* KSID_FORMAT_H */
