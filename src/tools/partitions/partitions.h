/*
 * partitions.h
 *		A table that is range-partitioned by an ID, and its partitions.
 */
#ifndef KSID_PARTITIONS_H
#define KSID_PARTITIONS_H

#include "datatype/timestamp.h"
#include "nodes/parsenodes.h"

#include "formats/kind.h"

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
extern void read_table_for_upkeep(PartitionedTable *table, FunctionCallInfo fcinfo, int format_arg);
extern int compare_bounds(const IdFormat *format, const PartitionBound *a, const PartitionBound *b);
extern TimestampTz bound_time(const IdFormat *format, const PartitionBound *bound, bool round_up);
extern char *qualified_name(Oid relid);
extern void run_ddl(const char *command);

#endif /* KSID_PARTITIONS_H */
