/*
 * distribution.c
 *		What share of a column's IDs lie below a given one.
 *
 * The server interpolates inside a histogram bucket only for the types it knows,
 * and would count any narrower range of IDs as one row or as a whole bucket.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/tableam.h"
#include "catalog/pg_am.h"
#include "catalog/pg_class.h"
#include "catalog/pg_statistic.h"
#include "parser/parsetree.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "planner/estimate/estimate.h"
#include "server.h"

/* Growth can also be bloat, so new rows may come only this much faster. */
#define MAX_RATE_INCREASE 4.0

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

/*
 * The largest ID that the column holds now.  Returns false if no index can tell.
 *
 * The server looks this up for its own types in get_actual_variable_range(),
 * which is private.  As there, rows that are dead to everyone are passed over,
 * and their index entries are marked so that the next search is short.
 */
static bool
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

/* As of the last ANALYZE or VACUUM; negative before the first. */
double
counted_rows(Oid table)
{
	HeapTuple tuple = SearchSysCache1(RELOID, ObjectIdGetDatum(table));
	double rows;

	if (!HeapTupleIsValid(tuple))
		return -1;
	rows = ((Form_pg_class) GETSTRUCT(tuple))->reltuples;
	ReleaseSysCache(tuple);
	return rows;
}

/* By what share the table has grown since it was last analyzed or vacuumed. */
static double
growth(PlannerInfo *root, const RelOptInfo *rel)
{
	double counted = counted_rows(planner_rt_fetch(rel->relid, root)->relid);

	return counted > 0 ? rel->tuples / counted - 1 : 0;
}

/*
 * Weigh the tail, if it matters to a range that ends at "id".  Call this for both
 * ends before distribution_below(), since it changes every share.
 *
 * The tail gets at least what stretching the last bucket would give it, as for a
 * timestamptz column, and more if the table has visibly grown.
 */
void
distribution_prepare(Distribution *distribution, const uint8 *id)
{
	const RelOptInfo *rel = distribution->column->rel;
	const Var *var = (const Var *) distribution->column->var;
	int buckets = distribution->histogram.nvalues - 1;
	const Datum *bounds = distribution->histogram.values;
	int width = distribution->width;
	double last_bucket;
	double tail;
	double grown;

	if (distribution->tail_is_weighed || buckets < 1 || rel == NULL || !IsA(var, Var))
		return;

	/* Searching the index takes time, so do not for an old range in a table that is as it was. */
	grown = growth(distribution->root, rel) * buckets;
	if (grown < 1 && bytes_compare(id, DatumGetIdBytes(bounds[buckets - 1]), width) < 0)
		return;

	distribution->tail_is_weighed = true;
	if (!find_newest(distribution->root, rel, var->varattno, distribution->newest, width))
		return;

	last_bucket = bytes_distance(DatumGetIdBytes(bounds[buckets - 1]),
								 DatumGetIdBytes(bounds[buckets]), width);
	tail = bytes_distance(DatumGetIdBytes(bounds[buckets]), distribution->newest, width);
	if (tail <= 0 || last_bucket <= 0)
		return;

	grown = Min(grown, MAX_RATE_INCREASE * tail / last_bucket);
	distribution->tail_buckets = Max(grown, tail / (tail + last_bucket));
}

/* The column must have statistics, of a type "width" bytes wide. */
void
distribution_load(Distribution *distribution, PlannerInfo *root, VariableStatData *column,
				  int width)
{
	bool guessed;
	double others;

	*distribution = (Distribution){.root = root, .column = column, .width = width};
	distribution->null_share = ((Form_pg_statistic) GETSTRUCT(column->statsTuple))->stanullfrac;

	get_attstatsslot(&distribution->common, column->statsTuple, STATISTIC_KIND_MCV, InvalidOid,
					 ATTSTATSSLOT_VALUES | ATTSTATSSLOT_NUMBERS);
	get_attstatsslot(&distribution->histogram, column->statsTuple, STATISTIC_KIND_HISTOGRAM,
					 InvalidOid, ATTSTATSSLOT_VALUES);

	for (int i = 0; i < distribution->common.nnumbers; i++)
		distribution->common_share += distribution->common.numbers[i];
	others = get_variable_numdistinct(column, &guessed) - distribution->common.nvalues;
	distribution->value_share =
		(1 - distribution->null_share - distribution->common_share) / Max(others, 1);
}

void
distribution_free(Distribution *distribution)
{
	free_attstatsslot(&distribution->common);
	free_attstatsslot(&distribution->histogram);
}

/* How far "id" is along the way from "low" to "high", from 0 to 1. */
static double
interpolate(const uint8 *low, const uint8 *id, const uint8 *high, int width)
{
	double whole = bytes_distance(low, high, width);
	double part = whole > 0 ? bytes_distance(low, id, width) / whole : 1;

	return Min(part, 1);
}

static double
histogram_below(const Distribution *distribution, const uint8 *id)
{
	const Datum *bounds = distribution->histogram.values;
	int buckets = distribution->histogram.nvalues - 1;
	int width = distribution->width;
	int low = 0;
	int high = buckets + 1;
	double below;

	if (buckets < 1)
		return 0.5;

	/* Find the first bound that is not below the ID. */
	while (low < high)
	{
		int middle = (low + high) / 2;

		if (bytes_compare(DatumGetIdBytes(bounds[middle]), id, width) < 0)
			low = middle + 1;
		else
			high = middle;
	}

	if (low == 0)
		below = 0;
	else if (low <= buckets)
		below =
			low - 1 +
			interpolate(DatumGetIdBytes(bounds[low - 1]), id, DatumGetIdBytes(bounds[low]), width);
	else
		below = buckets + distribution->tail_buckets * interpolate(DatumGetIdBytes(bounds[buckets]),
																   id, distribution->newest, width);
	return below / (buckets + distribution->tail_buckets);
}

/* The share of all rows whose ID is below (or equal to) "id". */
double
distribution_below(const Distribution *distribution, const uint8 *id, bool inclusive)
{
	double share = histogram_below(distribution, id) *
				   (1 - distribution->null_share - distribution->common_share);

	for (int i = 0; i < distribution->common.nvalues; i++)
	{
		int order =
			bytes_compare(DatumGetIdBytes(distribution->common.values[i]), id, distribution->width);

		if (order < 0 || (order == 0 && inclusive))
			share += distribution->common.numbers[i];
	}
	return share;
}
