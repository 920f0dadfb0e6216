/*
 * sequence.h
 *		Ticks and sequence numbers that never repeat, for Snowflake and Flake.
 */
#ifndef KSID_SEQUENCE_H
#define KSID_SEQUENCE_H

#include "core/format.h"
#include "generator/lease.h"
#include "types/time_error.h"

/* One call's use of a sequence counter. */
typedef struct SequenceGenerator
{
	Generator id;
	int shape_number;
	Lease *lease;
	Oid function; /* the SQL function on whose behalf this runs */
} SequenceGenerator;

extern uint64 sequence_claim(const SequenceGenerator *generator, const IdFormat *format);
extern IdTime sequence_present(const SequenceGenerator *generator);
extern IdTime sequence_ceiling(const SequenceGenerator *generator);

/* "field" is the format's sequence. */
static inline int
sequence_shape_of(const IdFormat *format, const IdField *field)
{
	return sequence_shape_number(format->tick_us / US_PER_MS, field->bits);
}

/*
 * Write the time and the sequence "field" of a new ID.  Other fields in its head
 * become zero.  Returns the start of the ID's tick.
 *
 * The usual case needs no new tick or lease.  It is inline so that the compiler
 * can fold the format's constants, and reads in the order of sequence_claim().
 */
static pg_attribute_always_inline IdTime
sequence_next(const SequenceGenerator *generator, const IdFormat *format, const IdField *field,
			  uint8 *id)
{
	SequenceShape shape = sequence_shape(generator->shape_number);
	pg_atomic_uint64 *state = &shared_state()->sequences[generator->shape_number].state;
	uint64 value = pg_atomic_read_u64(state);
	int64 tick_start_ms = sequence_value_ms(shape, value);
	int64 now_ms;
	uint64_t stamp;

	pg_read_barrier();
	now_ms = clock_unix_ms();
	if (unlikely(!sequence_is_current(shape, value, now_ms) ||
				 !format_stamp_at(format, ID_TIME_FROM_UNIX_MS(tick_start_ms), &stamp) ||
				 !lease_covers(generator->lease, generator->function, tick_start_ms) ||
				 !pg_atomic_compare_exchange_u64(state, &value, value + 1)))
	{
		value = sequence_claim(generator, format);
		stamp = stamp_or_error(format, ID_TIME_FROM_UNIX_MS(sequence_value_ms(shape, value)));
	}
	format_set_head(format, id, stamp, 0);
	field_set(field, id, value & LOW_BITS(shape.bits));
	return ID_TIME_FROM_UNIX_MS(sequence_value_ms(shape, value));
}

#endif /* KSID_SEQUENCE_H */
