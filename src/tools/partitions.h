/*
 * partitions.h
 *		A table that is range-partitioned by an ID, and its partitions.
 */
#ifndef KSID_PARTITIONS_H
#define KSID_PARTITIONS_H

#include "nodes/parsenodes.h"
#include "storage/lockdefs.h"

#include "kinds/kind.h"

typedef struct PartitionBound
{
	PartitionRangeDatumKind kind;
	uint8 id[ID_MAX_WIDTH]; /* unless it is MINVALUE or MAXVALUE */
} PartitionBound;

typedef struct Partition
{
	Oid relid;
	bool is_default;
	PartitionBound from;
	PartitionBound to;
} Partition;

typedef struct PartitionedTable
{
	Oid relid;
	Oid key_type;
	IdFormat format;
	int npartitions;
	Partition *partitions; /* in order, with any default last */
} PartitionedTable;

extern void check_not_null(FunctionCallInfo fcinfo, int argno, const char *name);
extern void read_partitioned_table(PartitionedTable *table, FunctionCallInfo fcinfo,
								   LOCKMODE lockmode);

#endif /* KSID_PARTITIONS_H */
