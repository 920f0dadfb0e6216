/*
 * default_rows.c
 *		Moving rows from the default partition into the partitions made for them.
 *
 * The server refuses a new partition while the default one has a row in its range.
 * So such rows are taken out first and put back afterwards, under the parent's lock.
 *
 * That is done below SQL.  To the table's users the rows never leave it, so no
 * trigger may fire: a DELETE would cascade to the rows that refer to them.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"
#include "access/tupconvert.h"
#include "access/xact.h"
#include "catalog/partition.h"
#include "catalog/pg_inherits.h"
#include "commands/tablecmds.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "tools/partitions/partitions.h"

/* Partitions can have their columns in another order than the parent, or dropped ones. */
typedef struct RowConverter
{
	TupleConversionMap *map; /* NULL if the two are alike */
	TupleTableSlot *result;
} RowConverter;

typedef struct Destination
{
	ResultRelInfo relation;
	RowConverter converter;
} Destination;

/* A copy, since DDL refuses a table that is open. */
static TupleDesc
row_type(Oid relid)
{
	Relation relation = table_open(relid, NoLock);
	TupleDesc type = CreateTupleDescCopy(RelationGetDescr(relation));

	table_close(relation, NoLock);
	return type;
}

static RowConverter
make_converter(Oid from, Oid to)
{
	TupleDesc type = row_type(to);

	return (RowConverter){convert_tuples_by_name(row_type(from), type),
						  MakeSingleTupleTableSlot(type, &TTSOpsVirtual)};
}

static TupleTableSlot *
convert_row(const RowConverter *converter, TupleTableSlot *row)
{
	if (converter->map == NULL)
		return ExecCopySlot(converter->result, row);
	return execute_attr_map_slot(converter->map->attrMap, row, converter->result);
}

/* The place in "planned" of the row's partition, or -1. */
static int
find_partition(const IdFormat *format, const List *planned, TupleTableSlot *row, AttrNumber key)
{
	bool isnull;
	Datum datum = slot_getattr(row, key, &isnull);
	PartitionBound id;
	int low = 0;
	int high = list_length(planned);

	if (isnull)
		return -1;
	id = bound_from_datum(format, datum);
	while (low < high)
	{
		int middle = (low + high) / 2;
		const Partition *partition = list_nth(planned, middle);

		if (compare_bounds(format, &id, &partition->from) < 0)
			high = middle;
		else if (compare_bounds(format, &id, &partition->to) >= 0)
			low = middle + 1;
		else
			return middle;
	}
	return -1;
}

/* Why rows cannot leave the default partition, or NULL if they can. */
static const char *
find_obstacle(Oid default_partition, const List *leaves)
{
	ListCell *cell;

	/* A subscriber would get a DELETE and an INSERT, or only one of them, and might lose the row. */
	foreach(cell, leaves)
	{
		PublicationDesc published;

		RelationBuildPublicationDesc(lfirst(cell), &published);
		if (published.pubactions.pubinsert || published.pubactions.pubdelete)
			return "moving them would reach the subscribers of a publication";
	}

	/* Unlike a foreign key to the parent, this one would not find the row in its new place. */
	foreach(cell, find_all_inheritors(default_partition, NoLock, NULL))
	{
		if (is_referenced_by_name(lfirst_oid(cell)))
			return psprintf("a foreign key refers to \"%s\"", get_rel_name(lfirst_oid(cell)));
	}
	return NULL;
}

/* Mark the planned partitions that the leaf has rows for, and move those to "rows" if given. */
static void
take_from_leaf(const PartitionedTable *table, Relation leaf, const List *planned, bool *has_rows,
			   Tuplestorestate *rows)
{
	AttrNumber key = get_attnum(RelationGetRelid(leaf), table->key_name);
	RowConverter converter = make_converter(RelationGetRelid(leaf), table->relid);
	Snapshot snapshot = RegisterSnapshot(GetLatestSnapshot());
	TableScanDesc scan = table_beginscan_strat(leaf, snapshot, 0, NULL, true, false);
	TupleTableSlot *row = table_slot_create(leaf, NULL);

	while (table_scan_getnextslot(scan, ForwardScanDirection, row))
	{
		int place = find_partition(&table->format, planned, row, key);

		CHECK_FOR_INTERRUPTS();
		if (place < 0)
			continue;
		has_rows[place] = true;
		if (rows != NULL)
		{
			tuplestore_puttupleslot(rows, convert_row(&converter, row));
			simple_table_tuple_delete(leaf, &row->tts_tid, snapshot);
		}
	}
	ExecDropSingleTupleTableSlot(row);
	table_endscan(scan);
	UnregisterSnapshot(snapshot);
}

