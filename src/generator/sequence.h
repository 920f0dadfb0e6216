/*
 * sequence.h
 *		Ticks and sequence numbers that never repeat, for Snowflake and Flake.
 */
#ifndef KSID_SEQUENCE_H
#define KSID_SEQUENCE_H

#include "core/format.h"
#include "generator/lease.h"

/* One call's use of a sequence counter. */
typedef struct SequenceGenerator
{
	Generator id;
	int shape_number;
	Lease *lease;
	Oid function; /* the SQL function on whose behalf this runs */
} SequenceGenerator;

extern void sequence_next(const SequenceGenerator *generator, const IdFormat *format,
						  const IdField *field, uint8 *id);
extern IdTime sequence_ceiling(const SequenceGenerator *generator);

/* "field" is the format's sequence. */
static inline int
sequence_shape_of(const IdFormat *format, const IdField *field)
{
	return sequence_shape_number(format->tick_us / US_PER_MS, field->bits);
}

#endif /* KSID_SEQUENCE_H */
