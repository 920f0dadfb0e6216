/*
 * distribution.c
 *		What share of a column's IDs lie below a given one.
 *
 * The server interpolates inside a histogram bucket only for the types it knows,
 * and would count any narrower range of IDs as one row or as a whole bucket.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/nbtree.h"
#include "catalog/pg_am.h"
#include "catalog/pg_statistic.h"
#include "parser/parsetree.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"

#include "ksid.h"
#include "estimate/distribution.h"
#include "planner/keys.h"

/* Growth can also be bloat, so new rows may come only this much faster. */
#define MAX_RATE_INCREASE 4.0

/* One page read gives the end of the index; a dead entry is close enough. */
static bool
read_index_end(const IndexOptInfo *info, uint8 *id, int width)
{
	Relation index = index_open(info->indexoid, NoLock);
	bool rightmost = !info->reverse_sort[0];
	Buffer buffer = btree_end_leaf(index, rightmost);
	bool found = false;

	if (BufferIsValid(buffer))
	{
		Page page = BufferGetPage(buffer);
		OffsetNumber first = P_FIRSTDATAKEY((BTPageOpaque) PageGetSpecialPointer(page));
		OffsetNumber last = PageGetMaxOffsetNumber(page);

		if (first <= last)
		{
			IndexTuple tuple =
				(IndexTuple) PageGetItem(page, PageGetItemId(page, rightmost ? last : first));
			bool isnull;
			Datum value = index_getattr(tuple, 1, RelationGetDescr(index), &isnull);

			found = !isnull;
			if (found)
				memcpy(id, DatumGetPointer(value), width);
		}
		UnlockReleaseBuffer(buffer);
	}
	index_close(index, NoLock);
	return found;
}

/* Find the column's largest ID, if an index has it. */
static bool
find_newest(Distribution *distribution, PlannerInfo *root, const VariableStatData *column)
{
	const Var *var = (const Var *) column->var;
	const ListCell *cell;

	/* A parent's own indexes do not hold its children's rows. */
	if (column->rel == NULL || !IsA(var, Var) || planner_rt_fetch(column->rel->relid, root)->inh)
		return false;

	foreach(cell, column->rel->indexlist)
	{
		const IndexOptInfo *index = lfirst(cell);

		/* A partitioned index has no pages, and is listed with no order. */
		if (index->relam == BTREE_AM_OID && index->sortopfamily != NULL && !index->hypothetical &&
			index->indpred == NIL && index->indexkeys[0] == var->varattno &&
			read_index_end(index, distribution->newest, distribution->width))
			return true;
	}
	return false;
}

/* By what share the table has grown since it was last analyzed or vacuumed. */
static double
growth(PlannerInfo *root, const RelOptInfo *rel)
{
	double counted = counted_rows(planner_rt_fetch(rel->relid, root)->relid);

	return counted > 0 ? rel->tuples / counted - 1 : 0;
}

/*
 * Weigh the rows beyond the histogram.  They get at least what stretching its
 * last bucket would give them, as for a timestamptz column, and more if the
 * table has visibly grown.
 */
static void
weigh_tail(Distribution *distribution, PlannerInfo *root, const VariableStatData *column)
{
	int buckets = distribution->histogram.nvalues - 1;
	const Datum *bounds = distribution->histogram.values;
	double last_bucket;
	double tail;
	double grown;

	if (buckets < 1 || !find_newest(distribution, root, column))
		return;

	last_bucket = bytes_distance(DatumGetIdBytes(bounds[buckets - 1]),
								 DatumGetIdBytes(bounds[buckets]), distribution->width);
	tail =
		bytes_distance(DatumGetIdBytes(bounds[buckets]), distribution->newest, distribution->width);
	if (tail <= 0 || last_bucket <= 0)
		return;

	grown = growth(root, column->rel) * buckets;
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

	*distribution = (Distribution){.width = width};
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

	weigh_tail(distribution, root, column);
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