static List *
open_leaves(Oid relid)
{
	List *leaves = NIL;
	ListCell *cell;

	foreach(cell, find_all_inheritors(relid, NoLock, NULL))
	{
		if (get_rel_relkind(lfirst_oid(cell)) == RELKIND_RELATION)
			leaves = lappend(leaves, table_open(lfirst_oid(cell), NoLock));
	}
	return leaves;
}

static void
report_not_made(const PartitionedTable *table, const Partition *partition, const char *obstacle)
{
	ereport(WARNING,
			errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("skipping the partition of \"%s\" that would start at %s",
				   get_rel_name(table->relid),
				   time_to_cstring(bound_time(&table->format, &partition->from, false))),
			errdetail("The default partition has rows in its range, and %s.", obstacle),
			errhint("Point foreign keys at the parent, not at a partition. In a published table, delete the rows, repeat this call, and insert them again, all in one transaction."));
}

/*
 * Delete and return the default partition's rows that belong in the planned ones.  If
 * they cannot be moved, strike their partitions from the plan instead, and return NULL.
 */
Tuplestorestate *
take_default_rows(const PartitionedTable *table, List **planned)
{
	Oid default_partition = get_default_partition_oid(table->relid);
	bool *has_rows = palloc0(sizeof(bool) * list_length(*planned));
	Tuplestorestate *rows;
	const char *obstacle;
	List *possible = NIL;
	List *leaves;
	ListCell *cell;

	if (!OidIsValid(default_partition) || *planned == NIL)
		return NULL;

	leaves = open_leaves(default_partition);
	obstacle = find_obstacle(default_partition, leaves);
	rows = obstacle != NULL ? NULL : tuplestore_begin_heap(false, false, work_mem);
	foreach(cell, leaves)
	{
		int64 before = rows != NULL ? tuplestore_tuple_count(rows) : 0;

		take_from_leaf(table, lfirst(cell), *planned, has_rows, rows);

		/* A deferred check would pass over a row that has moved. */
		if (rows != NULL && tuplestore_tuple_count(rows) > before)
			CheckTableNotInUse(lfirst(cell), "move rows from");
		table_close(lfirst(cell), NoLock);
	}
	CommandCounterIncrement();
	if (rows != NULL)
		return rows;

	foreach(cell, *planned)
	{
		if (has_rows[foreach_current_index(cell)])
			report_not_made(table, lfirst(cell), obstacle);
		else
			possible = lappend(possible, lfirst(cell));
	}
	*planned = possible;
	return NULL;
}

static Destination *
open_destination(Oid parent, const Partition *partition)
{
	Destination *destination = palloc(sizeof(Destination));

	InitResultRelInfo(&destination->relation, table_open(partition->relid, RowExclusiveLock), 0,
					  NULL, 0);
	destination->relation.ri_TrigDesc = NULL;
	ExecOpenIndices(&destination->relation, false);
	destination->converter = make_converter(parent, partition->relid);
	return destination;
}

/* Insert what take_default_rows() returned, now that the planned partitions exist. */
void
put_default_rows(const PartitionedTable *table, const List *planned, Tuplestorestate *rows)
{
	AttrNumber key = get_attnum(table->relid, table->key_name);
	Destination **destinations;
	TupleTableSlot *row;
	EState *estate;
	Oid caller;
	int security;
	int level;

	if (rows == NULL)
		return;
	destinations = palloc0(sizeof(Destination *) * list_length(planned));
	row = MakeSingleTupleTableSlot(row_type(table->relid), &TTSOpsMinimalTuple);
	estate = CreateExecutorState();

	/* Constraints and indexes run the owner's code, which must not get the caller's rights. */
	GetUserIdAndSecContext(&caller, &security);
	SetUserIdAndSecContext(table->owner, security | SECURITY_RESTRICTED_OPERATION);
	level = NewGUCNestLevel();

	while (tuplestore_gettupleslot(rows, true, false, row))
	{
		int place = find_partition(&table->format, planned, row, key);

		CHECK_FOR_INTERRUPTS();
		if (destinations[place] == NULL)
			destinations[place] = open_destination(table->relid, list_nth(planned, place));
		ExecSimpleRelationInsert(&destinations[place]->relation, estate,
								 convert_row(&destinations[place]->converter, row));
		ResetPerTupleExprContext(estate);
	}

	for (int i = 0; i < list_length(planned); i++)
	{
		if (destinations[i] == NULL)
			continue;
		ExecCloseIndices(&destinations[i]->relation);
		table_close(destinations[i]->relation.ri_RelationDesc, NoLock);
	}
	FreeExecutorState(estate);
	AtEOXact_GUC(false, level);
	SetUserIdAndSecContext(caller, security);
	tuplestore_end(rows);
	CommandCounterIncrement();
}
