/*
 * newest.c
 *		The largest ID that a column holds now.
 *
 * The server looks this up for its own types in get_actual_variable_range(),
 * which is private.  As there, rows that are dead to everyone are passed over,
 * and their index entries are marked so that the next search is short.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/table.h"
#include "access/tableam.h"
#include "catalog/pg_am.h"
#include "parser/parsetree.h"
#include "utils/snapmgr.h"

#include "estimate/newest.h"
#include "server.h"

/* After a large DELETE, an estimate is not worth visiting every dead row. */
#define MAX_DEAD_ROWS 5000

static bool
read_index_end(Relation table, const IndexOptInfo *info, uint8 *id, int width)
{
	ScanDirection direction = info->reverse_sort[0] ? ForwardScanDirection : BackwardScanDirection;
	Relation index = index_open(info->indexoid, NoLock);
	TupleTableSlot *row = table_slot_create(table, NULL);
	bool found = false;
	SnapshotData snapshot;
	ScanKeyData not_null;
	IndexScanDesc scan;

	InitNonVacuumableSnapshot(snapshot, GlobalVisTestFor(table));
	ScanKeyEntryInitialize(&not_null, SK_ISNULL | SK_SEARCHNOTNULL, 1, InvalidStrategy, InvalidOid,
						   InvalidOid, InvalidOid, (Datum) 0);
	scan = begin_index_scan(table, index, &snapshot, 1);
	index_rescan(scan, &not_null, 1, NULL, 0);

	for (int dead = 0; !found && dead < MAX_DEAD_ROWS && index_getnext_tid(scan, direction); dead++)
		found = index_fetch_heap(scan, row);
	if (found)
	{
		bool isnull;
		Datum value = slot_getattr(row, info->indexkeys[0], &isnull);

		found = !isnull;
		if (found)
			memcpy(id, DatumGetPointer(value), width);
	}

	ExecDropSingleTupleTableSlot(row);
	index_endscan(scan);
	index_close(index, NoLock);
	return found;
}

/* Returns false if no index can tell. */
bool
find_newest(PlannerInfo *root, const RelOptInfo *rel, AttrNumber column, uint8 *id, int width)
{
	const RangeTblEntry *entry = planner_rt_fetch(rel->relid, root);
	const ListCell *cell;

	/* A parent's own indexes do not hold its children's rows. */
	if (entry->inh)
		return false;

	foreach(cell, rel->indexlist)
	{
		const IndexOptInfo *index = lfirst(cell);

		/* A partitioned index has no pages, and is listed with no order. */
		if (index->relam == BTREE_AM_OID && index->sortopfamily != NULL && !index->hypothetical &&
			index->indpred == NIL && index->indexkeys[0] == column)
		{
			Relation table = table_open(entry->relid, NoLock);
			bool found = read_index_end(table, index, id, width);

			table_close(table, NoLock);
			return found;
		}
	}
	return false;
}
