/*
 * partitions.h
 *		A table that is range-partitioned by an ID, and its upkeep.
 */
#ifndef KSID_PARTITIONS_H
#define KSID_PARTITIONS_H

#include "datatype/timestamp.h"
#include "nodes/parsenodes.h"
#include "utils/tuplestore.h"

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
	const char *key_name;
	Oid owner;
	bool has_row_security;
	bool has_full_replica_identity;

	IdFormat format;
	const char *format_note; /* the comment that records the format on a partition */
	bool layout_is_assumed;	 /* neither the call nor the table gave one */

	int npartitions;
	Partition *partitions; /* in order, with any default last */
} PartitionedTable;

/* partitions.c */
extern void check_not_null(FunctionCallInfo fcinfo, int argno, const char *name);
extern void check_parent_owner(FunctionCallInfo fcinfo);
extern void read_partitioned_table(PartitionedTable *table, FunctionCallInfo fcinfo,
								   int format_arg);
extern bool read_partition(const IdFormat *format, Oid relid, Partition *partition);
extern int compare_bounds(const IdFormat *format, const PartitionBound *a, const PartitionBound *b);
extern PartitionBound bound_from_datum(const IdFormat *format, Datum id);
extern TimestampTz bound_time(const IdFormat *format, const PartitionBound *bound, bool round_up);
extern char *qualified_name(Oid relid);
extern void run_ddl(const char *command);

/* key_format.c */
extern void choose_key_format(PartitionedTable *table, const Oid *partitions, int npartitions,
							  FunctionCallInfo fcinfo, int format_arg);

/* give_way.c */
typedef struct Locker Locker;
typedef List *(*Attempt)(Locker *locker, void *argument);

extern List *run_giving_way(Attempt attempt, void *argument);
extern void lock_parent(Locker *locker, Oid parent);
extern void lock_partition(Locker *locker, Oid relid);
extern void lock_foreign_keys(Locker *locker, Oid parent);
extern bool is_referenced(Oid parent);
extern bool is_referenced_by_name(Oid partition);

/* row_ages.c */
extern bool has_timeless_rows(const PartitionedTable *table, const Partition *partition,
							  List **scanned);
extern bool has_rows_older_than(const PartitionedTable *table, const Partition *partition,
								TimestampTz time);

/* default_rows.c; "planned" is a list of Partitions that are in order and not yet made */
extern Tuplestorestate *take_default_rows(const PartitionedTable *table, List **planned);
extern void put_default_rows(const PartitionedTable *table, const List *planned,
							 Tuplestorestate *rows);

#endif /* KSID_PARTITIONS_H */
