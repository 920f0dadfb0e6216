/*
 * sequence.h
 *		Ticks and sequence numbers that never repeat, for Snowflake and Flake.
 */
#ifndef KSID_SEQUENCE_H
#define KSID_SEQUENCE_H

#include "core/format.h"
#include "generator/lease.h"

extern void sequence_next(const IdFormat *format, const IdField *field, Lease *lease, Oid function,
						  uint8 *id);

#endif /* KSID_SEQUENCE_H */
