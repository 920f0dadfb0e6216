/*
 * partitions.c
 *		Reading partitions one after another in the order of an ID's time.
 *
 * The server merges its partitions' ordered scans, and so reads from every one,
 * unless it sees that the order is that of the partition key.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "optimizer/cost.h"
#include "optimizer/paths.h"
#include "partitioning/partbounds.h"

#include "planner/order/order.h"
#include "planner/query/query.h"
#include "types/btree_family.h"

static List *
live_partitions(const RelOptInfo *rel)
{
	List *live = NIL;

	for (int i = 0; i < rel->nparts; i++)
	{
		if (rel->part_rels[i] != NULL && !IS_DUMMY_REL(rel->part_rels[i]))
			live = lappend(live, rel->part_rels[i]);
	}
	return live;
}

/* Have the server make its Append paths again, for the key with the time just before the ID. */
static void
append_by_time(PlannerInfo *root, RelOptInfo *rel, int position, const Subject *subject)
{
	PartitionScheme scheme = rel->part_scheme;
	List **columns = rel->partexprs;
	PartitionSchemeData with_time = *scheme;

	with_time.partnatts++;
	with_time.partopfamily =
		WITH_INSERTED(scheme->partopfamily, position, Oid, default_btree_family(TIMESTAMPTZOID));
	with_time.partopcintype = WITH_INSERTED(scheme->partopcintype, position, Oid, TIMESTAMPTZOID);
	with_time.partcollation = WITH_INSERTED(scheme->partcollation, position, Oid, InvalidOid);

	rel->part_scheme = &with_time;
	rel->partexprs = WITH_INSERTED(columns, position, List *, list_make1(subject->written));
	add_paths_to_append_rel(root, rel, live_partitions(rel));
	rel->part_scheme = scheme;
	rel->partexprs = columns;
}

static bool
has_ordered_append(const RelOptInfo *rel, const WantedOrder *order)
{
	const ListCell *cell;

	foreach(cell, rel->pathlist)
	{
		const Path *path = lfirst(cell);

		if (IsA(path, AppendPath) && has_wanted_order(path->pathkeys, order))
			return true;
	}
	return false;
}

/*
 * If a query reads nothing but one partitioned table, the server discards its paths
 * in apply_scanjoin_target_to_paths() and makes new ones, with no hook between.
 * To keep ours, the table passes for unpartitioned until the query's last paths
 * have been made.  If we failed to undo that, results would stay right, but pruning at
 * run time would stop.
 */
static void
hide_partitions(PlannerInfo *root, RelOptInfo *rel)
{
	const Query *query = root->parse;

	if (bms_equal(rel->relids, root->all_baserels) && !is_min_max_query(root) &&
		!(enable_partitionwise_aggregate && (query->hasAggs || query->groupClause != NIL)))
		rel->nparts = -rel->nparts;
}

void
show_partitions_again(PlannerInfo *root)
{
	RelOptInfo *rel;
	int rti;

	if (!bms_get_singleton_member(root->all_baserels, &rti))
		return;
	rel = root->simple_rel_array[rti];
	if (rel != NULL && rel->boundinfo != NULL && rel->nparts < 0)
		rel->nparts = -rel->nparts;
}

void
add_ordered_append_paths(PlannerInfo *root, RelOptInfo *rel, const WantedOrder *order)
{
	const Subject *subject = &order->subject;
	int position = rel->part_scheme->partnatts - 1;

	if (rel->boundinfo->strategy != PARTITION_STRATEGY_RANGE ||
		!equal(strip_relabels(linitial(rel->partexprs[position])), subject->column) ||
		!id_order_is_time_order(root, rel, subject, rel->part_scheme->partopfamily[position], true))
		return;

	append_by_time(root, rel, position, subject);
	if (has_ordered_append(rel, order))
		hide_partitions(root, rel);
}
