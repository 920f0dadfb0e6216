/*
 * partition_steps.h
 *		Where a call of ksid_create_partitions() puts the boundaries.
 */
#ifndef KSID_PARTITION_STEPS_H
#define KSID_PARTITION_STEPS_H

#include "tools/partitions/partitions.h"

#define MAX_PARTITIONS 10000

typedef struct Boundary
{
	TimestampTz time;
	PartitionBound bound;
} Boundary;

extern int plan_boundaries(const PartitionedTable *table, TimestampTz start, TimestampTz stop,
						   const Interval *step, Boundary *boundaries);
extern bool bound_matches(const IdFormat *format, const PartitionBound *bound,
						  const Boundary *boundary, const Interval *step);

#endif /* KSID_PARTITION_STEPS_H */
